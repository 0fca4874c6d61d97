package evidence

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// manifests lists the files that say which runtimes a project supports.
var manifests = []string{
	"go.mod", "package.json", "pyproject.toml", "setup.cfg", "setup.py", "Cargo.toml", "pom.xml", "build.gradle", "build.gradle.kts",
	"composer.json", "Package.swift", "Directory.Build.props", "CMakeLists.txt",
}

var runtimeLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^go \d|^"(node|php)" *: *"[^."]|requires-python|python_requires|Language :: Python :: \d[.]\d|^(rust-version|edition) *= *"|` +
		`<(maven.compiler.\w+|source|release|TargetFrameworks?)>|sourceCompatibility|swift-tools-version|CMAKE_C(XX)?_STANDARD `)
})

// Runtimes quotes the lines of the manifests nearest to the paths that name the
// oldest runtime which the code must work on.
func (fs *Files) Runtimes(paths []string) (lines []string) {
	const most, perManifest, longLine = 6, 2, 120
	asked := map[string]bool{}
	for _, p := range paths {
		for dir, found := p, false; !found && dir != "." && len(lines) < most; {
			if dir = path.Dir(dir); asked[dir] {
				break
			}
			asked[dir] = true
			for _, name := range manifests {
				file, err := fs.File(path.Join(dir, name))
				if err != nil {
					continue
				}
				var own []string
				for _, line := range file.Clean {
					if line = strings.TrimSpace(line); len(own) < perManifest && len(line) <= longLine && runtimeLine().MatchString(line) {
						own = append(own, strings.TrimSuffix(line, ","))
					}
				}
				if line := name + ": " + strings.Join(own, " "); own != nil {
					if found = true; !slices.Contains(lines, line) {
						lines = append(lines, line)
					}
				}
			}
		}
	}
	return lines
}
