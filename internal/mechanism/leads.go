package mechanism

import (
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/packets"
)

// leadMechanisms gives the mechanisms under which a proposer would report what
// each check's lead says, the likeliest first.
var leadMechanisms = map[string]string{
	"broken-tie":             "broken-caller wrong-value",
	"changed-contract":       "broken-caller missing-value",
	"changed-in-loop":        "wrong-order off-by-one",
	"changed-operator":       "wrong-condition off-by-one wrong-calculation",
	"constant-condition":     "wrong-condition",
	"copy-slip":              "wrong-value wrong-condition",
	"disabled-check":         "missing-check access-control",
	"dropped-argument":       "misused-call missing-step",
	"dropped-auth":           "access-control",
	"dropped-await":          "misused-call wrong-order",
	"dropped-call":           "missing-step unsafe-input",
	"dropped-cleanup":        "resource-leak",
	"dropped-error-handling": "mishandled-error",
	"dropped-guard":          "missing-check missing-value off-by-one",
	"dropped-lock":           "race",
	"falsy-value":            "wrong-condition",
	"floating-promise":       "misused-call mishandled-error",
	"injection":              "unsafe-input",
	"logged-secret":          "access-control",
	"missing-case":           "missing-step",
	"missing-return":         "mishandled-error missing-step",
	"mixed-units":            "wrong-calculation",
	"off-by-one":             "off-by-one",
	"shared-alias":           "wrong-order",
	"shared-write":           "race",
	"stale-hook":             "wrong-order",
	"stalled-wait":           "endless-work misused-call",
	"stubbed-body":           "missing-step",
	"swallowed-failure":      "mishandled-error",
	"swapped-arguments":      "wrong-value misused-call",
	"text-slip":              "misused-call wrong-value",
	"unchecked-conversion":   "missing-check missing-value",
	"unchecked-response":     "mishandled-error missing-check",
	"unhandled-json":         "mishandled-error missing-check",
	"unreleased-resource":    "resource-leak",
	"unused-value":           "missing-step wrong-value",
	"weakened-test":          "missing-check",
	"wrong-error":            "mishandled-error wrong-value",
	"zero-divisor":           "missing-check",
}

// Of lists the mechanisms that describe a candidate, the likeliest
// first. A team's rule and another tool's result count as "other".
func Of(c packets.Candidate) []string {
	if c.Kind != packets.Lead {
		label, _, _ := strings.Cut(c.Detail, " ") // a number may follow
		return []string{Named(label).Label}
	}
	if labels, ok := leadMechanisms[c.Check]; ok {
		return strings.Fields(labels)
	}
	return []string{Named("").Label}
}

// Repeats is [packets.Candidate.Repeats], except that a lead and a proposed claim
// on one line are two findings if they are different kinds of mistake.
func Repeats(c, other packets.Candidate) bool {
	return c.Repeats(other) &&
		(c.Kind != packets.Lead || other.Kind != packets.Proposed || slices.Contains(Of(c), Of(other)[0]))
}
