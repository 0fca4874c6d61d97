package golang

import (
	"regexp"
	"strings"
	"sync"

	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
)

// newer rewrites the syntax that the grammar lacks.
var newer = lang.Rewriter(
	// new(a + 1)
	lang.Rewrite{Match: `\b(new)\(`, Edit: newOfValue},
	// type Set[T any] = map[T]bool
	lang.Rewrite{Match: `(?m)^\s*(?:type\s+)?\w+\[\w+(?:, \w+)* [\w~*\[][^=\n]*\] (=) `},
)

var onlyType = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)^(?:\*|\[\w*\])*(?:(?:struct|interface)\s*\{[^{}]*\}|(?:\[|map\[|chan\b|<-chan|func\().*[^})])$|^func\([^{]*$`)
})

// newOfValue makes an ordinary call of new, unless what it is given is no expression.
func newOfValue(text []byte, length int) {
	if end := lang.Closing(text[length:]); end > 0 && !onlyType().Match(text[length+1:length+end]) {
		text[0] = 'N'
	}
}

// isAlias reads the sign from the text, since [newer] hides it from the tree.
func isAlias(spec syntax.Node) bool {
	parameters, body := spec.Field("type_parameters"), spec.Field("type")
	return spec.Kind() == "type_alias" ||
		parameters.Ok() && body.Ok() && strings.TrimSpace(spec.File().Text[parameters.EndByte():body.StartByte()]) == "="
}
