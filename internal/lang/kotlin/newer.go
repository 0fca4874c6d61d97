package kotlin

import "github.com/tracecheck/tracecheck/internal/lang"

// newer rewrites the syntax that the grammar lacks.
var newer = lang.Rewriter(
	// A primary constructor on a line of its own.
	lang.Rewrite{Match: `\bclass\s+\w+(?:<[^\n{}]*>)?[ \t]*(?://.*)?\r?\n\s*((?:(?://.*|/\*(?s:.)*?\*/|@\w+(?:\([^()]*\))?|[a-z]+)\s+)*constructor)\(`},
	lang.Rewrite{Match: `\b(fun)\s+interface\b`},
	// object : Source by other {
	lang.Rewrite{Match: `\b(?:object|class)\b[^\n{}=]*:[^\n{}=]*\s(by\s+[\w.]+(?:\([^()]*\))?)\s*\{`},
	// A body on one line: interface Task { fun run() }
	lang.Rewrite{Match: `\b(?:class|interface|object)\b[^\n{}]*\{[^\n{}]*\b(?:fun|val|var)\b[^\n{}]*[^\n{}; ]( )\}`, Put: ";"},
	// A line that starts with `in` or `as`, and a guard in a when.
	lang.Rewrite{Match: `(?m)^[ \t]*(!?in)\s[^\n]*->`},
	lang.Rewrite{Match: `(?m)^[ \t]*(as\??\s+[\w.]+(?:<[^\n()]*>)?\??)`},
	lang.Rewrite{Match: `(?m)^[ \t]*(?:!?is\s+[\w.<>*]+|[\w.]+)\s+(if\s[^\n{}]*?)\s->`},
	// An assignment to part of a call's result.
	lang.Rewrite{Match: `(?m)\)(?:\.\w+|\[[^\[\]\n]*\])+ (=) `, Put: "+"},
	lang.Rewrite{Match: `(?m)^[ \t]*(f)inal\s*=`, Put: "_"},
	lang.Rewrite{Match: `[\s(=](\$\$+)"`},
	lang.Rewrite{Match: `\.\.(<)`},
	lang.Rewrite{Match: `\b(actual)\s+va[lr]\b`},
	lang.Rewrite{Match: `(?m)^[ \t]*(context\([^()]*\))\s+(?:\w+\s+)*?(?:fun|val|var)\b`},
	lang.Rewrite{Match: `\w(\s&\sAny)\b`},
)
