package java

import (
	"bytes"
	"regexp"
	"strings"
	"sync"

	"github.com/tracecheck/tracecheck/internal/lang"
)

// newer rewrites the syntax that the grammar lacks.
var newer = lang.Rewriter(
	// case final Shape.Circle(var r), Square _
	lang.Rewrite{Match: `\b(case|instanceof)\s`, Edit: simplifyPattern},
	// import module java.base;
	lang.Rewrite{Match: `\bimport\s+(module)\s+\w`},
	// Statements before super() or this().
	lang.Rewrite{Match: `(?m)(?:^|[;}])\s*(super|this)\(`, Edit: func(text []byte, _ int) { text[0] = '_' }},
	// Object @Nullable ... values
	lang.Rewrite{Match: `(@\w+(?:\.\w+)*)\s*\.\.\.`},
)

var patternParts = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\bfinal\b|\w+(?:\.\w+)+(?:<[^()]*>)?\s*\(`)
})

// simplifyPattern rewrites the pattern after a keyword. It drops final, makes one
// word of a record's qualified name, and keeps only the first of several patterns,
// which bind nothing.
func simplifyPattern(text []byte, keyword int) {
	const reach = 1000
	text = text[keyword:min(len(text), reach)]
	end, comma := 0, 0
	for depth := 0; end < len(text); end++ {
		c := text[end]
		if c == '(' || c == '<' {
			depth++
		} else if c == ')' || c == '>' {
			depth--
		} else if c == ',' && depth == 0 && comma == 0 {
			comma = end
		}
		if depth < 0 || !lang.IsWordByte(c) && !strings.ContainsRune("()<>[].,? \t\r\n", rune(c)) || bytes.HasPrefix(text[end:], []byte(" when ")) {
			break
		}
	}
	// A list of constants has neither a bracket nor a second word before its comma.
	if first := bytes.TrimSpace(text[:comma]); comma > 0 && keyword != len("case") {
		end = comma
	} else if bytes.ContainsAny(first, " (") {
		lang.Blank(text[comma:end])
	}
	for _, part := range patternParts().FindAllIndex(text[:end], -1) {
		if found := text[part[0]:part[1]]; string(found) == "final" {
			lang.Blank(found)
		} else {
			lang.Swap('.', '_')(found, len(found))
		}
	}
}
