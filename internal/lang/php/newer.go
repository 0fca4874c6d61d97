package php

import (
	"bytes"

	"github.com/tracecheck/tracecheck/internal/lang"
)

// newer rewrites the syntax that the grammar lacks.
var newer = lang.Rewriter(
	lang.Rewrite{Match: `\b(?:public|protected|private)\s+((?:public|protected|private)\(set\))`},
	lang.Rewrite{Match: `\b(?:public|protected|private)(\(set\))`},
	// A property's hooks.
	lang.Rewrite{Match: `\$\w+(?:\s*=[^;{}\n]*)?\s*(\{)\s*(?:final\s+)?&?(?:get|set)\b`, Edit: func(text []byte, _ int) {
		if end := lang.Closing(text); end > 0 {
			lang.Blank(text[:end+1])
			text[0] = ';'
		}
	}},
	lang.Rewrite{Match: `\bnew\s+(readonly)\s+class\b`},
	lang.Rewrite{Match: `\s\|(>)\s`},
)

// mask blanks the keyword of `new Cart()->total()`, which the grammar misreads with no error.
var mask = lang.Rewriter(lang.Rewrite{Match: `(new)\s+[\w\\]+\(`, Edit: func(text []byte, length int) {
	arguments := text[bytes.IndexByte(text, '('):]
	if end := lang.Closing(arguments); end > 0 && bytes.HasPrefix(bytes.TrimLeft(arguments[end+1:], " \t\r\n?"), []byte("->")) {
		lang.Blank(text[:length])
	}
}})
