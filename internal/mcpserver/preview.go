package mcpserver

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/report"
	"github.com/tracecheck/tracecheck/internal/review"
	"github.com/tracecheck/tracecheck/packets"
)

// scopeArguments are those that preview and review have in common.
type scopeArguments struct {
	Repo, Base, Head, Commit, PolicyFrom string
	Staged                               bool
	Paths, Checks, SkipChecks            []string
	IncludeUntracked                     *bool
	Task, RepositoryContext              string
	Collection                           review.Collection
	Judge, Proposer                      string
	MaxRequests, MaxTokens               int
	Partial, NoQuality                   bool
}

func (s *Server) request(ctx context.Context, a scopeArguments) (review.Request, error) {
	repo, err := s.folder(ctx, a.Repo)
	if err == nil && repo == "" {
		err = errors.New("repo: is required, as this server is bound to no repository; give the absolute path of yours")
	}
	return review.Request{
		Scope: review.Scope{
			Repo: repo, Base: a.Base, Head: a.Head, Commit: a.Commit, Staged: a.Staged, Paths: a.Paths,
			IncludeUntracked: a.IncludeUntracked, Task: a.Task, Context: a.RepositoryContext, Collection: a.Collection,
			PolicyFrom: a.PolicyFrom, Checks: a.Checks, SkipChecks: a.SkipChecks,
		},
		Judging:     review.Judging{Judge: a.Judge, Proposer: a.Proposer},
		MaxRequests: a.MaxRequests, MaxTokens: a.MaxTokens, Partial: a.Partial, NoQuality: a.NoQuality,
	}, err
}

// blame names the argument whose value an error quotes.
func (a scopeArguments) blame(err error) error {
	for _, field := range []struct {
		name   string
		values []string
	}{
		{"base", []string{a.Base}}, {"head", []string{a.Head}}, {"commit", []string{a.Commit}}, {"policyFrom", []string{a.PolicyFrom}},
		{"paths", a.Paths}, {"checks", a.Checks}, {"skipChecks", a.SkipChecks},
	} {
		if slices.ContainsFunc(field.values, func(v string) bool { return v != "" && strings.Contains(err.Error(), strconv.Quote(v)) }) {
			return fmt.Errorf("%s: %w", field.name, err)
		}
	}
	return err
}

type previewReply struct {
	Cut         cut                `json:"cut,omitzero"`
	Snapshot    string             `json:"snapshot"`
	Base        string             `json:"base"`
	BaseRef     string             `json:"baseRef"`
	Head        string             `json:"head"`
	Judge       report.Judge       `json:"judge"`
	Proposer    *report.Proposer   `json:"proposer,omitempty"`
	Estimate    report.Estimate    `json:"estimate"`
	Limitations []string           `json:"limitations"`
	Notes       []string           `json:"notes"`
	Candidates  int                `json:"candidates"`
	Leads       []lead             `json:"leads"` // the candidates that make a claim, proven ones first
	Map         report.Map         `json:"map,omitzero"`
	Coverage    []collect.Coverage `json:"coverage"`
	Packets     []packet           `json:"packets"`
	Files       []file             `json:"files"`
}

type lead struct {
	ID         string          `json:"id"`
	Kind       packets.Kind    `json:"kind"`
	Check      string          `json:"check"`
	Path       string          `json:"path"`
	Range      collect.Range   `json:"range"`
	Hypothesis string          `json:"hypothesis"`
	Hint       bool            `json:"hint,omitempty"`
	Removed    string          `json:"removed,omitempty"`
	Related    []packets.Place `json:"related,omitempty"`
}

type packet struct {
	ID           string   `json:"id"`
	ChangedPaths []string `json:"changedPaths"`
}

type file struct {
	Path         string       `json:"path"`
	PreviousPath string       `json:"previousPath,omitempty"`
	Role         packets.Role `json:"role"`
	Characters   int          `json:"characters"`
}

func (s *Server) preview(ctx context.Context, c *call) (any, error) {
	var args scopeArguments
	if err := c.decode(&args); err != nil {
		return nil, err
	}
	req, err := s.request(ctx, args)
	if err != nil {
		return nil, err
	}
	req.Progress = c.progress(ctx)
	plan, err := s.service.Preview(ctx, req)
	if err != nil {
		return nil, args.blame(err)
	}
	s.snapshots.put(plan.Snapshot, struct{}{})

	reply := &previewReply{
		Cut:      cut{Rest: "Preview again with fewer paths, or run: tracecheck preview --json"},
		Snapshot: plan.Snapshot, Base: plan.Base, BaseRef: plan.BaseRef, Head: plan.Head, Judge: plan.Judge, Proposer: plan.Proposer, Estimate: plan.Estimate,
		Limitations: reword(plan.Limitations...), Notes: append(reword(plan.Notes...), c.notes...),
		Candidates: len(plan.Candidates), Leads: []lead{}, Map: plan.Map, Coverage: gapsFirst(plan.Coverage), Packets: []packet{}, Files: []file{},
	}
	for _, kind := range []packets.Kind{packets.Proven, packets.Lead} {
		for _, c := range plan.Candidates {
			if c.Kind == kind {
				reply.Leads = append(reply.Leads, lead{c.ID, c.Kind, c.Check, c.Path, c.Range, c.Hypothesis, c.Hint, c.Removed, c.Related})
			}
		}
	}
	for _, p := range plan.Packets {
		reply.Packets = append(reply.Packets, packet{p.ID, p.ChangedPaths})
	}
	for _, f := range plan.Sources {
		reply.Files = append(reply.Files, file{f.Path, f.PreviousPath, f.Role, utf8.RuneCountInString(f.Content) + utf8.RuneCountInString(f.Before)})
	}
	t := trim(reply, &reply.Cut)
	shorten(t, "files", &reply.Files, 0)
	shorten(t, "packets", &reply.Packets, 0)
	shortenMap(t, &reply.Map)
	shorten(t, "coverage rows", &reply.Coverage, keptRows)
	shorten(t, "notes", &reply.Notes, keptRows)
	shorten(t, "leads", &reply.Leads, 1)
	return reply, nil
}

// keptRows is how much of a list stays while more important ones are cut.
const keptRows = 20

// gapsFirst orders a copy of rows from the least reviewed to the fully reviewed.
func gapsFirst(rows []collect.Coverage) []collect.Coverage {
	order := []collect.State{collect.Failed, collect.Partial, collect.Skipped, collect.Full}
	rows = slices.Clone(rows)
	slices.SortStableFunc(rows, func(a, b collect.Coverage) int { return slices.Index(order, a.State) - slices.Index(order, b.State) })
	return rows
}
