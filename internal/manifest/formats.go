package manifest

import (
	"encoding/json"
	"regexp"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/mod/modfile"
)

func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// table maps names to a version, or to a table that may hold one.
type table map[string]any

func (m *Manifest) addAll(dev bool, tables ...table) {
	for _, t := range tables {
		for name, value := range t {
			if details, ok := value.(map[string]any); ok {
				value = details["version"]
			}
			version, _ := value.(string)
			m.add(name, version, dev)
		}
	}
}

func readPackageJSON(m *Manifest, text string) error {
	var file struct {
		Name                                                                  string
		Dependencies, DevDependencies, PeerDependencies, OptionalDependencies table
	}
	err := json.Unmarshal([]byte(text), &file)
	m.Name = file.Name
	m.addAll(false, file.Dependencies, file.PeerDependencies, file.OptionalDependencies)
	m.addAll(true, file.DevDependencies)
	return err
}

func readComposer(m *Manifest, text string) error {
	var file struct {
		Name    string
		Require table
		Dev     table `json:"require-dev"`
	}
	err := json.Unmarshal([]byte(text), &file)
	delete(file.Require, "php")
	m.Name = file.Name
	m.addAll(false, file.Require)
	m.addAll(true, file.Dev)
	return err
}

func readGoMod(m *Manifest, text string) error {
	file, err := modfile.ParseLax("go.mod", []byte(text), func(_, version string) (string, error) { return version, nil })
	if err != nil {
		return err
	}
	if file.Module != nil {
		m.Name = file.Module.Mod.Path
	}
	for _, r := range file.Require {
		m.Dependencies = append(m.Dependencies, Dependency{Name: r.Mod.Path, Version: r.Mod.Version, Line: r.Syntax.Start.Line, Indirect: r.Indirect})
	}
	return nil
}

func readCargo(m *Manifest, text string) error {
	type tables struct {
		Dependencies table
		Dev          table `toml:"dev-dependencies"`
		Build        table `toml:"build-dependencies"`
		OldDev       table `toml:"dev_dependencies"`
		OldBuild     table `toml:"build_dependencies"`
	}
	var own tables
	var file struct {
		Package   struct{ Name string }
		Workspace tables
		Target    map[string]tables
	}
	if err := toml.Unmarshal([]byte(text), &own); err != nil {
		return err
	}
	err := toml.Unmarshal([]byte(text), &file)
	m.Name = file.Package.Name
	all := []tables{own, file.Workspace}
	for _, t := range file.Target {
		all = append(all, t)
	}
	for _, t := range all {
		m.addAll(false, t.Dependencies)
		m.addAll(true, t.Dev, t.Build, t.OldDev, t.OldBuild)
	}
	return err
}

var gemLine = pattern(`(?m)^[ \t]*(?:gem|\w+\.add_(runtime_|development_)?dependency)[ \t(]+["']([^"'\n]+)["'](?:\s*,\s*["']([^"'\n]*)["'])?`)

func readGems(m *Manifest, text string) error {
	m.Open = true
	for _, match := range gemLine().FindAllStringSubmatch(text, -1) {
		m.add(match[2], match[3], strings.HasPrefix(match[1], "dev"))
	}
	return nil
}
