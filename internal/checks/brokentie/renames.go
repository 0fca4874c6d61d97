package brokentie

import (
	"path"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/checks/code"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/xref"
)

var (
	variable = code.Pattern(`^[A-Z][A-Z0-9_]{2,}$`)
	// These match what stands before a name on its line.
	readsVariable = code.Pattern(`(?i)env\w*(?:\(\))?(?:(?:\.|::)\w+)?\W{1,4}$|\$\{?$|(?:secrets|vars)\.$`)
	readsSetting  = code.Pattern(`(?i)(?:conf|cfg|setting|propert|props|viper|prefs|flag)[\w.()\[\]"']*[(\[]\s*["':]$|\b(?:yaml|toml|mapstructure|koanf):"$|"\$\{$|\bt\(["']$`)
	namesEvent    = code.Pattern(`(?i)\b(?:emit|on|once|publish|subscribe|addEventListener|CustomEvent|invoke|handle|send_task|trigger)\(\s*["']$`)
	servesRoute   = code.Pattern(`(?i)(?:\b(?:get|post|put|patch|delete|all|route|handle|handlefunc|path|map(?:get|post|put|delete))|(?:mapping|http(?:get|post|put|delete)))` +
		`[( ]\s*(?:(?:value|path) *= *)?["'](?:[A-Z]+ )?$`)
	requestsRoute = code.Pattern(`(?i)\b(?:fetch|axios|requests?|httpx?|client|api|ky|got|agent|cy|page|superagent)\b|\)\.\w+\($|\)\.\w+\(["']$|^\s*\.\w+\(["']$`)
	routeHandler  = code.Pattern(`^["'](?:\s*,\s*[\w(&]|\s*,\s*$| do\b)`)
	routeUseStart = code.Pattern("(?:[\"'`}=]|://[^/\\s]+|[\"'`}](?:/[\\w-]+)+|: )$")
)

// span is a name, a key or a path within a line.
type span struct{ before, text, after string }

func isKeyByte(c byte) bool { return lang.IsWordByte(c) && c != '$' || c == '-' }

// renames finds the ties whose line a hunk rewrote with another name, and the routes that it removed.
func renames(file *checks.File) (ties []tie) {
	const rewrite, longLine = 30, 400
	for _, hunk := range file.Hunks {
		if hunk.Before.Len() > rewrite || hunk.After.Len() > rewrite {
			continue
		}
		for was := hunk.Before.Start; was <= hunk.Before.End; was++ {
			old := file.Old.Line(was)
			if len(old) > longLine || code.IsCommentLine(old) || file.Old.Tree != nil && file.Old.Tree.InTest(was) {
				continue
			}
			found := false
			for line := hunk.After.Start; line <= hunk.After.End && !found; line++ {
				var t tie
				if t, found = renamed(file, old, file.New.Line(line)); found {
					t.file, t.line = file, line
					ties = append(ties, t)
				}
			}
			if t, ok := removedRoute(file, old); ok && !found {
				t.file, t.line = file, max(1, min(hunk.After.Start, file.New.Len()))
				ties = append(ties, t)
			}
		}
	}
	return ties
}

// differ returns the one run of bytes that inside accepts in which two lines differ.
func differ(old, line string, inside func(byte) bool) (was span, now string, ok bool) {
	old, line = strings.TrimSpace(old), strings.TrimSpace(line)
	start, end := 0, 0
	for start < min(len(old), len(line)) && old[start] == line[start] {
		start++
	}
	for start > 0 && inside(old[start-1]) {
		start--
	}
	run := func(text string) string {
		for end = start; end < len(text) && inside(text[end]); {
			end++
		}
		return text[start:end]
	}
	now = run(line)
	rest := line[end:]
	was = span{before: old[:start], text: run(old)}
	was.after = old[end:]
	return was, now, len(was.text) > 2 && now != "" && now != was.text && rest == was.after
}

