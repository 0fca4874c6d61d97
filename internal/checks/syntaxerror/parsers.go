package syntaxerror

import (
	"encoding/json"
	"errors"
	"go/parser"
	"go/scanner"
	"go/token"
	"go/version"
	"io"
	"path"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"
	"go.yaml.in/yaml/v3"

	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/checks/code"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/xref"
)

// maxSlow is the size of the largest script, YAML or TOML file that gets an exact
// parser. Those libraries are slow on lockfiles and bundles, and esbuild's time
// grows with the square of the declarations that share a name.
const maxSlow = 128 << 10

// exactParser returns the parser that decides for a file, or nil.
func exactParser(file *checks.File) func(name, text string) *fault {
	extension := strings.ToLower(path.Ext(file.Path))
	if max(len(file.Before), len(file.After)) > maxSlow && extension != ".go" && extension != ".json" {
		return nil
	}
	switch extension {
	case ".go":
		return parseGo
	case ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts":
		return parseScript
	case ".json", ".jsonc":
		return parseJSON
	case ".toml":
		return parseTOML
	case ".yml", ".yaml":
		return parseYAML
	}
	return nil
}

// newFault words a parser's message. Long quoted text is left out, since a cut secret would escape redaction.
func newFault(line int, message string) *fault {
	message, _, _ = strings.Cut(message, "\n")
	message = excerpt().ReplaceAllStringFunc(message, func(text string) string {
		if text[0] == '"' && len(text) <= maxQuoted {
			return text
		}
		return "…"
	})
	return &fault{line: line, message: strings.TrimRight(message, ".:")}
}

// maxQuoted is the length of the longest string that a message keeps, with its quotes.
const maxQuoted = 14

// excerpt matches short strings too, so that one's closing quote opens no other.
var excerpt = code.Pattern(`\S{24,}|"(?:[^"\\]|\\.)*"|` + "`.*")

func parseGo(name, text string) *fault {
	_, err := parser.ParseFile(token.NewFileSet(), "", text, parser.SkipObjectResolution)
	var list scanner.ErrorList
	if !errors.As(err, &list) {
		return nil
	}
	// A //line comment would move the position's own line.
	f := newFault(1+strings.Count(text[:min(len(text), list[0].Pos.Offset)], "\n"), list[0].Msg)
	f.unsure = strings.Contains(text, "//go:build ignore") || strings.Contains("/"+name, "/_")
	return f
}

var goDirective = code.Pattern(`(?m)^go (\d[\w.]*)`)

// mayBeNewer reports whether the project's own compiler may know syntax that the parser does not.
func mayBeNewer(p *checks.Pass, file *checks.File) bool {
	return slices.ContainsFunc(xref.FoldersAbove(file.Path), func(dir string) bool {
		switch {
		case file.Language.Family == lang.Go && p.After.Exists(dir+"go.mod"):
			text, _ := p.After.Text(dir + "go.mod") // with none, no version is asked for
			match := goDirective().FindStringSubmatch(text)
			return match != nil && version.Compare(version.Lang("go"+match[1]), version.Lang(runtime.Version())) > 0
		case file.Language.Family == lang.Script && file.Language.Has(lang.Untyped):
			manifest, _ := p.After.Text(dir + "package.json") // with none, it names no compiler
			return code.ContainsAny(manifest, "babel flow-bin") || p.After.Exists(dir+".flowconfig") ||
				len(xref.WithPrefix(p.Change.After.Paths(), dir+".babelrc"))+len(xref.WithPrefix(p.Change.After.Paths(), dir+"babel.config.")) > 0
		}
		return false
	})
}

func parseScript(name, text string) *fault {
	parse := func(loader api.Loader, decorators bool) *fault {
		result := api.Transform(text, api.TransformOptions{
			Loader: loader, JSX: api.JSXPreserve, LogLevel: api.LogLevelSilent, MinifyWhitespace: true,
			TsconfigRaw: `{"compilerOptions": {"experimentalDecorators": ` + strconv.FormatBool(decorators) + `}}`,
		})
		if len(result.Errors) == 0 || result.Errors[0].Location == nil {
			return nil
		}
		return newFault(result.Errors[0].Location.Line, result.Errors[0].Text)
	}
	loader := api.LoaderJSX
	if extension := strings.ToLower(path.Ext(name)); extension == ".tsx" {
		loader = api.LoaderTSX
	} else if strings.HasSuffix(extension, "ts") {
		loader = api.LoaderTS
	}
	f := parse(loader, true)
	switch {
	case f == nil || parse(loader, false) == nil || strings.Contains(text, "@flow"):
		return nil
	case strings.Contains(name, ".d.") && !code.ContainsAny(f.message, "Expected Unexpected Unterminated"):
		return nil // a declaration needs no value
	case strings.Contains(f.message, `"await"`) && code.OneOf(path.Ext(name), ".js .cjs") && parsesAsCommonJS(text):
		return nil
	}
	f.unsure = loader == api.LoaderJSX && parse(api.LoaderTSX, true) == nil
	return f
}

