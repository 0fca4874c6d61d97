package mcpserver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/internal/clip"
	"github.com/tracecheck/tracecheck/internal/compact"
	"github.com/tracecheck/tracecheck/internal/logbook"
	"github.com/tracecheck/tracecheck/internal/review"
	"github.com/tracecheck/tracecheck/reasoning"
	"github.com/tracecheck/tracecheck/reasoning/lattice"
	"github.com/tracecheck/tracecheck/reasoning/serve"
	"github.com/tracecheck/tracecheck/verify"
)

const listedTraces = 20

// page is the part of a reply that leads to the next one.
type page struct {
	Cut        cut `json:"cut,omitzero"`
	NextOffset int `json:"nextOffset,omitempty"`
}

// turn leaves in list what fits in the reply from offset on, and at most size items.
func turn[T any](reply any, p *page, what string, list *[]T, offset, size int) {
	*list = (*list)[min(offset, len(*list)):]
	left := len(*list)
	*list = (*list)[:min(left, size)]
	shorten(trim(reply, new(cut)), what, list, 1)
	if left -= len(*list); left > 0 {
		p.NextOffset = offset + len(*list)
		p.Cut = cut{[]string{fmt.Sprintf("%d %s", left, what)}, fmt.Sprintf("Call again with offset %d.", p.NextOffset)}
	}
}

func (s *Server) trace(ctx context.Context, c *call) (any, error) {
	var args struct {
		Repo, Trace string
		Offset      int
	}
	if err := c.decode(&args); err != nil {
		return nil, err
	}
	dir, err := s.folder(ctx, args.Repo)
	if err != nil {
		return nil, err
	}
	id := strings.TrimSpace(args.Trace)
	if id == "" {
		return s.listTraces(ctx, dir, args.Offset)
	}
	if s.thinking != nil && !logbook.IsTracePrefix(id) {
		history, err := s.thinking.History(ctx, serve.Owner(c.CallToolRequest), id)
		if err == nil {
			return replyWithHistory(history, args.Offset), nil
		}
		if refusal, ok := errors.AsType[*lattice.Error](err); !ok || refusal.Code != "SESSION_NOT_FOUND" && refusal.Code != "VALIDATION_ERROR" {
			return nil, fmt.Errorf("trace: %w", err)
		}
	}
	story, err := search(ctx, s.logs, dir, func(log shelved) (*logbook.Story, error) { return log.Story(ctx, id) })
	if err != nil {
		return nil, s.notFound("trace", err)
	}
	return replyWithStory(story, args.Offset), nil
}

// notFound names the field of a failed look-up, and says where else to look.
func (s *Server) notFound(field string, err error) error {
	advice := ""
	if errors.Is(err, logbook.ErrNotFound) {
		if advice = "; tracecheck_trace with no trace shows what is"; s.root == "" {
			advice += ", and repo names another repository's log"
		}
	}
	return fmt.Errorf("%s: %w%s", field, err, advice)
}

type listReply struct {
	page
	Traces []listed `json:"traces"`
}

type listed struct {
	logbook.Entry
	Repo string `json:"repo,omitempty"` // set when there are several
}

func (s *Server) listTraces(ctx context.Context, dir string, offset int) (*listReply, error) {
	all, err := s.logs.all(ctx, dir)
	if err != nil {
		return nil, err
	}
	reply := &listReply{Traces: []listed{}}
	for _, log := range all {
		entries, err := log.List(ctx)
		if err != nil {
			return nil, err
		}
		if len(all) == 1 {
			log.dir = ""
		}
		for _, e := range entries {
			e.Title = clip.Text(e.Title, 200)
			reply.Traces = append(reply.Traces, listed{e, log.dir})
		}
	}
	slices.SortStableFunc(reply.Traces, func(a, b listed) int { return b.UpdatedAt.Compare(a.UpdatedAt) })
	turn(reply, &reply.page, "older traces", &reply.Traces, offset, listedTraces)
	return reply, nil
}

type historyReply struct {
	page
	lattice.History
}

// replyWithHistory pages back from the newest thought. Each page reads oldest first.
func replyWithHistory(h lattice.History, offset int) *historyReply {
	reply := &historyReply{History: h}
	slices.Reverse(reply.Entries)
	turn(reply, &reply.page, "older entries", &reply.Entries, offset, len(h.Entries))
	slices.Reverse(reply.Entries)
	return reply
}

