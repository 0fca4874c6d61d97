package csharp

import (
	"bytes"
	"strings"

	"github.com/tracecheck/tracecheck/internal/lang"
)

// flattened also blanks the directives, for those that split a declaration.
func flattened(text string) string { return newer(lang.WithoutConditionals(text)) }

// newer rewrites the syntax that the grammar lacks.
var newer = lang.Rewriter(
	lang.Rewrite{Match: `(?:[=(,]|\s[?:]|\?\?|=>|\w:|\breturn|\bin)\s*(\[)`, Edit: collectionAsTuple},
	lang.Rewrite{Match: `[(,\]]\s*(params)\s+[\w.]+<`},
	// A type with no body reads as a field: class Empty;
	lang.Rewrite{Match: `(?m)^[\w \t]*\b(class|struct|interface)\s+\w+([^\n{};]*);`, Edit: func(text []byte, length int) {
		if lang.Blank(text[:length]); length > 0 && text[length] == ' ' {
			text[0] = '_'
		}
	}},
	lang.Rewrite{Match: `:\s*allows(\s+ref\s+struct)\b`},
	lang.Rewrite{Match: `(,\s*allows\s+ref\s+struct)\b`},
)

// collectionAsTuple rewrites a collection expression, and leaves an attribute or a type alone.
func collectionAsTuple(text []byte, _ int) {
	end := lang.Closing(text)
	if after := bytes.TrimLeft(text[end+1:], " \t\r\n"); end == 0 || len(after) == 0 || bytes.IndexByte([]byte(";,):}"), after[0]) < 0 {
		return
	}
	inside := bytes.TrimRight(text[1:end], " \t\r\n")
	switch {
	case len(inside) == 0:
		text[0], text[end] = '0', ' '
		return
	case inside[len(inside)-1] == ',':
		inside[len(inside)-1] = ' '
	}
	text[0], text[end] = '(', ')'
}

// mask makes the members of an extension block those of its class. The grammar
// may take the block for a constructor, with no error.
func mask(text string) string {
	if !strings.Contains(text, "extension(") && !strings.Contains(text, "extension<") {
		return text
	}
	return unwrapExtensions(text)
}

var unwrapExtensions = lang.Rewriter(lang.Rewrite{
	Match: `(?m)^([ \t]*extension(?:<[^<>()]*>)?\([^{};]*\)\s*(?:where\b[^{};]*)?\{)`,
	Edit: func(text []byte, length int) {
		block := text[length-1:]
		end := lang.Closing(block)
		if end == 0 { // too long to follow, so go by its indent
			closer := "\n" + string(text[:bytes.IndexByte(text, 'e')]) + "}"
			if end = bytes.Index(block, []byte(closer)); end < 0 {
				return
			}
			end += len(closer) - 1
		}
		lang.Blank(text[:length])
		block[end] = ' '
	},
})
