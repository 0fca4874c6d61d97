package manifest

import (
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"go.yaml.in/yaml/v3"
)

// PythonName normalises the name of a distribution or a module, as PEP 503 does.
func PythonName(name string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r == '-' || r == '_' || r == '.' }), "-")
}

var (
	requirement = pattern(`^([A-Za-z0-9][\w.-]*)\s*(?:\[[^\]]*\])?\s*(?:$|[;#\\]|--|([<>=!~(@][^;#\\]*))`)
	eggName     = pattern(`[#&]egg=([\w.-]+)`)
	setupList   = pattern(`(?s)\b(install_requires|extras_require|tests_require|setup_requires)["']?\s*[=:]\s*(\{.*?\}|\[(?:"[^"]*"|'[^']*'|[^\]])*\])?`)
	setupString = pattern(`["']([^"'\n]+)["'](\s*:)?`)
)

// require adds a requirement in the form of PEP 508, and reports whether it was one.
func (m *Manifest) require(text string, dev bool) bool {
	match := requirement().FindStringSubmatch(strings.TrimSpace(text))
	if match != nil {
		version, _, _ := strings.Cut(match[2], " --")
		m.add(match[1], version, dev)
	}
	return match != nil
}

// requireAll adds the requirements in a list, or in a table of lists.
func (m *Manifest) requireAll(value any, dev bool) {
	switch value := value.(type) {
	case string:
		m.require(value, dev)
	case []any:
		for _, entry := range value {
			if text, ok := entry.(string); ok {
				m.require(text, dev)
			}
		}
	case map[string]any:
		for _, list := range value {
			m.requireAll(list, dev)
		}
	}
}

func readRequirements(m *Manifest, text string) error {
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if egg := eggName().FindStringSubmatch(line); egg != nil && line[0] != '#' {
			m.add(egg[1], "", false)
		} else if line != "" && line[0] != '#' && !m.require(line, false) && !strings.HasPrefix(line, "--") {
			m.Open = true // another file, a folder or an address
		}
	}
	return nil
}

func readPyproject(m *Manifest, text string) error {
	type dev struct {
		Dev any `toml:"dev-dependencies"`
	}
	var file struct {
		Project struct {
			Name         string
			Dynamic      []string
			Dependencies any
			Optional     any `toml:"optional-dependencies"`
		}
		Groups any                    `toml:"dependency-groups"`
		Build  struct{ Requires any } `toml:"build-system"`
		Tool   struct {
			UV, PDM, Rye dev
			Hatch        struct {
				Envs map[string]struct {
					Dependencies any
					Extra        any `toml:"extra-dependencies"`
				}
			}
			Poetry struct {
				Name         string
				Dependencies table
				Dev          table `toml:"dev-dependencies"`
				Group        map[string]struct{ Dependencies table }
			}
		}
	}
	err := toml.Unmarshal([]byte(text), &file)
	project, tool := file.Project, file.Tool
	if m.Name = project.Name; m.Name == "" {
		m.Name = tool.Poetry.Name
	}
	m.Open = slices.Contains(project.Dynamic, "dependencies") || slices.Contains(project.Dynamic, "optional-dependencies")
	m.requireAll(project.Dependencies, false)
	m.requireAll(project.Optional, false)
	for _, list := range []any{file.Groups, file.Build.Requires, tool.UV.Dev, tool.PDM.Dev, tool.Rye.Dev} {
		m.requireAll(list, true)
	}
	for _, env := range tool.Hatch.Envs {
		m.requireAll(env.Dependencies, true)
		m.requireAll(env.Extra, true)
	}
	delete(tool.Poetry.Dependencies, "python")
	m.addAll(false, tool.Poetry.Dependencies)
	m.addAll(true, tool.Poetry.Dev)
	for name, group := range tool.Poetry.Group {
		m.addAll(name != "main", group.Dependencies)
	}
	return err
}

func readPipfile(m *Manifest, text string) error {
	var file struct {
		Packages table
		Dev      table `toml:"dev-packages"`
	}
	err := toml.Unmarshal([]byte(text), &file)
	m.addAll(false, file.Packages)
	m.addAll(true, file.Dev)
	return err
}

func readSetupCfg(m *Manifest, text string) error {
	var section, key string
	for line := range strings.Lines(text) {
		value := strings.TrimSpace(line)
		switch {
		case value == "" || value[0] == '#' || value[0] == ';':
			continue
		case line[0] == '[':
			section, key = strings.Trim(value, "[]"), ""
			continue
		case line[0] != ' ' && line[0] != '\t':
			key, value, _ = strings.Cut(value, "=")
			key, value = strings.TrimSpace(key), strings.TrimSpace(value)
		}
		dev := key == "tests_require" || key == "setup_requires"
		switch {
		case section == "metadata" && key == "name":
			m.Name = value
		case section == "options.extras_require", section == "options" && (dev || key == "install_requires"):
			if value != "" && !m.require(value, dev) {
				m.Open = true
			}
		}
	}
	return nil
}

// readSetupPy reads the lists that are written out in the call.
func readSetupPy(m *Manifest, text string) error {
	m.Open = true
	for _, list := range setupList().FindAllStringSubmatch(text, -1) {
		for _, entry := range setupString().FindAllStringSubmatch(list[2], -1) {
			if entry[2] == "" {
				m.require(entry[1], list[1] == "tests_require" || list[1] == "setup_requires")
			}
		}
	}
	return nil
}

func readConda(m *Manifest, text string) error {
	var file struct{ Dependencies []any }
	err := yaml.Unmarshal([]byte(text), &file)
	m.Open = true // conda's names are not those of PyPI
	for _, entry := range file.Dependencies {
		m.requireAll(entry, false)
	}
	return err
}