func renamed(file *checks.File, old, line string) (tie, bool) {
	inPath := func(c byte) bool { return isKeyByte(c) || strings.IndexByte("/:{}<>.*", c) >= 0 }
	if was, now, ok := differ(old, line, inPath); ok && was.text[0] == '/' && now[0] == '/' {
		return route(file, was, now)
	}
	if was, now, ok := differ(old, line, lang.IsWordByte); ok && variable().MatchString(was.text) && variable().MatchString(now) &&
		isVariable(xref.Mention{Path: file.Path, Before: was.before, After: was.after}) {
		return tie{noun: "environment variable", old: was.text, new: now, search: was.text, uses: isVariable}, !isCommon(was.text) && !isCommon(now)
	}
	was, now, ok := differ(old, line, func(c byte) bool {
		return isKeyByte(c) || c == '.' || c == ':' && namesEvent().MatchString(old[:strings.IndexAny(old, `"'`)+1])
	})
	if !ok || code.Mentions(file.After, was.before+was.text) {
		return tie{}, false
	}
	t := tie{noun: "setting", old: was.text, new: now, search: was.text}
	own := xref.Mention{Path: file.Path, Before: was.before, After: was.after}
	switch {
	case path.Base(file.Path) == "package.json":
		t.noun, t.uses = "script", func(m xref.Mention) bool { return runsScript().MatchString(m.Before) && !continues(m) }
		return t, definesKey(own) && !code.ContainsAny(was.after, `"^ "~`)
	case definesKey(own):
		t.uses = func(m xref.Mention) bool { return readsKey(m, was.text) }
		return t, !strings.HasPrefix(file.Path, ".github/")
	case readsSetting().MatchString(was.before):
		leaf := func(key string) string { return key[strings.LastIndexByte(key, '.')+1:] }
		if leaf(was.text) != leaf(now) {
			t.search = leaf(was.text)
		}
		t.uses = func(m xref.Mention) bool {
			return definesKey(m) && path.Base(m.Path) != "package.json" && !strings.HasPrefix(m.Path, ".")
		}
		t.new, t.old = leaf(now), t.search
		return t, t.new != leaf(was.text)
	case namesEvent().MatchString(was.before):
		t.noun, t.uses = "event", func(m xref.Mention) bool { return quotedWhole(m) && namesEvent().MatchString(m.Before) }
		return t, len(lang.Words(was.text)) > 1
	}
	return tie{}, false
}

var runsScript = code.Pattern(`\b(?:(?:npm|bun) run|(?:pnpm|yarn)(?: run)?) $`)

// continues reports whether a mention is only part of a longer key.
func continues(m xref.Mention) bool {
	return strings.HasSuffix(m.Before, "-") || strings.HasPrefix(m.After, "-") || len(m.After) > 1 && m.After[0] == ':' && lang.IsWordByte(m.After[1])
}

// isCommon reports whether the system, and not the project, gives a variable its meaning.
func isCommon(name string) bool {
	return code.OneOf(name, "HOME PATH USER PWD TMPDIR TEMP TMP SHELL TERM LANG NODE_ENV DEV PROD MODE SSR") || strings.HasPrefix(name, "GITHUB_")
}

func isVariable(m xref.Mention) bool {
	if readsVariable().MatchString(m.Before) {
		return true
	}
	lead := strings.Trim(m.Before, " \t-\"'")
	if lang.Of(m.Path).IsSource() && lang.Of(m.Path).Name != "shell" {
		return strings.Contains(m.After, "= process.env") || quotedWhole(m) && code.HasWord(m.Before, "env environ getenv config")
	}
	return code.OneOf(lead, "export ENV ARG name:") || strings.HasSuffix(lead, " -e") || lead == "" && strings.ContainsAny(m.After+"=", "=:")
}

