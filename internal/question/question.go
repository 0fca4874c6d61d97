// Package question words a claim that nothing has tested, for people.
package question

import (
	"slices"
	"strings"
)

// openers are the words that have a capital only because they start a hypothesis.
var openers = strings.Fields("a all an any code each every if in input it no nothing one some that the these this what when where with without")

// Of asks the first sentence of a hypothesis, where that states it. One that asks
// already, or that only passes on what another tool reports, stays as it is.
func Of(hypothesis string) string {
	claim, rest := cutSentence(hypothesis)
	if claim == "" || strings.HasSuffix(claim, "?") || strings.Contains(claim, " reports: ") {
		return hypothesis
	}
	if first, _, _ := strings.Cut(claim, " "); slices.Contains(openers, strings.ToLower(first)) {
		claim = strings.ToLower(first) + claim[len(first):]
	}
	return "Is it true that " + strings.TrimSuffix(claim, ".") + "?" + rest
}

// cutSentence splits text after its first sentence, which never ends between backticks.
func cutSentence(text string) (first, rest string) {
	quoted := false
	for i, r := range text {
		if r == '`' {
			quoted = !quoted
		} else if !quoted && (strings.HasPrefix(text[i:], ". ") || strings.HasPrefix(text[i:], "? ")) {
			return text[:i+1], text[i+1:]
		}
	}
	return text, ""
}
