package propose

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/evidence"
	"github.com/tracecheck/tracecheck/internal/provider"
	"github.com/tracecheck/tracecheck/internal/secrets"
	"github.com/tracecheck/tracecheck/packets"
)

const (
	// A request's definitions and callers get contextShare percent of the bytes
	// of its diff, and leastContext however small that is.
	contextShare, leastContext = 60, 6000
	// partialShare is the percentage of a budget that is too small that goes to
	// reading, so that what is proposed can still be judged.
	partialShare = 60
)

// Plan is the units of a change, and the requests for those with no stored answer.
type Plan struct {
	Input
	opts     Options
	info     provider.Info
	files    map[string]collect.File
	units    []*unit
	byPath   map[string][]*unit
	noticed  map[string][]packets.Candidate // leads and proofs, by path
	requests []*request
	funded   int // how many leading requests the budget pays for
}

// request is one prompt, and what came of it.
type request struct {
	units  []*unit
	paths  []string // of every file shown
	prompt provider.Prompt

	completion provider.Completion
	reply      reply
	err        error
	again      *request // the second reading, if there was one
}

func tokensOf(requests []*request) (tokens int) {
	for _, r := range requests {
		tokens += r.prompt.Tokens()
	}
	return tokens
}

// NewPlan lays out what to ask that model. It reads the store and sends nothing.
func NewPlan(info provider.Info, in Input, opts Options) *Plan {
	p := &Plan{
		Input: in, opts: opts, info: info,
		files: map[string]collect.File{}, byPath: map[string][]*unit{}, noticed: map[string][]packets.Candidate{},
	}
	for _, f := range in.Change.Files {
		p.files[f.Path] = f
	}
	for _, c := range in.Claims {
		if path := c.Candidate.Path; c.Candidate.Kind == packets.Screen {
			p.units = append(p.units, p.newUnit(c))
		} else {
			p.noticed[path] = append(p.noticed[path], c.Candidate)
		}
	}
	for _, f := range in.Deleted {
		p.units = append(p.units, p.deletedUnit(f))
	}
	slices.SortStableFunc(p.units, func(a, b *unit) int {
		return cmp.Or(strings.Compare(a.screen.Path, b.screen.Path), a.screen.Scope.Start-b.screen.Scope.Start)
	})
	var fresh []*unit
	for _, u := range p.units {
		if p.byPath[u.screen.Path] = append(p.byPath[u.screen.Path], u); !p.recall(u) {
			fresh = append(fresh, u)
		}
	}
	for _, units := range p.split(fresh) {
		p.requests = append(p.requests, p.newRequest(units, nil))
	}
	p.fund()
	return p
}

// room is the bytes that a request has for code.
func (p *Plan) room() int {
	fixed := len(instructions()) + len(replySchema()) + len(p.preamble(nil))
	return max(p.info.TokenBudget*provider.BytesPerToken*9/10-fixed, 0)
}

// split puts all units in one request if they fit, and otherwise fills requests
// packet by packet, likeliest first.
func (p *Plan) split(units []*unit) (groups [][]*unit) {
	var order []string
	byPacket, rank := map[string][]*unit{}, map[string]float64{}
	for _, u := range units {
		if byPacket[u.packet] == nil {
			order = append(order, u.packet)
		}
		byPacket[u.packet], rank[u.packet] = append(byPacket[u.packet], u), max(rank[u.packet], u.screen.Rank)
	}
	slices.SortStableFunc(order, func(a, b string) int { return cmp.Compare(rank[b], rank[a]) })
	size := func(units ...*unit) (bytes int) {
		var empty evidence.Sheet
		for _, u := range units {
			for _, e := range u.diff {
				bytes += empty.Cost(e)
			}
		}
		return bytes
	}
	limit, used := p.room()*100/(100+contextShare), 0
	for _, packet := range order {
		for i, u := range byPacket[packet] {
			if groups == nil || used+size(u) > limit || i == 0 && used+size(byPacket[packet]...) > limit {
				groups, used = append(groups, nil), 0
			}
			groups[len(groups)-1], used = append(groups[len(groups)-1], u), used+size(u)
		}
	}
	return groups
}

