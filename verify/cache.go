package verify

import (
	"slices"

	"github.com/tracecheck/tracecheck/judge"
	"github.com/tracecheck/tracecheck/packets"
)

// keyVersion changes when the layout of a key or of its reply does.
const keyVersion = "verify-1"

// settled numbers a line by its excerpt and its place among the lines that are
// not blank, which stay the same when code moves.
func (q *inquiry) settled(line int) int {
	const perExcerpt = 10_000_000
	for i, x := range q.excerpts {
		if x.current(q.Candidate.Path) && x.holds(line) {
			return (i+1)*perExcerpt + x.ordinal(line)
		}
	}
	return 0
}

// key covers all that is sent for q but its batch-mates, line numbers and blank
// lines. It also returns the questions in the form whose answers are stored.
func (a *asker) key(q *inquiry) (string, []judge.Question) {
	questions := q.wording(q.settled)
	evidence := make([]string, len(q.excerpts))
	for i, x := range q.excerpts {
		evidence[i] = x.identity()
	}
	return hash(keyVersion, a.background, hash(evidence...), hash(q.Unseen...), hash(texts(questions)...)), questions
}

// recall returns the stored answers to q, by the names of its questions.
func (a *asker) recall(q *inquiry) (judge.Reply, bool) {
	if a.Cache == nil {
		return judge.Reply{}, false
	}
	key, stored := a.key(q)
	reply, ok := a.Cache.Get(key)
	if !ok {
		return judge.Reply{}, false
	}
	return translate(reply, stored, q.questions)
}

// remember stores the answers to q. Truncated ones depend on q's batch-mates.
func (a *asker) remember(q *inquiry, reply judge.Reply) {
	if a.Cache == nil || reply.Truncated {
		return
	}
	key, stored := a.key(q)
	if reply, ok := translate(reply, q.questions, stored); ok {
		a.Cache.Put(key, reply)
	}
}

// translate restates answers for questions that differ only in their ids and
// labels. It reports false if the reply does not answer them all.
func translate(reply judge.Reply, from, to []judge.Question) (judge.Reply, bool) {
	out := judge.Reply{Model: reply.Model, Truncated: reply.Truncated, Answers: make(map[string]judge.Answer, len(to))}
	for i, question := range from {
		answer, ok := reply.Answers[question.ID]
		if question.Type == judge.TypeNoul {
			ok = ok && answer.Noul != nil
		} else {
			given := answer
			answer.Choice, answer.Probabilities = "", make(map[string]float64, len(question.Options))
			for n, option := range question.Options {
				label := to[i].Options[n].Label
				answer.Probabilities[label] = given.Probabilities[option.Label]
				if option.Label == given.Choice {
					answer.Choice = label
				}
			}
			ok = ok && answer.Choice != ""
		}
		if !ok {
			return judge.Reply{}, false
		}
		out.Answers[to[i].ID] = answer
	}
	return out, true
}

// evidenceDigest leaves out the diff's marks and what was chosen by them, so that
// it is the same whichever base a teammate compares with.
func (a *asker) evidenceDigest(claim Claim) string {
	if claim.Digest != "" {
		return claim.Digest
	}
	parts := []string{oneLine(claim.Candidate.Quote)}
	for _, e := range claim.Evidence {
		if e.Tier != packets.Named {
			parts = append(parts, a.shelf.get(e).code())
		}
	}
	slices.Sort(parts)
	return "v1:" + hash(slices.Compact(parts)...)[:32]
}
