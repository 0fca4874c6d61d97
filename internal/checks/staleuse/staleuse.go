// Package staleuse proves that something which a change took away is still used.
package staleuse

import (
	"fmt"
	"strings"

	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/xref"
	"github.com/tracecheck/tracecheck/packets"
)

// Check finds the uses left behind by a removal, a rename or a move.
var Check = &checks.Check{
	ID:      "stale-use",
	Kind:    packets.Proven,
	Summary: "A function, member, type, export, import or module that the change removed, renamed, moved or made private is still used.",
	Doc: "Every file that can see the name is searched, changed or not. There is one finding for each symbol, at its first use, " +
		"with all its uses in `related`.\n\n" +
		"It is a proof when imports and declared types lead from the use to the place that lost the name, and nothing else can supply it. " +
		"A wildcard import, a base type outside the repository, a decorator, a macro, a conditional build or a syntax error makes it a lead. " +
		"So does a new dependency, or a declaration in a language that compiles alongside, such as Kotlin. " +
		"It stays quiet in fixtures, where the code expects the failure, and where a subclass or an ignored file may supply the name.\n\n" +
		"In C, C++, C#, Kotlin, PHP, Ruby and Swift, and between Kotlin and Java, it is always a lead, as only the name is matched. " +
		"It fires when a function, type, constant or property is gone and nothing else declares its name. " +
		"A member with a one-word name, and a Kotlin or Swift property, also need a file that names their type, and a receiver with no other type written for it. " +
		"The receiver must be written as that type if libraries use the name too, as with `size`, or if the member was renamed and an unrelated type has a namesake. " +
		"Plain fields in C++, C# and PHP are not followed.",
	AnyText: true,
	Tests:   true,
	Rank:    0.7,
	Run:     run,
}

func run(p *checks.Pass) {
	for _, b := range append(p.After.Stale(p.Context, p.Change.Files), p.After.StaleByName(p.Context, p.Change.Files)...) {
		p.ReportUses(b.Uses, func(uses []xref.Use) checks.Finding {
			return checks.Finding{
				Hypothesis: fmt.Sprintf("The %s `%s` was %s, but is still used here%s.", b.Noun, b.Name, fate(b), checks.Elsewhere(uses)),
				Reproduce:  checks.Exercise(uses[0], uses[0].Name),
				Detail:     b.Name,
				Cause:      p.CauseAt(b.WasIn, b.WasAt),
			}
		})
	}
}

func fate(b xref.Break) string {
	switch {
	case b.Hidden():
		return "made private in " + b.Home
	case b.Home == "" && b.Successor == "":
		return "removed"
	case b.Home == "":
		return "moved to " + b.Successor
	case b.Successor == "":
		return "removed from " + b.Home
	case strings.Contains(b.Successor, "."):
		return "moved from " + b.Home + " to " + b.Successor
	}
	return "renamed to `" + b.Successor + "` in " + b.Home
}
