package xref

import (
	"fmt"
	"slices"

	"github.com/tracecheck/tracecheck/internal/clip"
	"github.com/tracecheck/tracecheck/internal/syntax"
)

// Misfit says how a call fails to match the parameters of d, or returns "".
// bound says that the call supplies the receiver apart from its arguments.
func Misfit(d *syntax.Decl, call *syntax.Call, bound bool) string {
	if call == nil || d.Kind != syntax.FuncDecl {
		return ""
	}
	if call.Takes > 0 && call.Takes != d.Results {
		return fmt.Sprintf("takes %s where it returns %d", clip.Count(call.Takes, "result"), d.Results)
	}
	if call.Spread {
		return ""
	}
	params := d.Params
	if len(params) > 0 && params[0].Self && (bound || d.Is(syntax.Receiver)) {
		params = params[1:]
	}
	given := call.Args
	if (d.Receiver != nil || d.Is(syntax.Implied)) && !bound {
		given--
	}
	positional, anyNumber, anyKeyword := 0, false, false
	for _, p := range params {
		switch {
		case p.Rest:
			anyNumber, anyKeyword = anyNumber || !p.KeywordOnly, anyKeyword || p.KeywordOnly
		case !p.KeywordOnly:
			positional++
		}
	}
	if given > positional && !anyNumber {
		return fmt.Sprintf("passes %s where it takes at most %d", clip.Count(given, "argument"), positional)
	}
	for _, keyword := range call.Keywords {
		i := slices.IndexFunc(params, func(p syntax.Param) bool { return p.Name == keyword && !p.Rest && !p.PositionalOnly })
		if i < 0 && !anyKeyword {
			return fmt.Sprintf("passes `%s`, which it does not take", keyword)
		}
		if i >= 0 && i < given && !params[i].KeywordOnly {
			return fmt.Sprintf("passes `%s` twice", keyword)
		}
	}
	for i, p := range params {
		filled := i < given && !p.KeywordOnly || !p.PositionalOnly && slices.Contains(call.Keywords, p.Name)
		if filled || p.Optional || p.Rest {
			continue
		}
		if p.Name == "" {
			return fmt.Sprintf("passes %s where it needs %d", clip.Count(given, "argument"), positional)
		}
		return fmt.Sprintf("passes no `%s`", p.Name)
	}
	return ""
}
