package undeclaredimport

import (
	"go/version"
	"path"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/internal/checks/code"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/manifest"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/internal/xref"
)

var ecosystems = []*ecosystem{
	{manifest.Go, lang.Go, goImports, isWithin, only(same), weighGo},
	{manifest.NPM, lang.Script, scriptImports, npmSupplies, only(same), weighNPM},
	{manifest.Python, lang.Python, pythonImports, pythonSupplies, only(pythonSpelling), weighPython},
	{manifest.Cargo, lang.Rust, rustImports, crateSupplies, only(crateName), weighCargo},
	{manifest.Maven, lang.Java, javaImports, mavenSupplies, mavenSpellings, weighMaven},
}

func same(name string) string { return name }

// only serves an ecosystem in which a dependency has one spelling.
func only(spelling func(string) string) func(string) []string {
	return func(dependency string) []string { return []string{spelling(dependency)} }
}

func isWithin(module, pkg string) bool { return pkg == module || strings.HasPrefix(pkg, module+"/") }

// existsAbove reports whether the file's folder, or one above it, has any of the names.
func (c *checker) existsAbove(u use, names string) bool {
	return slices.ContainsFunc(xref.FoldersAbove(u.file.Path), func(dir string) bool {
		return slices.ContainsFunc(strings.Fields(names), func(name string) bool { return c.After.Exists(dir + name) })
	})
}

func goImports(n syntax.Node) (packages []string) {
	if n.Is(lang.Import) {
		for inner := range code.Within(n) {
			if host, _, _ := strings.Cut(code.Content(inner), "/"); strings.Contains(strings.Trim(host, "."), ".") {
				packages = append(packages, code.Content(inner))
			}
		}
	}
	return packages
}

var goDirective = code.Pattern(`(?m)^go (\d[\w.]*)`)

func weighGo(c *checker, u use, project []declaration) verdict {
	if code.ContainsAny("/"+u.file.Path, "/_ /.") || strings.Contains(u.file.After, "go:build ignore") {
		return quiet
	}
	// A workspace lends each module the others, and what they require.
	shared := c.existsAbove(u, "go.work WORKSPACE MODULE.bazel")
	for _, p := range c.After.FilesCalled("go.mod") {
		if d := c.read(p); isWithin(d.Name, u.pkg) || shared && slices.ContainsFunc(d.Dependencies, func(m manifest.Dependency) bool { return isWithin(m.Name, u.pkg) }) {
			return quiet
		}
	}
	// Before Go 1.17, go.mod left out what its requirements bring.
	match := goDirective().FindStringSubmatch(project[0].text)
	whole := match != nil && version.Compare("go"+match[1], "go1.17") >= 0 || len(project[0].Dependencies) == 0
	sums, _ := c.After.Text(xref.Folder(project[0].path) + "go.sum") // there may be none
	switch {
	case len(xref.WithPrefix(c.Change.After.Paths(), xref.Folder(project[0].path)+"vendor/"+u.pkg+"/")) > 0,
		!whole && slices.ContainsFunc(strings.Fields(sums), func(module string) bool { return isWithin(module, u.pkg) }):
		return quiet
	case shared || !whole || code.ContainsAny(u.file.After, "//go:build +build"):
		return likely
	}
	return certain
}

const (
	nodeModules xref.WordList = `assert async_hooks buffer child_process cluster console constants crypto dgram diagnostics_channel dns domain events fs http http2
		https inspector module net os path perf_hooks process punycode querystring readline repl stream string_decoder sys timers tls trace_events tty url util v8 vm
		wasi worker_threads zlib`
	// hostedModules are supplied by a runtime or a framework. An entry may be a scope.
	hostedModules xref.WordList = `vscode atom electron original-fs bun k6 meteor lwc lightning @salesforce aws-sdk @aws-sdk @smithy @theme @theme-original @site @generated
		@docusaurus @ember @glimmer @env @wordpress @minecraft server-only client-only styled-jsx uno.css windi.css pnpapi internal npm`
)

var packageName = code.Pattern(`^(?:@[a-z0-9][\w.-]*/)?[a-z0-9][a-z0-9._-]*`)

