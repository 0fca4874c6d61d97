package php

import "github.com/tracecheck/tracecheck/internal/lang"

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
	// new Cart()->total()
	lang.Rewrite{Match: `\b(new)\s+[\w\\]+\([^()]*\)\s*\??->`},
	lang.Rewrite{Match: `\bnew\s+(readonly)\s+class\b`},
	lang.Rewrite{Match: `\s\|(>)\s`},
)