// parsesAsCommonJS reads a script as Node does, as the body of a function. There, await is a name like any other.
func parsesAsCommonJS(text string) bool {
	if strings.HasPrefix(text, "#!") {
		text = "//" + text
	}
	return len(api.Transform("(function () {"+text+"\n})", api.TransformOptions{LogLevel: api.LogLevelSilent}).Errors) == 0
}

// isRedeclaration reports whether the error is one that no grammar sees, and no dialect allows.
func isRedeclaration(f *fault) bool {
	return strings.Contains(f.message, "has already been declared") || strings.HasPrefix(f.message, "Multiple exports")
}

func parseJSON(name, text string) *fault {
	if json.Valid([]byte(text)) || strings.TrimSpace(text) == "" {
		return nil
	}
	var value json.RawMessage
	var strict *json.SyntaxError
	if !errors.As(json.Unmarshal([]byte(text), &value), &strict) || strings.Contains(strict.Error(), "max depth") {
		return nil
	}
	f := newFault(1+strings.Count(text[:max(0, strict.Offset-1)], "\n"), strict.Error())
	_, err := hujson.Parse([]byte(text + "\n"))
	switch base := path.Base(name); {
	case code.OneOf(base, "package.json package-lock.json composer.json"):
	case err == nil && allowsComments(name, text):
		return nil
	case allowsComments(name, text):
		if match := errorLine().FindStringSubmatch(err.Error()); match != nil {
			line, _ := strconv.Atoi(match[1]) // it is all digits
			f = newFault(line, match[2])
		}
		f.unsure = code.ContainsAny(name, "renovate .babelrc") // these are JSON5
	case err == nil:
		// Whatever reads the file may allow comments.
		f.unsure = strings.HasPrefix(strict.Error(), "invalid character '/'") || strings.Contains(text, " // ")
	default:
		f.unsure = strings.Contains(strict.Error(), "after top-level value") && strings.HasPrefix(text[strict.Offset-1:], "{") ||
			strings.HasPrefix(text[max(0, strict.Offset-1):], "NaN") || strings.HasPrefix(text[max(0, strict.Offset-1):], "Infinity")
	}
	return f
}

// withComments is parseJSON for a file that had comments or trailing commas already.
func withComments(name, text string) *fault { return parseJSON(name+"c", text) }

// allowsComments reports whether the tools that read a JSON file take comments and trailing commas.
func allowsComments(name, text string) bool {
	base := strings.ToLower(path.Base(name))
	return strings.HasSuffix(base, "c") || strings.HasPrefix(name, ".") || strings.Contains(name, "/.") || strings.Contains(text, `"compilerOptions"`) ||
		code.ContainsAny(base, "tsconfig jsconfig settings config-base devcontainer deno. turbo. biome. nx. project. rush. angular. wrangler. renovate. pyrightconfig "+
			"api-extractor typedoc cspell tslint launch. tasks. keybindings language-configuration color-theme global. host. manifest.")
}

func parseTOML(_, text string) *fault {
	var value map[string]any
	err := toml.Unmarshal([]byte(text), &value)
	if err == nil {
		return nil
	}
	f := newFault(1, strings.TrimPrefix(err.Error(), "toml: "))
	if located := (*toml.DecodeError)(nil); errors.As(err, &located) {
		f.line, _ = located.Position()
	}
	return f
}

var errorLine = code.Pattern(`line (\d+)(?:, column \d+)?: (.*)`)

func parseYAML(_, text string) *fault {
	// The library lacks the escape \/, which YAML 1.2 took from JSON.
	text = strings.NewReplacer(`\\`, `\\`, `\/`, `//`).Replace(text)
	decoder := yaml.NewDecoder(strings.NewReader(text))
	var err error
	for err == nil {
		err = decoder.Decode(new(yaml.Node))
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	f := newFault(1, strings.TrimPrefix(err.Error(), "yaml: "))
	if match := errorLine().FindStringSubmatch(err.Error()); match != nil {
		line, _ := strconv.Atoi(match[1]) // it is all digits
		f = newFault(line, match[2])
	}
	// The library reads YAML 1.1. Version 1.2 allows more in these places, and a tool may join files that share anchors.
	f.unsure = code.ContainsAny(f.message, "incompatible escape anchor alphabetic unexpected tab control") ||
		strings.Contains(f.message, "','") && strings.Contains(text, "?") || strings.Contains(f.message, "start any token") && !strings.Contains(text, "\n\t")
	return f
}
