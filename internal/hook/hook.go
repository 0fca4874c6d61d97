// Package hook answers an agent's end-of-turn event: it reviews the working
// tree, and hands back each finding once.
package hook

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/render"
	"github.com/tracecheck/tracecheck/internal/review"
	"github.com/tracecheck/tracecheck/packets"
)

// maxStops is how often in a row an agent is sent back. Each repair can raise a
// new finding, and not every client has a limit of its own.
const maxStops = 3

// Result is what there is to say. The zero Result lets the turn end in silence.
type Result struct {
	ToAgent string // sends the agent back to work
	ToUser  []string
	// ToRelay is the part of ToUser that the agent must pass on, in a client that
	// cannot show it.
	ToRelay []string
}

// Run reviews the repositories that an event concerns. req.Repo, if set,
// replaces them. A folder in no repository has nothing to review.
func Run(ctx context.Context, service *review.Service, event Event, req review.Request) (result Result) {
	if event.Status != "" && event.Status != "completed" {
		return result
	}
	folders := event.folders()
	if req.Repo != "" {
		folders = []string{req.Repo}
	}
	var fresh []finding
	seen := map[string]bool{}
	for _, dir := range folders {
		repo, err := collect.Open(ctx, dir)
		if err == nil && !seen[repo.Root] {
			seen[repo.Root], req.Repo = true, repo.Root
			var found []packets.Candidate
			found, err = result.look(ctx, service, repo, event, req)
			for _, c := range found {
				// Paths start from the root, which only a lone folder at the root makes plain.
				f := finding{Candidate: c}
				if len(folders) > 1 || !sameFolder(dir, repo.Root) {
					f.root = repo.Root
				}
				fresh = append(fresh, f)
			}
		}
		if err != nil && !errors.Is(err, collect.ErrNotRepository) {
			result.ToUser = append(result.ToUser, "this turn was not reviewed: "+err.Error())
		}
	}
	result.ToAgent = message(fresh)
	return result
}

// look returns the findings in one repository that the agent has yet to hear of.
func (r *Result) look(ctx context.Context, service *review.Service, repo *collect.Repository, event Event, req review.Request) ([]packets.Candidate, error) {
	was := loadState(repo)
	committed := req.Base == "" && was.Base != "" && was.Session == event.session() && repo.CommittedSince(ctx, was.Base)
	if committed {
		req.Base = was.Base
	}
	turn, err := service.Turn(ctx, repo, req, was.Stamp)
	if err != nil {
		return nil, err
	}
	if turn.Unchanged {
		if was.Session != event.session() {
			was.Session, was.Base = event.session(), turn.Head
			_ = was.save(repo) // a turn that has findings reports this
		}
		r.remind(event, was.Told)
		return nil, nil
	}
	if len(turn.Gaps) > 0 {
		r.ToUser = append(r.ToUser, "the review by a model is incomplete: "+strings.Join(turn.Gaps, " "))
	}

	now := state{Stamp: turn.Stamp, Session: event.session(), Base: turn.Head}
	if committed && len(turn.Findings) > 0 {
		now.Base = was.Base // so that the repair is checked
	}
	if event.continued() {
		now.Stops = was.Stops
	}
	var fresh []packets.Candidate
	var open []told
	for _, c := range turn.Findings {
		t := told{c.Fingerprint, place(c.Path, c.Range.Start)}
		switch open = append(open, t); {
		case slices.ContainsFunc(was.Told, t.same):
		case now.Stops >= maxStops:
			now.Stamp = "" // so that the next turn hands it back
			continue
		default:
			fresh = append(fresh, c)
		}
		now.Told = append(now.Told, t)
	}
	for _, t := range was.Told {
		// A review that failed does not show that a finding is gone.
		if turn.Stamp == "" && !slices.ContainsFunc(now.Told, t.same) {
			now.Told = append(now.Told, t)
		}
	}
	now.Silencers = r.disclose(event, turn.Silencers, was.Silencers)
	if len(fresh) > 0 {
		now.Stops++
	}
	if err := now.save(repo); err != nil {
		r.ToUser = append(r.ToUser, "findings will be repeated, since they cannot be remembered: "+err.Error())
		if event.continued() {
			fresh = nil
		}
	}
	if len(fresh) == 0 {
		r.remind(event, open)
	}
	return fresh, nil
}

// remind tells the user what an agent that was sent back has left standing.
func (r *Result) remind(event Event, open []told) {
	const shown = 5
	if !event.continued() || len(open) == 0 {
		return
	}
	var places []string
	for _, t := range open[:min(len(open), shown)] {
		places = append(places, t.Place)
	}
	r.ToUser = append(r.ToUser, render.Count(len(open), "finding")+" still open, at "+strings.Join(places, ", ")+". Run tracecheck review for the details.")
}

func sameFolder(a, b string) bool {
	one, errOne := os.Stat(a)
	other, errOther := os.Stat(b)
	return cmp.Or(errOne, errOther) == nil && os.SameFile(one, other)
}
