// Package undefinedname proves that new code names something that does not exist.
package undefinedname

import (
	"fmt"

	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/xref"
	"github.com/tracecheck/tracecheck/packets"
)

// Check finds a new use of a name that is not where the code looks for it.
var Check = &checks.Check{
	ID:      "undefined-name",
	Kind:    packets.Proven,
	Summary: "New code uses a name, a member or a module that is not there: a misspelling, an invented method or a forgotten import.",
	Doc: "It looks at new imports, bare names and members of the repository's own types, and at names whose declaration the change took out. " +
		"In a file that moved to another folder, it looks at every import.\n\n" +
		"It is a lead where the program that runs the file may supply a bare name, or where the receiver may be of another type and no other file has the name. " +
		"It stays quiet for other people's packages and types, and wherever a wildcard, a macro, a generator or an ignored file may supply the name.",
	Rank:    0.6,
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