type storyReply struct {
	page
	logbook.Entry
	Decision string            `json:"decision,omitempty"`
	Pruned   bool              `json:"pruned,omitempty"`
	Prove    string            `json:"prove,omitempty"`
	Outcomes []logbook.Outcome `json:"outcomes,omitempty"` // the latest, on the first page
	Nodes    []storyNode       `json:"nodes"`
}

type storyNode struct {
	logbook.StoryNode
	decision verify.Decision // zero for any other kind of node
}

// weight orders nodes: the result, the decisions that count, what an agent
// added, the other decisions, and then how they were reached.
func (n storyNode) weight() int {
	switch {
	case n.Vocabulary != reasoning.Review:
		return 2
	case n.Kind == logbook.KindStatus:
		return 0
	case n.Kind != logbook.KindDecision:
		return 4
	case standing(n.decision) < setAside:
		return 1
	}
	return 3
}

func replyWithStory(story *logbook.Story, offset int) *storyReply {
	reply := &storyReply{Entry: story.Entry, Decision: story.Decision, Pruned: story.Pruned, Nodes: []storyNode{}}
	if story.Decision != "" {
		reply.Prove = proveCommand(story.Decision)
	}
	if offset == 0 {
		reply.Outcomes = latest(story.Outcomes)
	}
	for _, n := range story.Nodes {
		node := storyNode{StoryNode: n}
		node.Edges = n.Vertex.Edges
		// A payload stays only where it says more than the text and the other nodes do.
		switch {
		case n.Vocabulary != reasoning.Review || n.Kind == logbook.KindClaim:
			node.Payload = nil
		case n.Kind == logbook.KindStatus:
			node.Edges = nil // one to every decision
		case n.Kind == logbook.KindDecision:
			decided := logbook.Payload[logbook.Decided](&n.Node)
			decided.Raw, decided.Screening, decided.Rounds, decided.Edits = nil, nil, nil, nil
			node.decision, node.Payload = decided.Decision, compact.MustJSON(decided)
		}
		reply.Nodes = append(reply.Nodes, node)
	}
	slices.SortStableFunc(reply.Nodes, func(a, b storyNode) int {
		return cmp.Or(a.weight()-b.weight(), byImportance(a.decision, b.decision))
	})
	turn(reply, &reply.page, "nodes", &reply.Nodes, offset, len(reply.Nodes))
	return reply
}

// latest keeps the newest outcomes that fit in a quarter of a reply, newest
// first. Those of the trace itself are among its nodes too.
func latest(outcomes []logbook.Outcome) []logbook.Outcome {
	slices.SortStableFunc(outcomes, func(a, b logbook.Outcome) int { return b.Time.Compare(a.Time) })
	size := 0
	for i, o := range outcomes {
		if size += len(compact.MustJSON(o)); i > 0 && size > maxReplyBytes/4 {
			return outcomes[:i]
		}
	}
	return outcomes
}

type resolveReply struct {
	*review.Resolution
	Note    string `json:"note"`
	Confirm string `json:"confirm"`
	Prove   string `json:"prove,omitempty"`
}

func (s *Server) resolve(ctx context.Context, c *call) (any, error) {
	var args struct {
		Repo, ID, Trace, Reason string
		Outcome                 logbook.Result
	}
	if err := c.decode(&args); err != nil {
		return nil, err
	}
	dir, err := s.folder(ctx, args.Repo)
	if err != nil {
		return nil, err
	}
	field := "id"
	if args.Trace != "" {
		field = "trace"
	}
	log, err := search(ctx, s.logs, dir, func(log shelved) (_ shelved, err error) {
		if args.Trace != "" {
			_, err = log.Trace(ctx, args.Trace)
		} else {
			_, err = log.Find(ctx, logbook.Lookup{ID: args.ID})
		}
		return log, err
	})
	if err != nil {
		return nil, s.notFound(field, err)
	}
	resolution, err := s.service.Resolve(ctx, review.ResolveRequest{
		FindingRef: review.FindingRef{Repo: log.dir, ID: args.ID, Trace: args.Trace},
		Result:     args.Outcome, Reason: args.Reason, Source: reasoning.ByAgent,
	})
	if err != nil {
		return nil, err
	}
	reply := &resolveReply{
		Resolution: resolution,
		Note:       "Recorded as an agent's word; no status changed. Only a person may run the confirm command.",
		// The trace keeps a person from confirming a later run, on code that the agent never saw.
		Confirm: fmt.Sprintf("tracecheck resolve %s --%s --trace %s", resolution.ID, strings.ReplaceAll(string(args.Outcome), "_", "-"), resolution.Trace),
	}
	if args.Outcome == logbook.Real {
		reply.Prove = proveCommand(resolution.ID)
	}
	return reply, nil
}
