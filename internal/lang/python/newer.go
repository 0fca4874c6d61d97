package python

import "github.com/tracecheck/tracecheck/internal/lang"

// newer rewrites the syntax that the grammar lacks.
var newer = lang.Rewriter(
	// class Box[T = int]
	lang.Rewrite{Match: `(?m)^[ \t]*(?:async def|def|class|type) +\w+ *(\[)`, Edit: dropDefaults},
	// t"Hello {name}"
	lang.Rewrite{Match: `(?i)\b(?:r?(t)|(t)r)["']`, Put: "f"},
	// except A, B, C:
	lang.Rewrite{Match: `(?m)^[ \t]*except\*? +([\w.]+(?: *, *[\w.]+)+) *:`, Edit: lang.Swap(',', '|')},
)

// dropDefaults blanks the default values in a list of type parameters.
func dropDefaults(list []byte, _ int) {
	start := 0
	for i := range lang.Outermost(list) {
		switch c := list[i]; {
		case c == '=' && start == 0:
			start = i
		case start > 0 && (c == ',' || c == ']'):
			lang.Blank(list[start:i])
			start = 0
		}
	}
}
