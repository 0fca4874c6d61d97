// Package missingmember proves that a type lacks a member that it must implement.
package missingmember

import (
	"fmt"

	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/xref"
	"github.com/tracecheck/tracecheck/packets"
)

// Check finds the implementers that a change leaves behind.
var Check = &checks.Check{
	ID:      "missing-member",
	Kind:    packets.Proven,
	Summary: "A type lacks a member that its interface, trait or abstract class requires.",
	Doc: "It fires when the change requires a new member, writes a new implementer, or takes a member from one. It compares names only. " +
		"In Go, an implementer is the value of a package's variable of the interface's type, as in `var _ Store = disk{}`. " +
		"In TypeScript, an object literal counts too, as in `const store: Store = {}`. " +
		"In Python, it is a lead unless the class is instantiated. It stays quiet when a base type is outside the repository.",
	Tests: true,
	Needs: []lang.Role{lang.Function},
	Rank:  0.6,
	Run:   run,
}

func run(p *checks.Pass) {
	for _, u := range p.After.Unmet(p.Context, p.Change.Files) {
		name := u.Required.Qualified()
		p.ReportUses(u.Uses, func(uses []xref.Use) checks.Finding {
			return checks.Finding{
				Hypothesis: fmt.Sprintf("`%s` in %s must be implemented, and is not by `%s` here%s.",
					name, u.Required.Source.Path, uses[0].Name, checks.Elsewhere(uses)),
				Reproduce: checks.Exercise(uses[0], uses[0].Name),
				Detail:    name,
			}
		})
	}
}
