package rust

import "github.com/tracecheck/tracecheck/internal/lang"

// newer rewrites the syntax that the grammar lacks.
var newer = lang.Rewriter(
	// unsafe extern "C" { safe fn f(); }
	lang.Rewrite{Match: `\b(unsafe)\s+(?:extern\s*(?:"[^"]*"\s*)?\{|static\b)|\b(safe)\s+(?:fn|static)\b`},
	// async |x| f(x).await
	lang.Rewrite{Match: `\b(async)\s+(?:move\s*)?\|`},
	// &raw const place
	lang.Rewrite{Match: `&(raw\s+const)\b|&(raw)\s+mut\b`},
	// The pattern ..0
	lang.Rewrite{Match: `(?m)(?:^|[{,|])\s*(\.\.=?)-?[\w':]+\s*(?:=>|\||if\b)`},
	// impl Sized + use<'a>
	lang.Rewrite{Match: `(\+\s*use<[^>]*>)|\b(use<[^>]*>\s*\+)`},
	// struct Grid<const N: usize = 3>
	lang.Rewrite{Match: `[<,]\s*const\s+\w+\s*:\s*\w+\s*(=\s*[\w-]+)\s*[,>]`},
	// Tokens that only macros take.
	lang.Rewrite{Match: `:expr(_2021)\b|(~)`},
	// Macros that are called like a keyword.
	lang.Rewrite{Match: `\b(try|str)!`, Edit: func(text []byte, _ int) { text[0] = '_' }},
)