// definesKey reports whether a mention is a key in a file of settings.
func definesKey(m xref.Mention) bool {
	after := strings.TrimLeft(m.After, "\"' \t")
	lead := strings.TrimRight(m.Before, "\"' \t")
	return code.OneOf(path.Ext(m.Path), ".json .jsonc .yml .yaml .toml .ini .cfg .conf .properties") && after != "" && (after[0] == ':' || after[0] == '=') &&
		(lead == "" || strings.ContainsAny(lead[len(lead)-1:], "{,.") || strings.TrimSpace(lead) == "-")
}

// readsKey reports whether code reads a setting at a mention. A key of one word
// is common, so its line must speak of settings.
func readsKey(m xref.Mention, key string) bool {
	if !lang.Of(m.Path).IsSource() || lang.IsTest(m.Path) || continues(m) && !strings.Contains(m.Before, "${") {
		return false
	}
	before := m.Before
	if start := strings.LastIndexAny(before, "\"'{"); start >= 0 && strings.HasSuffix(before, ".") && !strings.ContainsAny(before[start:], " ()]") {
		before = before[:start+1] // the key is the end of a dotted one
	}
	if readsSetting().MatchString(before) {
		return true
	}
	names := lang.Names(m.Before)
	member := strings.HasSuffix(m.Before, ".") && !strings.HasPrefix(m.After, "(") &&
		slices.ContainsFunc(names[max(0, len(names)-3):], func(name string) bool { return code.HasWord(name, "config conf cfg settings") })
	return member || len(lang.Words(key)) > 1 && quotedWhole(m) && code.ContainsAny(m.Before[max(0, len(m.Before)-len(`.get("`)):], `[" [' get(`)
}

// serves reports whether a mention declares a route, and does not request it.
func serves(m xref.Mention) bool {
	start := strings.TrimSpace(m.Before)
	marks := strings.HasPrefix(start, "@") || strings.HasPrefix(start, "#[") || strings.HasPrefix(start, "[")
	after := m.After[max(0, strings.IndexAny(m.After, `"'`)):]
	return servesRoute().MatchString(m.Before) && !lang.IsTest(m.Path) && (marks || routeHandler().MatchString(after) && !requestsRoute().MatchString(m.Before) ||
		strings.Contains(after, "(req") || strings.Contains(after, "(c"))
}

// route makes a tie of a path that a line serves or requests.
func route(file *checks.File, was span, now string) (tie, bool) {
	fixed := func(route string) (start string, open bool) {
		if i := strings.IndexAny(route, ":{<*"); i >= 0 {
			return route[:i], true
		}
		return route, false
	}
	search, open := fixed(was.text)
	next, _ := fixed(now)
	own := xref.Mention{Path: file.Path, Before: was.before, After: was.after}
	t := tie{noun: "route", old: search, new: next, search: search, uses: func(m xref.Mention) bool {
		ends := m.After == "" || strings.ContainsAny(m.After[:1], "\"'`?# ")
		isPrefix := open && (!ends || code.ContainsAny(m.After[:min(len(m.After), 3)], "+ ,"))
		return routeUseStart().MatchString(m.Before) && (isPrefix || !open && ends) && !code.HasWord(m.Before, "import from require")
	}}
	if serves(own) {
		t.keeps = serves
	} else {
		// A request is left behind only if something still serves its old path.
		asks := t.uses
		t.uses = func(m xref.Mention) bool { return asks(m) && serves(m) }
	}
	return t, len(search) > len("/a/") && search != next && (serves(own) || requestsRoute().MatchString(was.before))
}

func removedRoute(file *checks.File, old string) (tie, bool) {
	start := max(strings.Index(old, `"/`), strings.Index(old, `'/`)) + 1
	end := start + strings.IndexAny(old[start:], `"'`)
	if start == 0 || end < start {
		return tie{}, false
	}
	was := span{old[:start], old[start:end], old[end:]}
	t, ok := route(file, was, "")
	return t, ok && t.keeps != nil && !strings.Contains(file.After, t.search)
}
