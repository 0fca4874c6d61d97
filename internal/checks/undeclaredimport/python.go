package undeclaredimport

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/internal/checks/code"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/lang/python"
	"github.com/tracecheck/tracecheck/internal/manifest"
	"github.com/tracecheck/tracecheck/internal/syntax"
)

// modules gives the modules of the distributions that are not named after theirs.
var modules = map[string]string{
	"apache-airflow": "airflow", "attrs": "attr attrs", "beautifulsoup4": "bs4", "biopython": "Bio", "cx-oracle": "cx_Oracle", "django-cors-headers": "corsheaders",
	"django-filter": "django_filters", "djangorestframework": "rest_framework", "djangorestframework-simplejwt": "rest_framework_simplejwt", "dnspython": "dns",
	"gitpython": "git", "grpcio": "grpc", "grpcio-tools": "grpc_tools", "matplotlib": "matplotlib mpl_toolkits pylab", "mysqlclient": "MySQLdb",
	"opencv-contrib-python": "cv2", "opencv-python": "cv2", "opencv-python-headless": "cv2", "pillow": "PIL", "protobuf": "google", "pycryptodome": "Crypto",
	"pycryptodomex": "Cryptodome", "pygobject": "gi", "pymongo": "pymongo bson gridfs", "pymupdf": "fitz pymupdf", "pyobjc": "objc Foundation AppKit Quartz",
	"pywin32": "win32api win32con win32com win32gui win32file win32event pywintypes pythoncom", "scikit-image": "skimage", "scikit-learn": "sklearn",
	"setuptools": "setuptools pkg_resources", "torch": "torch functorch", "wxpython": "wx",
}

// brings lists all that some common distributions install with no extras, the
// modules of their own dependencies included.
var brings = map[string]string{
	"attrs": "", "click": "colorama", "numpy": "", "pillow": "", "pyyaml": "", "ruff": "", "setuptools": "", "wheel": "packaging", "typing-extensions": "",
	"beautifulsoup4": "soupsieve typing_extensions",
	"boto3":          "botocore s3transfer jmespath dateutil six urllib3",
	"django":         "asgiref sqlparse tzdata pytz typing_extensions",
	"fastapi":        "starlette pydantic pydantic_core annotated_types annotated_doc typing_inspection typing_extensions anyio sniffio idna exceptiongroup",
	"flask":          "werkzeug jinja2 markupsafe itsdangerous click blinker colorama importlib_metadata zipp",
	"httpx":          "httpcore h11 anyio sniffio certifi idna typing_extensions exceptiongroup",
	"jinja2":         "markupsafe",
	"pandas":         "numpy dateutil six pytz tzdata",
	"pydantic":       "pydantic_core annotated_types typing_inspection typing_extensions",
	"pytest":         "py pluggy iniconfig packaging pygments tomli exceptiongroup typing_extensions colorama attr attrs",
	"requests":       "urllib3 idna certifi charset_normalizer chardet",
	"rich":           "pygments markdown_it mdurl typing_extensions",
	"sqlalchemy":     "greenlet typing_extensions",
}

func pythonImports(n syntax.Node) (packages []string) {
	if !n.Is(lang.Import) {
		return nil
	}
	parts := n.Parts()
	if strings.HasPrefix(n.Text(), "from") {
		parts = parts[:min(1, len(parts))]
	}
	for _, part := range parts {
		text := part.Text()
		names := lang.Names(text)
		if len(names) == 0 || text[0] == '.' || text[0] == '_' {
			continue
		}
		if !python.IsStandard(names[0]) && !code.OneOf(names[0], "test pip setuptools pkg_resources") {
			packages = append(packages, names[0])
		}
	}
	return packages
}

// pythonSupplies takes a module whose name is part of a distribution's, as yaml is of PyYAML, for its own.
func pythonSupplies(dependency, pkg string) bool {
	dependency = manifest.PythonName(dependency)
	name, module := strings.ReplaceAll(dependency, "-", ""), strings.ReplaceAll(manifest.PythonName(pkg), "-", "")
	return strings.Contains(name, module) || code.OneOf(pkg, modules[dependency]+" "+brings[dependency]) ||
		strings.HasPrefix(pkg, strings.ReplaceAll(dependency, "-", "_")+"_") && brings[dependency] == ""
}

func pythonSpelling(dependency string) string {
	if dependency == "pyyaml" || dependency == "pyjwt" {
		return dependency[len("py"):]
	}
	first, _, _ := strings.Cut(modules[dependency], " ")
	return cmp.Or(first, strings.ReplaceAll(strings.TrimSuffix(strings.TrimPrefix(dependency, "python-"), "-binary"), "-", "_"))
}

// distributionOf guesses the name under which a lockfile lists a module.
func distributionOf(pkg string) string {
	var found []string
	for name, list := range modules {
		if code.OneOf(pkg, list) {
			found = append(found, name)
		}
	}
	slices.Sort(found)
	return append(found, "py"+strings.ToLower(pkg))[0]
}

func weighPython(c *checker, u use, project []declaration) verdict {
	declares := func(d declaration) bool { return d.Name != "" || len(d.Dependencies) > 0 }
	if c.isLocal(u.pkg) || strings.Contains(u.pkg, "_pb2") || !slices.ContainsFunc(project, declares) || code.ContainsAny(u.file.After, "sys.path importorskip") ||
		strings.Contains(u.file.After, "# /// script") || u.pkg == "pytest" && u.removed == "" {
		return quiet
	}
	// Any other distribution may install any module, and a host such as an editor has its own.
	open := slices.ContainsFunc(project, func(d declaration) bool {
		return d.Open || extras().MatchString(d.text) || slices.ContainsFunc(d.Dependencies, func(d manifest.Dependency) bool {
			_, known := brings[d.Name]
			return !known && !code.OneOf(d.Name, "hatchling flit-core poetry-core uv-build")
		})
	})
	if open || code.Function(u.node).Ok() || lang.IsTest(u.file.Path) || code.HasWord(u.file.Path, "scripts tools bin") ||
		code.OneOf(u.pkg, "bpy gdb lldb sublime vim maya hou boto3 botocore js pyodide machine micropython gi apt uwsgi google pyspark") {
		return likely
	}
	return certain
}

var extras = code.Pattern(`\w\[[\w, -]+\]|\bextras *=|maturin|scikit.build`)
