package zerodivisor

import (
	"strings"

	"github.com/tracecheck/tracecheck/internal/checks/code"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
)

// arithmetic tells Python's division from a pathlib join and from % formatting,
// which share its operators.
func arithmetic(site, dividend, divisor syntax.Node, hasPaths bool) bool {
	operator := strings.TrimSuffix(site.Slot(lang.Operator).Text(), "=")
	switch {
	case operator == "//":
		return true
	case textual(dividend, 2) || textual(divisor, 2):
		return false
	case operator == "%":
		return numeric(dividend, 1) || numeric(divisor, 1) && !code.HasWord(dividend.Text(), "format fmt template msg message text pattern")
	}
	return !hasPaths || numeric(dividend, 1) || numeric(divisor, 1)
}

// textual reports whether n looks like a path or a string. It follows up to
// steps definitions.
func textual(n syntax.Node, steps int) bool {
	if b, ok := code.AsBinary(n); ok {
		return textual(b.Left, steps) || textual(b.Right, steps)
	}
	name := n.Text()
	if call, ok := code.AsCall(n); ok {
		name = call.Name
	} else if member, ok := code.AsMember(n); ok {
		name = member.Name
	}
	words := lang.Words(name)
	switch {
	case code.IsString(n), n.Is(lang.Tuple, lang.Map):
		return true
	case len(words) > 0 && code.OneOf(words[len(words)-1], "path dir directory folder root home cwd parent parents file filename name stem resolve absolute expanduser str url subdir"):
		return true
	case code.HasWord(code.Parameter(n).Slot(lang.Type).Text(), "path str"):
		return true
	}
	definition, ok := code.Definition(n)
	return ok && steps > 0 && textual(definition.Value, steps-1)
}

func numeric(n syntax.Node, steps int) bool {
	if b, ok := code.AsBinary(n); ok {
		return b.Operator != "/" && b.Operator != "+" || numeric(b.Left, steps) || numeric(b.Right, steps)
	}
	if code.IsNumber(n) || code.HasWord(code.Parameter(n).Slot(lang.Type).Text(), "int float decimal") ||
		code.HasWord(n.Text(), "len sum float int count total size length num n i idx index width height elapsed duration seconds rate amount") {
		return true
	}
	definition, ok := code.Definition(n)
	return ok && steps > 0 && numeric(definition.Value, steps-1)
}
