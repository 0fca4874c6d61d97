package verify

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/judge"
	"github.com/tracecheck/tracecheck/packets"
)

// stage selects the questions that a claim is asked.
type stage int

const (
	verifying stage = iota // is this claim true?
	screening              // is this code suspect?
	locating               // at which line?
	naming                 // what is wrong with that line?
)

// asker holds what all the requests of one run have in common.
type asker struct {
	Options
	info  judge.Info
	gates judge.Gates
	shelf shelf
	// together says that the judge reads all of a request's questions at once, as
	// a chat model does. It then needs each claim spelt out only once.
	together bool
	room     int // tokens that a request has for evidence and questions
	// background digests the judge and the state that every request has.
	background string
}

func newAsker(info judge.Info, opts Options) *asker {
	const usualBudget = 30000
	a := &asker{Options: opts, info: info, gates: judge.GatesFor(info), shelf: shelf{showIDs: !opts.Review}, together: info.Method == "stated"}
	fixed, _ := judge.Estimate(a.request(nil))
	a.room = cmp.Or(info.TokenBudget, usualBudget) - fixed
	a.background = hash(info.Endpoint, info.Model, info.Method, a.legend(), opts.Task, opts.Context)
	return a
}

// inquiry is one claim at one stage: the unit that is batched and cached.
type inquiry struct {
	Claim
	stage     stage
	together  bool
	review    bool
	excerpts  []*excerpt // of the Evidence that is sent
	spots     []spot     // when locating
	questions []judge.Question
	asking    int // tokens of the questions
}

func (a *asker) inquire(claim Claim, at stage) *inquiry {
	q := &inquiry{Claim: claim, stage: at, together: a.together, review: a.Review}
	for _, e := range q.sent() {
		q.excerpts = append(q.excerpts, a.shelf.get(e))
	}
	if at == locating {
		q.spots = q.findSpots()
	}
	q.questions = q.wording(asInFile)
	const syntax = 25 // tokens of a question's id, keys and punctuation
	q.asking = weigh(strings.Join(append(texts(q.questions), q.Unseen...), `","`)) + syntax*len(q.questions)
	return q
}

// sent is the evidence that the judge reads.
func (c Claim) sent() []packets.Evidence {
	return slices.DeleteFunc(slices.Clone(c.Evidence), func(e packets.Evidence) bool { return e.Tier == packets.Aside })
}

// fit is inquire, leaving out evidence until the claim fits in a request. One
// that cannot fit is still asked: only the judge knows its real limit.
func (a *asker) fit(claim Claim, at stage) *inquiry {
	q := a.inquire(claim, at)
	for q.tokens() > a.room {
		smaller := a.shed(q, q.tokens()-a.room)
		if smaller == nil {
			break
		}
		q = smaller
	}
	return q
}

// shed leaves out at least that many tokens if it can: supporting evidence, from
// the end. It returns nil if nothing may be left out.
func (a *asker) shed(q *inquiry, tokens int) *inquiry {
	if !a.Review && !a.Trim {
		return nil
	}
	home, drop := q.home(), map[int]bool{}
	for i, e := range slices.Backward(q.Evidence) {
		if x := a.shelf.get(e); tokens > 0 && i > 0 && e.Tier != packets.Aside && !slices.Contains(home, x) {
			drop[i], tokens = true, tokens-x.tokens
		}
	}
	if len(drop) == 0 {
		return nil
	}
	claim := q.Claim
	claim.Evidence = nil
	for i, e := range q.Evidence {
		if !drop[i] {
			claim.Evidence = append(claim.Evidence, e)
		}
	}
	const note = "Some related code was left out for length."
	if !slices.Contains(claim.Unseen, note) {
		claim.Unseen = append(slices.Clip(claim.Unseen), note)
	}
	return a.inquire(claim, q.stage)
}

func (q *inquiry) tokens() int {
	n := q.asking
	for _, x := range q.excerpts {
		n += x.tokens
	}
	return n
}

func (q *inquiry) scope() collect.Range { return cmp.Or(q.Candidate.Scope, q.Candidate.Range) }

// home lists the excerpts of the code that the claim is about, in file order.
func (q *inquiry) home() (home []*excerpt) {
	for _, x := range q.excerpts {
		if x.current(q.Candidate.Path) && x.Range().Overlaps(q.scope()) {
			home = append(home, x)
		}
	}
	slices.SortStableFunc(home, func(a, b *excerpt) int { return a.StartLine - b.StartLine })
	return home
}

// hasPast reports whether a diff is shown, and the claim's code is not all new.
func (q *inquiry) hasPast() bool {
	edited := slices.ContainsFunc(q.excerpts, func(x *excerpt) bool { return len(x.Changed)+len(x.Removed) > 0 })
	return q.review && edited && slices.ContainsFunc(q.home(), func(x *excerpt) bool {
		for i, line := range x.lines {
			if !x.changed[i] && !blank(line) {
				return true
			}
		}
		return len(x.Removed) > 0
	})
}

// state is what the judge reads, in this order.
type state struct {
	Legend            string   `json:"legend"`
	Task              string   `json:"task,omitempty"`
	RepositoryContext string   `json:"repositoryContext,omitempty"`
	Evidence          []shown  `json:"evidence"`
	NotShown          []string `json:"notShown,omitempty"`
}

func (a *asker) legend() string {
	if a.together {
		return legend + untrusted + disproving
	}
	return legend
}

// request asks the inquiries together. Its questions are theirs, in order.
func (a *asker) request(inquiries []*inquiry) judge.Request {
	s := state{Legend: a.legend(), Task: a.Task, RepositoryContext: a.Context, Evidence: []shown{}}
	var questions judge.Questions
	var excerpts []*excerpt
	included, ids := map[*excerpt]bool{}, map[string]bool{}
	for n, q := range inquiries {
		for _, x := range q.excerpts {
			if !included[x] {
				included[x], excerpts = true, append(excerpts, x)
			}
		}
		for _, text := range q.Unseen {
			if !slices.Contains(s.NotShown, text) {
				s.NotShown = append(s.NotShown, text)
			}
		}
		id := q.Candidate.ID
		if ids[id] {
			id += "_" + strconv.Itoa(n)
		}
		ids[id] = true
		for _, question := range q.questions {
			// Tracecheck 0.4.0 gives this question no prefix in a verification.
			if a.Review || question.ID != askMissing {
				question.ID = id + "_" + question.ID
			}
			questions = append(questions, question)
		}
	}
	for i, x := range excerpts {
		// Jev weighs an excerpt by its role, so only a chat model is spared a repeat.
		if !a.together || !a.Review || !x.repeatedIn(excerpts[:i], excerpts[i+1:]) {
			s.Evidence = append(s.Evidence, x.shown)
		}
	}
	return judge.Request{State: s, Questions: questions}
}

func texts(questions []judge.Question) (all []string) {
	for _, q := range questions {
		all = append(all, q.ID, q.Instructions)
		for _, o := range q.Options {
			all = append(all, o.Label, o.Description)
		}
	}
	return all
}

var emptyRequest = sync.OnceValue(func() int {
	tokens, _ := judge.Estimate(judge.Request{State: 0})
	return tokens
})

// weigh returns the tokens that v adds to a request, rounded up.
func weigh(v any) int {
	tokens, _ := judge.Estimate(judge.Request{State: v})
	return tokens - emptyRequest() + 2
}
