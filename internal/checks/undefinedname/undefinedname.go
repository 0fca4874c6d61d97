// Package undefinedname proves that new code names something that does not exist.
package undefinedname

import (
	"fmt"

	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/xref"
	"github.com/tracecheck/tracecheck/packets"
)

// Check finds a new use of a name that the repository's own module lacks.
var Check = &checks.Check{
	ID:      "undefined-name",
	Kind:    packets.Proven,
	Summary: "New code uses a name or a module that the repository's own code does not define.",
	Doc: "It looks at new imports, at names reached through an imported module or a Java class, and at bare calls in Go and Python. " +
		"In a file that moved to another folder, it looks at every import.\n\n" +
		"It reports proofs only. It stays quiet for other people's packages, for members of objects, " +
		"and wherever a wildcard, a macro, a generator or an ignored file may supply the name.",
	AnyText: true,
	Tests:   true,
	Run:     run,
}

func run(p *checks.Pass) {
	for _, b := range p.After.Undefined(p.Context, p.Change.Files) {
		lack := fmt.Sprintf("%s has no %s `%s`", b.Home, b.Noun, b.Name)
		if b.Home == "" {
			lack = fmt.Sprintf("the repository has no module `%s`", b.Name)
		}
		p.ReportUses(b.Uses, func(uses []xref.Use) checks.Finding {
			return checks.Finding{
				Hypothesis: fmt.Sprintf("`%s` is used here%s, but %s.", b.Name, checks.Elsewhere(uses), lack),
				Reproduce:  checks.Exercise(uses[0], b.Name),
				Detail:     b.Name,
			}
		})
	}
}
