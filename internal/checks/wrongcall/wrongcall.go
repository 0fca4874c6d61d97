// Package wrongcall proves that a new call does not fit its function.
package wrongcall

import (
	"fmt"
	"strings"

	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/internal/xref"
	"github.com/tracecheck/tracecheck/packets"
)

// Check finds the calls that a change wrote with the wrong arguments.
var Check = &checks.Check{
	ID:      "wrong-call",
	Kind:    packets.Proven,
	Summary: "A new call does not fit the parameters of the repository's own function or constructor.",
	Doc: "It compares the number of arguments, Python's keywords and the number of Go's results, but no types. " +
		"It reports proofs only, so it stays quiet in JavaScript and wherever `changed-signature` would give a lead.",
	Tests: true,
	Needs: []lang.Role{lang.Call},
	Run:   run,
}

func run(p *checks.Pass) {
	for _, m := range p.After.Miscalls(p.Context, p.Change.Files) {
		name := strings.TrimSuffix(m.Qualified(), "."+syntax.Initializer)
		p.ReportUses(m.Uses, func(uses []xref.Use) checks.Finding {
			return checks.Finding{
				Hypothesis: fmt.Sprintf("`%s` in %s is called wrongly here%s: this call %s.",
					name, m.Source.Path, checks.Elsewhere(uses), xref.Misfit(m.Decl, uses[0].Call, uses[0].Bound)),
				Reproduce: checks.Exercise(uses[0], name),
				Detail:    name,
			}
		})
	}
}
