// Package loggedsecret finds a credential that is written to a log.
package loggedsecret

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/checks/code"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/packets"
)

// Check is logged-secret.
var Check = &checks.Check{
	ID:      "logged-secret",
	Kind:    packets.Lead,
	Summary: "A password, token or key is written to a log.",
	Doc: `It fires when a logging call is given a variable or field whose name ends in a
word for a credential, such as password, secret, apiKey or token.

It stays quiet for a value that is masked, measured, sliced or only tested. A bare
"token" counts only in a file that also speaks of authentication, and not of
lexers or language models.`,
	Needs: []lang.Role{lang.Call, lang.Quoted},
	Rank:  0.65,
	Run:   run,
}

func run(p *checks.Pass) {
	authenticates := checks.PerFile(func(file *syntax.File) bool {
		text := strings.ToLower(file.Text)
		return code.ContainsAny(text, "authenticat authoriz oauth jwt bearer login") && !code.ContainsAny(text, "tokeniz tokenis lexer")
	})
	for e, call := range p.NewCalls() {
		if !logs(call) {
			continue
		}
		if name := capturedCredential(call); name != "" {
			report(p, e, call, "`"+name+"`")
			continue
		}
		for _, value := range printed(call) {
			words := lang.Words(code.LastName(value))
			if _, called := code.AsCall(value); called && !strings.HasPrefix(code.LastName(value), "get") ||
				!isCredential(words) && (len(words) == 0 || words[len(words)-1] != "token" || isPlain(words) || !authenticates(e)) ||
				code.HasWord(code.LastName(code.Value(value)), harmless) {
				continue
			}
			report(p, e, call, code.Show(value))
			break
		}
	}
}

func report(p *checks.Pass, e *checks.Edit, call code.Call, shown string) {
	p.Report(e.File, checks.Finding{
		Node:       call.Node,
		Hypothesis: fmt.Sprintf("%s holds a credential, and %s writes it in the clear to a log.", shown, e.Name()),
		Reproduce:  fmt.Sprintf("Run %s with all logging on, and search the output for the value of %s.", e.Name(), shown),
	})
}

// capturedCredential returns a credential that a Rust format string names in braces.
func capturedCredential(call code.Call) string {
	if !call.Node.Is(lang.Macro) || !code.IsString(call.Arg(0)) {
		return ""
	}
	for _, rest := range strings.Split(strings.ReplaceAll(call.Arg(0).Text(), "{{", ""), "{")[1:] {
		if end := strings.IndexAny(rest, ":}"); end > 0 && isCredential(lang.Words(rest[:end])) {
			return rest[:end]
		}
	}
	return ""
}

const harmless = "mask masked redact redacted hash hashed has is use num max public"

// logs leaves out writing to a stream, which may be the credential's destination.
func logs(call code.Call) bool {
	return call.Name != "" && call.IsLog() && !strings.HasPrefix(call.Name, "Fprint") || call.Name == "error" && call.Node.Is(lang.Macro)
}

// printed returns the values that a call writes out whole.
func printed(call code.Call) (values []syntax.Node) {
	for _, arg := range call.Args() {
		if fixed, inner := code.Built(arg); fixed != "" {
			values = append(values, inner...)
		} else if arg.Is(lang.Map) {
			for _, property := range arg.Parts() {
				values = append(values, cmp.Or(property.Slot(lang.Value), property))
			}
		} else if !strings.HasPrefix(call.Node.File().Text[arg.EndByte():], ".") { // a macro's arguments are bare tokens
			values = append(values, arg)
		}
	}
	return values
}

func isCredential(words []string) bool {
	if len(words) == 0 {
		return false
	}
	last, pair := words[len(words)-1], strings.Join(words[max(0, len(words)-2):], "")
	return code.OneOf(last, "password passwd passphrase secret credentials jwt apikey authorization") ||
		code.OneOf(pair, "apikey secretkey privatekey accesskey accesstoken refreshtoken authtoken apitoken idtoken bearertoken sessiontoken jwttoken")
}

// isPlain reports whether the words name a token that is no secret.
func isPlain(words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool {
		return code.OneOf(word, "next page continuation cancel cancellation start end eos bos stop last first current")
	})
}
