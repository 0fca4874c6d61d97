package manifest

import (
	"cmp"
	"encoding/xml"
	"io"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// decodeXML ignores the declared encoding, since the text is UTF-8 already.
func decodeXML(text string, into any) error {
	decoder := xml.NewDecoder(strings.NewReader(text))
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	decoder.Entity = xml.HTMLEntity
	return decoder.Decode(into)
}

type artifact struct {
	Group   string `xml:"groupId"`
	ID      string `xml:"artifactId"`
	Version string `xml:"version"`
	Scope   string `xml:"scope"`
}

func (a artifact) name() string { return strings.TrimSpace(a.Group) + ":" + strings.TrimSpace(a.ID) }

func readPOM(m *Manifest, text string) error {
	var file struct {
		artifact
		Parent   artifact   `xml:"parent"`
		Direct   []artifact `xml:"dependencies>dependency"`
		Managed  []artifact `xml:"dependencyManagement>dependencies>dependency"`
		Profiled []artifact `xml:"profiles>profile>dependencies>dependency"`
	}
	err := decodeXML(text, &file)
	file.Group = cmp.Or(file.Group, file.Parent.Group)
	m.Name, m.Open = file.name(), file.Parent.ID != ""
	for _, a := range slices.Concat(file.Direct, file.Managed, file.Profiled) {
		m.add(a.name(), a.Version, a.Scope == "test")
	}
	return err
}

var gradleLine = pattern(`(?m)^[^"'/\n]*?(\w+)[ \t(]+(?:\w*[pP]latform\()?(?:group\s*[:=]\s*)?["']([\w.-]+)(?::|["'],\s*name\s*[:=]\s*["'])([\w.-]+)(?::([^"'\n]+))?["']`)

func readGradle(m *Manifest, text string) error {
	m.Open = true
	for _, match := range gradleLine().FindAllStringSubmatch(text, -1) {
		if strings.ContainsAny(match[2], ".") || match[4] != "" {
			m.add(match[2]+":"+match[3], match[4], strings.Contains(strings.ToLower(match[1]), "test"))
		}
	}
	return nil
}

// readCatalog reads one of Gradle's version catalogs.
func readCatalog(m *Manifest, text string) error {
	var file struct{ Versions, Libraries table }
	err := toml.Unmarshal([]byte(text), &file)
	for _, value := range file.Libraries {
		details, _ := value.(map[string]any)
		field := func(t map[string]any, key string) string { text, _ := t[key].(string); return text }
		written, _ := value.(string)
		parts := append(strings.Split(cmp.Or(written, field(details, "module"), field(details, "group")+":"+field(details, "name")), ":"), "", "")
		reference, _ := details["version"].(map[string]any)
		m.add(parts[0]+":"+parts[1], cmp.Or(parts[2], field(details, "version"), field(file.Versions, field(reference, "ref"))), false)
	}
	return err
}

// readProject reads an MSBuild file.
func readProject(m *Manifest, text string) error {
	type item struct {
		Include string `xml:",attr"`
		Version string `xml:",attr"`
	}
	var file struct {
		References []item `xml:"ItemGroup>PackageReference"`
		Versions   []item `xml:"ItemGroup>PackageVersion"`
	}
	err := decodeXML(text, &file)
	m.Open = true
	for _, item := range slices.Concat(file.References, file.Versions) {
		m.add(item.Include, item.Version, false)
	}
	return err
}
