package manifest

import (
	"fmt"
	"strings"
	"testing"
)

func TestRead(t *testing.T) {
	for name, c := range map[string]struct{ text, want string }{
		"package.json":  {"{\"scripts\": {\"t\": \"jest\"},\n\"dependencies\": {\"@a/b\": \"^1\"},\n\"devDependencies\": {\"jest\": \"29\"}}", "@a/b ^1 2; jest 29 3 dev"},
		"composer.json": {`{"require": {"php": ">=8", "psr/log": "^3"}}`, "psr/log ^3 1"},
		"go.mod":        {"module m\n\nrequire (\n\ta.io/x v1.0.0\n\tb.io/y v0.1.0 // indirect\n)\n", "a.io/x v1.0.0 4; b.io/y v0.1.0 5 indirect"},
		"Cargo.toml": {"[dependencies]\nserde = { version = \"1\" }\nlog.workspace = true\n[target.'cfg(unix)'.dev-dependencies]\nnix = \"0.2\"\n",
			"log  3; nix 0.2 5 dev; serde 1 2"},
		"pyproject.toml": {"[project]\ndependencies = [\"Py_YAML[c]>=6; os_name=='nt'\"]\n[dependency-groups]\nt = [\"pytest\", {include-group = \"x\"}]\n" +
			"[tool.poetry.dependencies]\npython = \"3\"\nrich = \"^13\"\n", "py-yaml >=6 2; pytest  4 dev; rich ^13 7"},
		"requirements-dev.txt": {"# pinned\nflask==3.0 \\\n  --hash=sha256:0\n-e git+https://example.com/x#egg=tool\n", "flask ==3.0 2; tool  4"},
		"requirements/a.in":    {"-r base.in\nattrs  # why\n", "attrs  2; open"},
		"setup.cfg":            {"[options]\ninstall_requires =\n  click>=8\n[options.extras_require]\nx = lxml\n[flake8]\nselect = E\n", "click >=8 3; lxml  5"},
		"setup.py":             {"setup(install_requires=['a[b]>1'],\n extras_require={'x': ['c']})", "a >1 1; c  2; open"},
		"Pipfile":              {"[packages]\nhttpx = \"*\"\n", "httpx * 2"},
		"environment.yml":      {"dependencies:\n- numpy=2\n- pip:\n  - rich\n", "numpy =2 2; rich  4; open"},
		"pom.xml": {"<?xml version=\"1.0\" encoding=\"ISO-8859-1\"?><project><dependencies><dependency><groupId>g</groupId>\n" +
			"<artifactId>a</artifactId><version>1</version><scope>test</scope></dependency></dependencies></project>", "g:a 1 2 dev"},
		"build.gradle.kts":   {"dependencies {\n  testImplementation(\"org.x:y:2\")\n  api(project(\":core\"))\n}", "org.x:y 2 2 dev; open"},
		"libs.versions.toml": {"[versions]\nv = \"3\"\n[libraries]\nk = { module = \"g:okio\", version.ref = \"v\" }\n", "g:okio 3 4"},
		"Gemfile":            {"gem 'rack', '~> 3'\n# gem 'old'\n", "rack ~> 3 1; open"},
		"App.csproj":         {`<Project><ItemGroup><PackageReference Include="Polly" Version="8" /></ItemGroup></Project>`, "Polly 8 1; open"},
	} {
		for _, text := range []string{c.text, "\ufeff" + strings.ReplaceAll(c.text, "\n", "\r\n")} {
			m, err := Read("sub/"+name, text)
			var got []string
			for _, d := range m.Dependencies {
				got = append(got, fmt.Sprintf("%s %s %d", d.Name, d.Version, d.Line)+strings.Repeat(" dev", rank(d.Dev))+strings.Repeat(" indirect", rank(d.Indirect)))
			}
			if m.Open {
				got = append(got, "open")
			}
			if got := strings.Join(got, "; "); err != nil || got != c.want {
				t.Errorf("%s: got %q, %v; want %q", name, got, err, c.want)
			}
		}
	}
}

func TestReadNamesWhatItCannotRead(t *testing.T) {
	for _, name := range []string{"package.json", "Cargo.toml", "pom.xml", "notes.txt"} {
		if _, err := Read(name, "{["); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
