package verify

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/tracecheck/tracecheck/judge"
	"github.com/tracecheck/tracecheck/packets"
)

const (
	maxQuestions    = 64 // in one request; the most that every server takes
	maxGatherRounds = 2
	// firstRoundShare is the percentage of the budget that the first round aims
	// to stay within, leaving the rest for follow-ups.
	firstRoundShare = 60
)

// task is a lead or screen on its way through the rounds.
type task struct {
	index  int // in the claims
	first  *inquiry
	cached *judge.Reply // the first round's answers, if they were stored
	// account orders tasks for funding, and may is the most that this one can
	// draw after the prepaid requests.
	account, may int
}

// batch is the tasks of one request, with the one that is funded first in front.
type batch []*task

func (b batch) inquiries() []*inquiry {
	all := make([]*inquiry, len(b))
	for i, t := range b {
		all[i] = t.first
	}
	return all
}

// plan is the first round.
type plan struct {
	tasks   []*task // by account
	batches []batch // likeliest first
	prepaid int     // leading batches that are sure to be sent
	spare   int     // requests that a budget allows beyond those
	over    bool    // the batches exceed the budget
}

func (a *asker) plan(claims []Claim) plan {
	var p plan
	for i, claim := range claims {
		if claim.Candidate.Kind == packets.Proven || claim.Candidate.Blocking {
			continue
		}
		t := &task{index: i}
		if claim.Candidate.Kind == packets.Screen {
			t.first = a.fit(claim, screening)
		} else {
			t.first = a.fit(claim, verifying)
		}
		if reply, ok := a.recall(t.first); ok {
			t.cached = &reply
		}
		t.may = a.followUps(t)
		p.tasks = append(p.tasks, t)
	}
	// A stated claim is likelier than any screen.
	slices.SortStableFunc(p.tasks, func(x, y *task) int {
		return cmp.Or(cmp.Compare(x.first.stage, y.first.stage), cmp.Compare(y.first.Candidate.Rank, x.first.Candidate.Rank))
	})
	p.number()
	p.batches = a.group(slices.DeleteFunc(slices.Clone(p.tasks), func(t *task) bool { return t.cached != nil }))
	p.prepaid = len(p.batches)
	if a.Budget != nil {
		a.afford(&p)
	}
	return p
}

// afford decides how much of a plan the budget pays for.
func (a *asker) afford(p *plan) {
	fixed, _ := judge.Estimate(a.request(nil))
	sums, dearest := make([]int, len(p.batches)+1), 1
	for i, b := range p.batches {
		tokens, _ := judge.Estimate(a.request(b.inquiries()))
		sums[i+1] = sums[i] + tokens
	}
	for _, t := range p.tasks {
		dearest = max(dearest, fixed+a.followUpTokens(t))
	}
	if p.over = !a.Budget.Allows(p.prepaid, sums[p.prepaid]); p.over {
		if !a.Partial {
			p.ration(0)
			return
		}
		n := 0
		for n < len(p.batches) && a.Budget.Allows(n+1, sums[n+1]) {
			n++
		}
		p.ration(min(n, max(n*firstRoundShare/100, 1)))
		for i := p.prepaid; i < len(p.batches); i++ {
			dearest = max(dearest, sums[i+1]-sums[i])
		}
	}
	p.spare = min(a.Budget.Requests-p.prepaid, (a.Budget.Tokens-sums[p.prepaid])/dearest)
}

// followUpTokens allows for a few more functions, since what a follow-up will
// add is not known yet.
func (a *asker) followUpTokens(t *task) int {
	const growth = 3000
	return min(t.first.tokens()+growth, max(a.room, t.first.tokens()))
}

func (p *plan) number() {
	for i, t := range p.tasks {
		t.account = i
	}
}

// ration prepays only the first batches. The others get what the follow-ups of
// those leave over.
func (p *plan) ration(prepaid int) {
	p.prepaid = prepaid
	late := map[*task]int{}
	for _, b := range p.batches[prepaid:] {
		for _, t := range b {
			late[t] = 1
		}
	}
	slices.SortStableFunc(p.tasks, func(x, y *task) int { return late[x] - late[y] })
	p.number()
}

// followUps is the most requests that a task can need after its first round.
func (a *asker) followUps(t *task) (n int) {
	if a.Gatherer != nil {
		n = maxGatherRounds
	}
	if t.first.stage == screening {
		if t.cached != nil && !a.suspect(*t.cached) {
			return 0
		}
		return n + 3 // to locate it, to name it and to verify it
	}
	if t.cached != nil && rawOf(*t.cached).Gate(a.gates).Status.Decided() {
		return 0
	}
	return n
}

