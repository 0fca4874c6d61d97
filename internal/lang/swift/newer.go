package swift

import (
	"strings"

	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/xref"
)

// mask respells the comparisons that the grammar takes for custom operators, which bind wrongly.
var mask = strings.NewReplacer(" <= ", " <  ", " >= ", " >  ", " != ", " == ").Replace

// newer rewrites the syntax that the grammar lacks.
var newer = lang.Rewriter(
	// A macro, such as #expect(...), reads as a function.
	lang.Rewrite{Match: `[\s(](#\w+)`, Edit: func(text []byte, length int) {
		const known xref.WordList = "if elseif else endif available unavailable selector keyPath warning error sourceLocation"
		if !known.Has(string(text[1:length])) {
			text[0] = '_'
		}
	}},
	lang.Rewrite{Match: `\bthrows(\([\w. ]+\))`},
	lang.Rewrite{Match: `\bnonisolated(\(\w+\))`},
	lang.Rewrite{Match: `(?:[:>]\s*|(?m:^)[ \t]*)(sending|consuming|borrowing|isolated)\s+[\w@(\[]`},
	lang.Rewrite{Match: `(?m)^[ \t]*(?:@\w+\s+)*(package)\s+[a-z]`},
	lang.Rewrite{Match: `(?m)^[ \t]*(?:@\w+\s+)*(public|internal|private|package)\s+import\b`},
	lang.Rewrite{Match: `[:,&]\s*(~)(?:Copyable|Escapable)\b`},
	lang.Rewrite{Match: `@\w+(\(\))`},
	// The empty tuple as a value.
	lang.Rewrite{Match: `(?:\w\(|\breturn |= )(\(\))(?:\)|\s*\n)`, Put: "0"},
	// A trailing comma.
	lang.Rewrite{Match: `(,)\s*\)`},
)
