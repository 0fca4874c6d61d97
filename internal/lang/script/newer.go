package script

import (
	"strings"

	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/xref"
)

// newer rewrites the syntax that the grammar lacks.
var newer = lang.Rewriter(
	// interface Source<out T>
	lang.Rewrite{Match: `[<,]\s*(in\s+out|in|out)\s+[A-Za-z_]\w*\s*(?:[,>=]|extends\b)`},
	// export type * from "a", and import defer * as a from "a"
	lang.Rewrite{Match: `\bexport\s+(type)\s*\*|\bimport\s+(defer)\s*\*|\bimport\s+(source)\s+\w+\s+from\b`},
	// export { a } from "a" with { type: "json" }
	lang.Rewrite{Match: `\bfrom\s*["'][^"'\n]*["'] *((?:with|assert)\s*\{[^}]*\})`},
	// import("a").T[]
	lang.Rewrite{Match: `\btypeof\s+(import\(["'][^"'\n]*["']\))|\b(import\(["'][^"'\n]*["']\))\.\w`, Edit: nameImport},
	// using file = open()
	lang.Rewrite{Match: `\b((?:await +)?using) +[A-Za-z_$][\w$]*\s*(?:[=:]|of\b)`, Put: "const"},
	// accessor name = ""
	lang.Rewrite{Match: `(?m)^\s*(?:static +)?(accessor) +[#\w]`},
	// A generic call signature after a line that has no semicolon.
	lang.Rewrite{Match: `[\w>\])]\s*\n(?:\s*(?://.*|/\*(?:[^*]|\*+[^*/])*\*+/)\s*\n)*\s*([ \t])<(?:\s*\n|\w[^\n(]*>\()`, Put: ";"},
	// <b>Salt & pepper</b>
	lang.Rewrite{Match: `(?m)(?:^\s*|[\w"'}/])>([^<>{}]*&[^<>{}]*)[<{]`, Edit: lang.Swap('&', '|')},
	// The same after an expression, and in an attribute.
	lang.Rewrite{Match: `\}([^<>{}]*&[^<>{}]*)</|\w="([^"\n]*&[^"\n]*)"`, Edit: lang.Swap('&', '|')},
)

// nameImport makes one name of an import in a type, and leaves that of a promise alone.
func nameImport(text []byte, length int) {
	if next := xref.LeadingWord(string(text[length+min(1, len(text)-length) : min(len(text), length+16)])); next != "then" && next != "catch" && next != "finally" {
		copy(text, strings.Repeat("_", length))
	}
}