func (a *asker) suspect(reply judge.Reply) bool {
	return reply.Answers[askSuspect].Probability() >= a.gates.Suspect
}

// group gives each function a request, since unrelated code in one state
// disturbs Jev. It widens to files, then packets, only to fit the budget. A chat
// model bears company and is slow to start, so it gets as few requests as fit.
func (a *asker) group(tasks []*task) (batches []batch) {
	if !a.Review {
		for _, t := range tasks {
			batches = append(batches, batch{t})
		}
		return batches
	}
	function := func(t *task) string {
		scope := t.first.scope()
		return t.first.Candidate.Path + "\x00" + strconv.Itoa(scope.Start) + "-" + strconv.Itoa(scope.End)
	}
	file := func(t *task) string { return t.first.Candidate.Path }
	packet := func(t *task) string { return t.first.Packet }

	tasks = slices.Concat(bucket(tasks, function)...)
	keys := []func(*task) string{function, file, packet}
	if a.together {
		keys = []func(*task) string{func(*task) string { return "" }}
		tasks = slices.Concat(bucket(tasks, file)...)
	}
	for _, key := range keys {
		batches = nil
		for _, related := range bucket(tasks, key) {
			batches = append(batches, a.pack(related)...)
		}
		if a.Budget == nil || len(batches)*100 <= a.Budget.Requests*firstRoundShare || len(batches) == 1 {
			break
		}
	}
	for _, b := range batches {
		slices.SortFunc(b, func(x, y *task) int { return x.account - y.account })
	}
	slices.SortFunc(batches, func(x, y batch) int { return x[0].account - y[0].account })
	return batches
}

// bucket groups tasks by key, keeping their order.
func bucket(tasks []*task, key func(*task) string) (buckets [][]*task) {
	at := map[string]int{}
	for _, t := range tasks {
		k := key(t)
		if _, ok := at[k]; !ok {
			at[k] = len(buckets)
			buckets = append(buckets, nil)
		}
		buckets[at[k]] = append(buckets[at[k]], t)
	}
	return buckets
}

// pack fills requests with tasks in order. Shared evidence is counted once.
func (a *asker) pack(tasks []*task) (batches []batch) {
	var tokens, questions int
	included := map[*excerpt]bool{}
	for _, t := range tasks {
		q := t.first
		tokens += q.asking
		questions += len(q.questions)
		for _, x := range q.excerpts {
			if !included[x] {
				tokens += x.tokens
			}
		}
		if len(batches) == 0 || tokens > a.room || questions > maxQuestions {
			batches = append(batches, nil)
			tokens, questions = q.tokens(), len(q.questions)
			clear(included)
		}
		for _, x := range q.excerpts {
			included[x] = true
		}
		batches[len(batches)-1] = append(batches[len(batches)-1], t)
	}
	return batches
}

// Estimate says what [Run] would spend with that judge. It reads the cache and
// sends nothing.
func Estimate(info judge.Info, claims []Claim, opts Options) Forecast {
	a := newAsker(info, opts)
	p := a.plan(claims)
	f := Forecast{Requests: len(p.batches), OverBudget: p.over}
	for _, b := range p.batches {
		tokens, size := judge.Estimate(a.request(b.inquiries()))
		f.Tokens += tokens
		f.Bytes += size
	}
	f.MaxRequests, f.MaxTokens = f.Requests, f.Tokens
	fixed, _ := judge.Estimate(a.request(nil))
	for _, t := range p.tasks {
		if t.cached != nil {
			f.Cached++
		}
		n := t.may
		if a.Budget != nil {
			n = min(n, max(p.prepaid+p.spare-f.MaxRequests, 0))
		}
		f.MaxRequests += n
		f.MaxTokens += n * (fixed + a.followUpTokens(t))
	}
	return f
}

// Requests returns exactly what the first round of [Run] would send. Later
// rounds depend on its answers.
func Requests(info judge.Info, claims []Claim, opts Options) []judge.Request {
	a := newAsker(info, opts)
	p := a.plan(claims)
	requests := make([]judge.Request, p.prepaid)
	for i := range requests {
		requests[i] = a.request(p.batches[i].inquiries())
	}
	return requests
}