func scriptImports(n syntax.Node) []string {
	var source syntax.Node
	switch {
	case n.Is(lang.Import), n.Is(lang.Export) && !strings.HasPrefix(n.Text(), "export default") && !strings.HasPrefix(n.Text(), "export ="):
		for _, part := range n.Parts() {
			if code.IsString(part) {
				source = part
			}
		}
	case n.Is(lang.Call) && (strings.HasPrefix(n.Text(), "require(") || strings.HasPrefix(n.Text(), "import(")):
		if call, _ := code.AsCall(n); call.Name == "require" || call.Name == "import" {
			source = call.Arg(0)
		}
	}
	text := code.Content(source)
	name := packageName().FindString(text)
	scope, _, _ := strings.Cut(name, "/")
	if name == "" || !isWithin(name, text) || strings.ContainsAny(text, ":!$") || nodeModules.Has(name) || hostedModules.Has(scope) {
		return nil
	}
	return []string{name}
}

func npmSupplies(dependency, pkg string) bool {
	return dependency == pkg || dependency == "@types/"+strings.Replace(strings.TrimPrefix(pkg, "@"), "/", "__", 1)
}

func weighNPM(c *checker, u use, project []declaration) verdict {
	scope, name, scoped := strings.Cut(u.pkg, "/")
	if c.existsAbove(u, "deno.json deno.jsonc") || c.isLocal(scope) || scoped && c.isLocal(scope[1:]) {
		return quiet
	}
	// A package may bring its relatives.
	related := func(d manifest.Dependency) bool {
		return strings.HasPrefix(d.Name, scope+"/") || scoped && (d.Name == scope[1:] || d.Name == name) || code.OneOf(d.Name, "nuxt expo gatsby react-scripts umi astro vitepress quasar")
	}
	if c.mayHoist(u, project) || code.Function(u.node).Ok() || slices.ContainsFunc(project, func(d declaration) bool { return slices.ContainsFunc(d.Dependencies, related) }) {
		return likely
	}
	return certain
}

// mayHoist reports whether a dependency could bring a package that no file names.
// Only a lockfile that knows every dependency rules that out.
func (c *checker) mayHoist(u use, project []declaration) bool {
	var locked string
	for _, dir := range xref.FoldersAbove(u.file.Path) {
		for _, name := range []string{"package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock"} {
			if c.After.Exists(dir + name) {
				text, _ := c.After.Text(dir + name) // an unreadable one knows nothing
				locked += text
			}
		}
	}
	return slices.ContainsFunc(project, func(d declaration) bool {
		return locked == "" && strings.Contains(d.text, `"workspaces"`) ||
			slices.ContainsFunc(d.Dependencies, func(m manifest.Dependency) bool { return !strings.Contains(locked, m.Name) })
	})
}

var rustRoot = code.Pattern(`^(?:pub(?:\([^)]*\))? +)?use +(?:::)?([a-z]\w*)\b|^(?:#\[)?([a-z]\w*)::`)

func rustImports(n syntax.Node) []string {
	const builtIn xref.WordList = `std core alloc proc_macro test crate self super rustfmt clippy diagnostic rust_analyzer miri
		bool char str f16 f32 f64 f128 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize`
	if !n.Is(lang.Import, lang.Decorator) && (!n.Is(lang.Member) || !n.Slot(lang.Object).IsLeaf()) ||
		!n.Is(lang.Import) && (xref.Capitalised(n.Text()) || !strings.Contains(n.Text(), "::")) {
		return nil
	}
	match := rustRoot().FindStringSubmatch(n.Text())
	if match == nil || builtIn.Has(match[1]+match[2]) || strings.HasPrefix(match[1], "rustc_") || strings.HasPrefix(n.Text()[len(match[0]):], "<") {
		return nil
	}
	return []string{match[1] + match[2]}
}

func crateName(dependency string) string { return strings.ReplaceAll(dependency, "-", "_") }

// crateSupplies allows for a library whose name is part of its package's, as xml is of xml-rs.
func crateSupplies(dependency, pkg string) bool {
	name, parts := crateName(dependency), "_"+crateName(dependency)+"_"
	return name == pkg || strings.ReplaceAll(name, "_", "") == pkg || strings.Contains(parts, "_"+pkg+"_") && code.HasWord(name, "rs rust rustls lib new")
}

