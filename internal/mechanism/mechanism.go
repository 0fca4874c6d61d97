// Package mechanism lists the kinds of mistake, and says which describe a candidate.
package mechanism

import "slices"

// Mechanism is a kind of mistake that a judge or a proposer can name.
// Its label is part of a fingerprint, so renaming one forgets dismissals.
type Mechanism struct {
	Label       string
	Description string
	Hypothesis  string // %s is the function
	Reproduce   string
}

var mechanisms = []Mechanism{
	{"wrong-condition", "A test is inverted, too wide or too narrow, or uses the wrong operator.",
		"This condition sends some input of %s down the wrong branch.", "Run %s with an input on each side of the condition."},
	{"off-by-one", "An index, bound, length or range is wrong at its edge, or an empty collection is not allowed for.",
		"This index or bound in %s is wrong for the first, last or empty case.", "Run %s with an empty, a one-item and a full input."},
	{"missing-value", "A value that can be null, nil, None, undefined or absent is used as if it were there.",
		"This uses a value that can be null or absent when %s runs.", "Run %s with that value absent."},
	{"wrong-value", "The wrong variable, field, constant, key or argument is used or returned, or two are swapped.",
		"This uses or returns a different value from the one that %s needs.", "Run %s with distinct values and check which one comes out."},
	{"wrong-calculation", "A formula, unit, sign, rounding or conversion is wrong, or a number overflows.",
		"This calculation gives a wrong result for some input of %s.", "Compare the result of %s with one worked out by hand."},
	{"mishandled-error", "A failure is ignored, reported as success, or escapes where it should be handled.",
		"A failure here is lost or mishandled by %s.", "Make this operation fail while %s runs, and check what is reported."},
	{"missing-check", "Input is accepted without a validation or guard that it needs.",
		"An invalid value can reach this point of %s unchecked.", "Run %s with a value that it should reject."},
	{"missing-step", "A case, update or step that is needed is left out, or an early exit skips it.",
		"A case or step that %s needs is left out here.", "Run %s on each case that it should cover, and check every effect."},
	{"wrong-order", "Steps run in the wrong order, or state is stale, shared or overwritten.",
		"This reads or changes state at the wrong moment in %s.", "Run %s twice and check the state after each run."},
	{"misused-call", "A function is called against its contract: wrong type or arguments, or a result misread or not awaited.",
		"This call in %s goes against the contract of what it calls.", "Run %s through this call without mocking it."},
	{"broken-caller", "A signature, result or behaviour changed while its callers still rely on the old one.",
		"This changes behaviour of %s that its callers rely on.", "Run an existing caller of %s before and after the change."},
	{"resource-leak", "A file, lock, connection, task or buffer is not released on some path, or is used after release.",
		"A resource here is not released properly on some path through %s.", "Run %s down each exit and check what stays open."},
	{"race", "Concurrent use can interleave badly, deadlock or lose an update.",
		"Concurrent runs of %s can race or deadlock here.", "Run %s concurrently, under a race detector if there is one."},
	{"endless-work", "A loop, recursion or retry may never end, or grows far beyond its input.",
		"This can make %s run without end, or far too long.", "Run %s with a timeout on an input that never meets the exit condition."},
	{"unsafe-input", "Untrusted text reaches a query, command, path or page without being made safe.",
		"Untrusted input reaches this part of %s without being made safe.", "Run %s with input that holds quotes, separators or `..`."},
	{"access-control", "A permission check is missing or wrong, or private data is exposed.",
		"This lets %s grant access or expose data that it should not.", "Run %s as someone who should be refused."},
	{"other", "A mistake of another kind, or of no clear kind.",
		"This makes %s behave differently from what its name, documentation or task says.", "Test %s against its documented behaviour."},
}

// Named returns the mechanism with that label, or else the last.
func Named(label string) Mechanism {
	if i := slices.IndexFunc(mechanisms, func(m Mechanism) bool { return m.Label == label }); i >= 0 {
		return mechanisms[i]
	}
	return mechanisms[len(mechanisms)-1]
}

// Labels lists the labels of the kinds of mistake. The last is "other".
func Labels() []string {
	labels := make([]string, len(mechanisms))
	for i, m := range mechanisms {
		labels[i] = m.Label
	}
	return labels
}
