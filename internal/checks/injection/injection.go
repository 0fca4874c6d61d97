// Package injection finds a value that is pasted into a command, a query, a page or a path.
package injection

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/checks/code"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/packets"
)

// Check is injection.
var Check = &checks.Check{
	ID:      "injection",
	Kind:    packets.Lead,
	Summary: "A value reaches a shell, a query, a pattern, a page or a path without escaping.",
	Doc: `It fires when text built from a variable is run by a shell, sent as SQL or written
as HTML; when free text, such as a name, is pasted into a regular expression or
the query of a URL; and when a request's data is evaluated, names a file or is redirected to.

It stays quiet for constants, numbers, tagged templates, lists of placeholders,
and values whose name or origin says that they were quoted, escaped or sanitised.
For a request's data it also stays quiet when a condition names the value.`,
	Needs: []lang.Role{lang.Call, lang.Quoted},
	Rank:  0.6,
	Run:   run,
}

const safe = "quote quoted escape escaped sanitize sanitized sanitise safe encode encoded placeholder placeholders marks int number itoa len length count " +
	"pid port limit offset basename base secure stringify"

// freeText holds the words of names whose values may hold any character.
const freeText = "name text query search term keyword title email path url input filter prefix word key value"

// What a sink takes its text for.
const (
	shell   = "a shell command"
	page    = "HTML"
	pattern = "a regular expression"
	query   = "the query of a URL"
)

// sink is a place where text is taken for code or for a path.
type sink struct {
	text syntax.Node
	what string
	// request says that only a request's data is suspect here.
	request bool
}

func run(p *checks.Pass) {
	for e, n := range p.NewNodes() {
		s := sinkAt(n)
		if !s.text.Ok() {
			continue
		}
		text := code.Value(s.text)
		fixed, values := code.Built(text)
		if call, _ := code.AsCall(text); code.OneOf(call.Name, "join Join resolve") && s.request {
			values = call.Args()
		} else if fixed == "" {
			values, s.request = []syntax.Node{s.text}, true
		}
		if s.what == "SQL" && fixed != "" && !code.HasWord(strings.ToLower(fixed), "select insert update delete where drop") {
			continue
		}
		if address, _, ok := strings.Cut(fixed, "?"); ok && s.what == query {
			values = values[min(len(values), strings.Count(address, "%s")):]
		}
		at := slices.IndexFunc(values, func(v syntax.Node) bool {
			origin := code.Value(v)
			if code.IsConstant(v) || code.IsConstant(origin) || code.HasWord(v.Text()+" "+code.LastName(origin), safe) {
				return false
			}
			if s.request {
				return fromRequest(origin) && !code.IsGuarded(n, v) && !code.IsGuarded(n, s.text)
			}
			if s.what == pattern || s.what == query {
				return code.HasWord(code.LastName(v), freeText) && !code.HasWord(v.Text(), "pattern regex re")
			}
			return s.what != "SQL" || fromRequest(origin) || !code.HasWord(v.Text(), "table column columns fields clause where query sql schema conditions")
		})
		if at >= 0 {
			p.Report(e.File, checks.Finding{
				Node:       n,
				Hypothesis: fmt.Sprintf("%s can hold text from outside, and %s puts it unescaped into %s.", code.Show(values[at]), e.Name(), s.what),
				Reproduce:  fmt.Sprintf("Run %s so that %s holds characters that are special in %s.", e.Name(), code.Show(values[at]), s.what),
			})
		}
	}
}

func fromRequest(n syntax.Node) bool {
	return checks.Span(n).Len() == 1 && code.ContainsAny(n.Text(), "req.params req.query req.body request.args request.form request.GET request.POST request.json "+
		"request.query request.params .FormValue( .URL.Query() .PathValue( .getParameter( c.Param( c.Query(")
}

func sinkAt(n syntax.Node) sink {
	if a, ok := code.AsAssignment(n); ok && code.OneOf(code.LastName(a.Target), "innerHTML outerHTML") {
		return sink{text: a.Value, what: page}
	}
	call, ok := code.AsCall(n)
	if !ok {
		return sink{}
	}
	first, receiver := call.Arg(0), code.LastName(call.Receiver)
	if code.IsString(call.Arguments) {
		return sink{}
	}
	switch call.Name {
	case "exec", "execSync", "execAsync", "system", "popen", "getoutput", "create_subprocess_shell":
		if receiver == "" && n.Language().Family == lang.Script || code.OneOf(receiver, "os subprocess asyncio cp child_process childProcess getRuntime") {
			return sink{text: first, what: shell}
		}
		return sink{text: first, what: "SQL"}
	case "run", "call", "check_call", "check_output", "Popen":
		if strings.Contains(call.Arguments.Text(), "shell=True") {
			return sink{text: first, what: shell}
		}
	case "Command", "CommandContext", "ProcessBuilder":
		args := call.Args()
		if at := slices.IndexFunc(args, func(arg syntax.Node) bool { return code.Content(arg) == "-c" }); at >= 0 {
			return sink{text: call.Arg(at + 1), what: shell}
		}
	case "arg":
		if previous, _ := code.AsCall(call.Receiver); code.Content(previous.Arg(0)) == "-c" {
			return sink{text: first, what: shell}
		}
	case "query", "execute", "executemany", "raw", "prepare", "Query", "QueryRow", "Exec", "Raw", "executeQuery", "executeUpdate", "prepareStatement", "createQuery", "$queryRawUnsafe":
		return sink{text: first, what: "SQL"}
	case "QueryContext", "QueryRowContext", "ExecContext":
		return sink{text: call.Arg(1), what: "SQL"}
	case "insertAdjacentHTML":
		return sink{text: call.Arg(1), what: page}
	case "mark_safe", "Markup", "render_template_string", "HTML":
		return sink{text: first, what: page}
	case "send":
		if fixed, _ := code.Built(first); receiver == "res" && fixed != "" {
			return sink{first, page, true}
		}
	case "RegExp":
		if fixed, _ := code.Built(first); fixed != "" {
			return sink{text: first, what: pattern}
		}
	case "compile", "MustCompile", "Compile", "search", "match", "sub":
		if fixed, _ := code.Built(first); fixed != "" && code.OneOf(receiver, "re regexp Pattern") {
			return sink{text: first, what: pattern}
		}
	case "fetch", "get", "Get", "post":
		if fixed, _ := code.Built(code.Value(first)); strings.Contains(fixed, "=%s") && strings.Contains(fixed, "?") {
			return sink{text: first, what: query}
		}
	case "eval":
		return sink{first, "code that it runs", true}
	case "redirect", "sendRedirect":
		return sink{first, "the address of a redirect", true}
	case "open", "Open", "Create", "ReadFile", "WriteFile", "Remove", "RemoveAll", "readFile", "readFileSync", "writeFile", "writeFileSync",
		"createReadStream", "sendFile", "send_file", "unlink", "FileInputStream":
		return sink{first, "a file's path", true}
	case "File":
		return sink{call.Arg(len(call.Args()) - 1), "a file's path", true}
	}
	return sink{}
}