func (p *Plan) fund() {
	tokens := 0
	for _, r := range p.requests {
		if tokens += r.prompt.Tokens(); !p.opts.Budget.Allows(p.funded+1, tokens) {
			break
		}
		p.funded++
	}
	switch {
	case p.funded == len(p.requests):
	case p.opts.Partial:
		p.funded = min(p.funded, max(p.funded*partialShare/100, 1))
	default:
		p.funded = 0
	}
}

// newRequest lays out the units' diffs, then the code that was asked for, then
// their context, one excerpt a unit at a time for as long as there is room.
func (p *Plan) newRequest(units []*unit, asked []packets.Evidence) *request {
	var sheet evidence.Sheet
	used := 0
	offer := func(e packets.Evidence, limit int) {
		if cost := sheet.Cost(e); used+cost <= limit {
			sheet.Add(e)
			used += cost
		}
	}
	for _, u := range units {
		for _, e := range u.diff {
			used += sheet.Cost(e)
			sheet.Add(e)
		}
	}
	changed, room := slices.Clone(sheet.Paths()), p.room()
	for _, e := range asked {
		offer(e, room)
	}
	limit := min(room, used+max(used*contextShare/100, leastContext))
	for _, path := range changed {
		for _, e := range p.asides(path) {
			offer(e, limit)
		}
	}
	for turn, more := 0, true; more; turn++ {
		more = false
		for _, u := range units {
			if turn < len(u.context) {
				offer(u.context[turn], limit)
				more = true
			}
		}
	}
	user := p.preamble(changed) + p.code(&sheet, changed) + p.hints(units)
	if asked != nil {
		user += lastReading
	}
	return &request{
		units: units, paths: sheet.Paths(),
		prompt: provider.Prompt{System: instructions(), User: secrets.Screen(user), Name: "claims", Schema: replySchema()},
	}
}

// followUp returns a second request for the units that name what the model said
// it lacks, or nil if none of that can be found.
func (p *Plan) followUp(ctx context.Context, r *request) *request {
	var units []*unit
	var asked, shown []packets.Evidence
	for _, u := range r.units {
		shown = append(shown, u.diff...)
	}
	for _, name := range r.reply.Needs {
		last := name[strings.LastIndexAny(name, ".:")+1:]
		last, _, _ = strings.Cut(last, "(")
		naming := slices.DeleteFunc(slices.Clone(r.units), func(u *unit) bool {
			return u.deleted || !slices.ContainsFunc(u.diff, func(e packets.Evidence) bool { return strings.Contains(e.Content, last) })
		})
		if len(naming) == 0 {
			continue
		}
		u := naming[0]
		found := p.Finder.Named(ctx, u.screen.Path, u.screen.Range, []string{name}, slices.Concat(shown, asked))
		if len(found) > 0 {
			units, asked = append(units, naming...), append(asked, found...)
		}
	}
	if asked == nil {
		return nil
	}
	return p.newRequest(slices.DeleteFunc(slices.Clone(r.units), func(u *unit) bool { return !slices.Contains(units, u) }), asked)
}

// pathOf returns the shown file that a model means, whatever prefix or slashes
// it wrote, or "".
func (r *request) pathOf(written string) string {
	written = "/" + strings.ReplaceAll(strings.TrimSpace(written), `\`, "/")
	paths := r.paths
	if r.again != nil {
		paths = slices.Compact(slices.Sorted(slices.Values(slices.Concat(paths, r.again.paths))))
	}
	if slices.Contains(paths, written[1:]) {
		return written[1:]
	}
	matches := slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		return !strings.HasSuffix(written, "/"+path) && !strings.HasSuffix("/"+path, written)
	})
	if len(matches) != 1 {
		return ""
	}
	return matches[0]
}