func weighCargo(c *checker, u use, project []declaration) verdict {
	// Anything but the start of a path may bring the name into scope.
	for at := range xref.WordOffsets(u.file.After, u.pkg) {
		before, after := u.file.After[:at], u.file.After[at+len(u.pkg):]
		starts := strings.HasPrefix(after, "::") && !strings.HasPrefix(after, "::{self") || strings.HasSuffix(before, "use ")
		line := before[strings.LastIndexByte(before, '\n')+1:]
		if !code.IsCommentLine(line) && (!starts || strings.HasSuffix(before, "::")) && !strings.HasSuffix(before, "let ") {
			return quiet
		}
	}
	globbed := strings.Contains(u.file.After, "::*") || strings.Contains(u.file.After, "*}")
	switch {
	case c.isLocal(u.pkg), project[0].Name == "", strings.Contains(project[0].text, `"`+u.pkg+`"`), globbed && !u.node.Is(lang.Import),
		strings.Contains(u.file.After, "include!"), strings.Contains(u.file.After, "use super::*"), c.After.Unbuilt(c.Context, u.file.Path):
		return quiet
	case globbed || !u.node.Is(lang.Import) || !strings.Contains(project[0].text, "edition") || slices.ContainsFunc(project[0].Dependencies, func(d manifest.Dependency) bool {
		return strings.Contains(crateName(d.Name), u.pkg)
	}):
		return likely
	}
	return certain
}

var javaPackage = code.Pattern(`^import\s+(?:static\s+)?([a-z]\w*(?:\.[a-z]\w*){1,2})`)

// javaImports gives up to three parts of a package's name, which is what tells libraries apart.
func javaImports(n syntax.Node) []string {
	if !n.Is(lang.Import) {
		return nil
	}
	match := javaPackage().FindStringSubmatch(n.Text())
	if match == nil || isUnder(match[1], "java javax jdk sun com.sun org.w3c org.xml org.ietf netscape javafx kotlin android dalvik platform org.gradle groovy scala") {
		return nil
	}
	return match[1:]
}

func isUnder(pkg, roots string) bool {
	return slices.ContainsFunc(strings.Fields(roots), func(root string) bool { return strings.HasPrefix(pkg+".", root+".") })
}

// mavenSupplies guesses, since nothing ties a library's packages to its name.
func mavenSupplies(dependency, pkg string) bool {
	const vague = "com org net io dev google apache github core common commons api"
	if strings.Contains(dependency, "guava") && pkg == "com.google.common" {
		return true
	}
	group, _, _ := strings.Cut(dependency, ":")
	return isUnder(pkg, group) || slices.ContainsFunc(strings.Split(pkg, "."), func(part string) bool {
		return !code.OneOf(part, vague) && code.Mentions(dependency, part) || part == "commons" && strings.Contains(dependency, part)
	})
}

// mavenSpellings gives the start of the group, and the library's own name where
// group and artifact agree on one: com.google.code.gson:gson is com.google.gson.
func mavenSpellings(dependency string) []string {
	if strings.Contains(dependency, "guava") {
		return []string{"com.google.common"}
	}
	group, artifact, _ := strings.Cut(dependency, ":")
	parts := strings.Split(group, ".")
	spellings := []string{strings.Join(parts[:min(len(parts), 3)], ".")}
	if name, _, _ := strings.Cut(artifact, "-"); code.Mentions(group, name) {
		spellings = append(spellings, name)
	}
	return spellings
}

func weighMaven(c *checker, u use, project []declaration) verdict {
	const oftenBrought = `org.slf4j com.fasterxml jakarta org.hamcrest org.opentest4j org.junit org.mockito org.assertj org.springframework reactor io.netty org.hibernate
		io.micrometer org.jetbrains org.intellij com.intellij kotlinx androidx org.reactivestreams org.apache.logging ch.qos org.bukkit net.minecraft okio org.jspecify`
	folder := "/" + strings.ReplaceAll(u.pkg, ".", "/") + "/"
	own := javaPackageClause().FindStringSubmatch(u.file.After)
	if own != nil && isUnder(u.pkg, own[1]) || slices.ContainsFunc(c.Change.After.Paths(), func(p string) bool {
		return strings.Contains("/"+p, folder) || code.OneOf(path.Ext(p), ".proto .avsc .thrift .g4") && code.HasWord(u.node.Text(), "proto grpc avro thrift generated")
	}) {
		return quiet
	}
	closed := !slices.ContainsFunc(project, func(d declaration) bool {
		return d.Open || strings.Contains(d.text, "generate") || slices.ContainsFunc(d.Dependencies, func(d manifest.Dependency) bool { return !strings.Contains(d.Name, "junit") })
	})
	switch {
	case isUnder(u.pkg, oftenBrought) && (!closed || code.HasWord(u.pkg, "hamcrest opentest4j junit")) && u.removed == "":
		return quiet
	case closed && !c.isLocal(path.Ext(u.pkg)[1:]) && code.OneOf(strings.Split(u.pkg, ".")[0], "com org io net"):
		return certain
	}
	return likely
}

var javaPackageClause = code.Pattern(`(?m)^package +(\w+(?:\.\w+)?)`)
