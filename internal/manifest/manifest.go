// Package manifest reads the dependencies that a project's manifests declare.
// It sees one file's text, and runs nothing.
package manifest

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
)

// Ecosystem names a family of packages that share a registry.
type Ecosystem string

// The ecosystems.
const (
	Cargo    Ecosystem = "cargo"
	Composer Ecosystem = "composer"
	Gems     Ecosystem = "gems"
	Go       Ecosystem = "go"
	Maven    Ecosystem = "maven" // and Gradle
	NPM      Ecosystem = "npm"
	NuGet    Ecosystem = "nuget"
	Python   Ecosystem = "python"
)

// Manifest is what one file declares.
type Manifest struct {
	Ecosystem Ecosystem
	// Name is the project's own, if the file gives it.
	Name string
	// Dependencies is sorted by name, and holds each name once.
	Dependencies []Dependency
	// Open says that the file may bring in dependencies that it does not list,
	// because it is a program or it refers to another file.
	Open bool
}

// Dependency is a package that a manifest asks for.
type Dependency struct {
	// Name is in lower case with hyphens in Python, and group:artifact in Maven.
	Name string
	// Version is the constraint as written, and may be empty.
	Version string
	// Line is where the text seems to declare it, from 1.
	Line int
	// Dev marks one that only building or testing needs.
	Dev bool
	// Indirect marks one that is listed only because another needs it.
	Indirect bool
}

type format struct {
	ecosystem Ecosystem
	read      func(*Manifest, string) error
}

var formats = map[string]format{
	"package.json": {NPM, readPackageJSON}, "composer.json": {Composer, readComposer},
	"go.mod": {Go, readGoMod}, "Cargo.toml": {Cargo, readCargo},
	"pyproject.toml": {Python, readPyproject}, "Pipfile": {Python, readPipfile},
	"setup.cfg": {Python, readSetupCfg}, "setup.py": {Python, readSetupPy},
	"environment.yml": {Python, readConda}, "environment.yaml": {Python, readConda},
	"pom.xml": {Maven, readPOM}, "build.gradle": {Maven, readGradle}, "build.gradle.kts": {Maven, readGradle},
	"libs.versions.toml": {Maven, readCatalog}, "Directory.Packages.props": {NuGet, readProject},
	"Gemfile": {Gems, readGems},
}

func formatOf(name string) format {
	base, extension := path.Base(name), path.Ext(name)
	switch {
	case extension == ".csproj", extension == ".fsproj":
		return format{NuGet, readProject}
	case extension == ".gemspec":
		return format{Gems, readGems}
	case (extension == ".txt" || extension == ".in") && (strings.Contains(strings.ToLower(base), "requirements") || path.Base(path.Dir(name)) == "requirements"):
		return format{Python, readRequirements}
	}
	return formats[base]
}

// Of returns the ecosystem of the manifest at a path, or "" for any other file.
func Of(name string) Ecosystem { return formatOf(name).ecosystem }

// Read returns what the text of the manifest at a path declares. Empty text
// declares nothing. It fails for a malformed file, and for one that [Of] does not know.
func Read(name, text string) (Manifest, error) {
	f := formatOf(name)
	m := Manifest{Ecosystem: f.ecosystem}
	if f.read == nil {
		return m, fmt.Errorf("%s is not a manifest", name)
	}
	if text = strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n"); strings.TrimSpace(text) == "" {
		return m, nil
	}
	if err := f.read(&m, text); err != nil {
		return Manifest{Ecosystem: f.ecosystem, Open: true}, fmt.Errorf("%s: %w", name, err)
	}
	m.locate(text)
	for i, d := range m.Dependencies {
		if m.Ecosystem == Python {
			m.Dependencies[i].Name = PythonName(d.Name)
		}
	}
	slices.SortFunc(m.Dependencies, func(a, b Dependency) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), rank(a.Dev)-rank(b.Dev), a.Line-b.Line, strings.Compare(a.Version, b.Version))
	})
	m.Dependencies = slices.CompactFunc(m.Dependencies, func(a, b Dependency) bool { return a.Name == b.Name })
	return m, nil
}

func rank(last bool) int {
	if last {
		return 1
	}
	return 0
}

func (m *Manifest) add(name, version string, dev bool) {
	if name != "" {
		m.Dependencies = append(m.Dependencies, Dependency{Name: name, Version: strings.TrimSpace(version), Dev: dev})
	}
}

// locate gives each dependency the first line that holds its name and version,
// or else its name, since the decoders keep no positions.
func (m *Manifest) locate(text string) {
	const tries = 20
	lines, byWord := strings.Split(text, "\n"), map[string][]int{}
	for i, line := range lines {
		for word := range strings.FieldsFuncSeq(line, func(r rune) bool { return strings.ContainsRune(" \t\"'=<>~!,;:[](){}#", r) }) {
			for _, word := range []string{word, strings.TrimSuffix(word, ".workspace"), strings.TrimPrefix(word, "dependencies.")} {
				if known := byWord[word]; len(known) < tries && !slices.Contains(known, i) {
					byWord[word] = append(known, i)
				}
			}
		}
	}
	for i := range m.Dependencies {
		d := &m.Dependencies[i]
		if found := byWord[d.Name[strings.LastIndexByte(d.Name, ':')+1:]]; d.Line == 0 && found != nil {
			d.Line = 1 + found[max(0, slices.IndexFunc(found, func(line int) bool { return strings.Contains(lines[line], d.Version) }))]
		}
		d.Line = max(d.Line, 1)
	}
}
