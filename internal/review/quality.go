package review

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/tracecheck/tracecheck/assess"
	"github.com/tracecheck/tracecheck/internal/clip"
	"github.com/tracecheck/tracecheck/internal/digest"
	"github.com/tracecheck/tracecheck/internal/report"
	"github.com/tracecheck/tracecheck/internal/tasks"
	"github.com/tracecheck/tracecheck/judge"
	"github.com/tracecheck/tracecheck/packets"
)

// assessable lists the packets whose quality is to be judged: those that show
// some changed code.
func (p *Prepared) assessable() []packets.Packet {
	if p.request.NoQuality {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(p.Plan.Packets), func(packet packets.Packet) bool { return len(packet.CandidateIDs) == 0 })
}

func (p *Prepared) qualityInput(packet packets.Packet) assess.Input {
	in := assess.Input{Task: p.request.Task, RepositoryContext: p.request.Context, Scope: report.QualityScope(p.Plan.Base)}
	if p.packetCount > 1 {
		in.Scope = digest.Of([]any{p.Plan.Base, packet.ChangedPaths})
	}
	add := func(path, role, content string) {
		if content != "" {
			in.Files = append(in.Files, assess.File{Path: path + " (" + role + ")", Content: content})
		}
	}
	for _, source := range packet.Sources {
		if source.Role == packets.Changed {
			add(source.Path, "after the change", source.Content)
			add(source.Path, "before the change", source.Before)
		} else {
			add(source.Path, string(source.Role)+", for context", source.Content)
		}
	}
	return in
}

// assessQuality spends what is left of the budget on the 19 dimensions, and
// returns the first failure.
func (p *Prepared) assessQuality(ctx context.Context, j judge.Judge, r *report.Report, cache judge.Cache, budget *judge.Budget) (failure error) {
	if j != nil {
		failure = p.assessPackets(ctx, j, r, cache, budget)
	}
	if p.packetCount == 1 && len(r.PacketQualities) == 1 {
		r.Quality, r.PacketQualities = &r.PacketQualities[0].Evaluation, nil
	}
	if p.request.Previous != nil {
		r.CompareQuality(*p.request.Previous)
	}
	return failure
}

func (p *Prepared) assessPackets(ctx context.Context, by judge.Judge, r *report.Report, cache judge.Cache, budget *judge.Budget) (failure error) {
	type job struct {
		packet     packets.Packet
		evaluation assess.Evaluation
		err        error
	}
	var jobs []*job
	var unfunded []string
	var group tasks.Group
	group.SetLimit(max(1, by.Info().Concurrency))
	for _, packet := range p.assessable() {
		in, opts := p.qualityInput(packet), assess.Options{Cache: cache}
		requests, tokens, _ := assess.Estimate(by.Info(), in, opts)
		if !budget.Allows(requests, tokens) {
			unfunded = append(unfunded, packet.ChangedPaths...)
			continue
		}
		if budget.Spend(requests, tokens); requests > 0 {
			p.request.tell(Progress{Message: "assessing the quality of " + clip.List(packet.ChangedPaths)})
		}
		j := &job{packet: packet}
		jobs = append(jobs, j)
		group.Go(func() error {
			j.evaluation, j.err = assess.Run(ctx, by, in, opts)
			if requests > 0 && j.err == nil {
				p.request.tell(Progress{Message: "assessed the quality of " + clip.List(packet.ChangedPaths)})
			}
			return j.err
		})
	}
	_ = group.Wait() // each job keeps its own error
	for _, j := range jobs {
		if j.err != nil {
			failure = cmp.Or(failure, j.err)
			r.FailedRequests++
			r.Limitations = append(r.Limitations, fmt.Sprintf("Review incomplete for packet %.7s: quality was not assessed: %v.", j.packet.ID, j.err))
			continue
		}
		r.Usage.Add(j.evaluation.Usage)
		r.Models = append(r.Models, j.evaluation.Model)
		r.PacketQualities = append(r.PacketQualities,
			report.PacketQuality{PacketID: j.packet.ID, ChangedPaths: j.packet.ChangedPaths, Evaluation: j.evaluation})
	}
	if len(unfunded) > 0 {
		r.Notes = append(r.Notes, "The request budget left no room to assess the quality of "+clip.List(unfunded)+".")
	}
	return failure
}
