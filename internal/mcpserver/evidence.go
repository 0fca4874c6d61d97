package mcpserver

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/internal/compact"
	"github.com/tracecheck/tracecheck/internal/report"
	"github.com/tracecheck/tracecheck/internal/review"
	"github.com/tracecheck/tracecheck/internal/secrets"
	"github.com/tracecheck/tracecheck/packets"
)

// excerpt is evidence whose text may have given way to its last line. Either
// way it is an evidence item that tracecheck_verify accepts.
type excerpt struct {
	packets.Evidence
	Content string `json:"content,omitempty"`
	EndLine int    `json:"endLine,omitempty"`
}

func excerpts(evidence []packets.Evidence) []excerpt {
	all := make([]excerpt, len(evidence))
	for i, e := range evidence {
		all[i] = excerpt{Evidence: e, Content: e.Content}
	}
	return all
}

const restOfExcerpts = "Read each excerpt that has no content from its file, startLine to endLine."

// unquote takes the text out of excerpts: the last of every list first, as each
// ends with what matters least.
func unquote(t *trimmer, lists ...[]excerpt) {
	t.drop("the content of the excerpts that have endLine", func() {
		longest := len(slices.MaxFunc(lists, func(a, b []excerpt) int { return len(a) - len(b) }))
		for i, over := longest-1, t.over; i >= 0; i-- {
			for _, list := range lists {
				if i < len(list) && over > 0 {
					e := &list[i]
					over -= len(compact.MustJSON(e))
					e.unquote()
					over += len(compact.MustJSON(e))
				}
			}
		}
	})
}

func (e *excerpt) unquote() { e.Content, e.EndLine = "", e.Range().End }

type evidenceReply struct {
	Cut cut `json:"cut,omitzero"`
	*report.Evidence
	Excerpts []excerpt `json:"evidence"`
}

type placesReply struct {
	Cut    cut              `json:"cut,omitzero"`
	Places []*evidenceReply `json:"places"`
	// Failed names each place that Places leaves out, and says why.
	Failed []string `json:"failed,omitempty"`
}

func (s *Server) evidence(ctx context.Context, c *call) (any, error) {
	var args struct {
		Repo, At         string
		Places           []string
		IncludeUntracked bool
	}
	if err := c.decode(&args); err != nil {
		return nil, err
	}
	field, places := "places", args.Places
	switch {
	case args.At == "" && places == nil:
		return nil, errors.New("at: is required, or else places")
	case args.At != "" && places != nil:
		return nil, errors.New("places: cannot be given with at; keep one")
	case places == nil:
		field, places = "at", []string{args.At}
	}
	dir, err := s.folder(ctx, args.Repo)
	if err != nil {
		return nil, err
	}
	found, err := s.service.Evidence(ctx, review.EvidenceRequest{Dir: dir, Places: places, IncludeUntracked: args.IncludeUntracked})
	if len(found) == 0 && err != nil {
		return nil, fmt.Errorf("%s: %w", field, err)
	}
	all := new(placesReply)
	if err != nil {
		all.Failed = reword(strings.Split(secrets.Scrub(err.Error()), "\n")...)
	}
	var lists [][]excerpt
	for _, f := range found {
		f.Omitted = reword(f.Omitted...)
		one := &evidenceReply{Evidence: f, Excerpts: excerpts(f.Evidence)}
		all.Places, lists = append(all.Places, one), append(lists, one.Excerpts)
	}
	reply, note := any(all), &all.Cut
	if args.Places == nil {
		reply, note = all.Places[0], &all.Places[0].Cut
	} else {
		withoutRepeats(lineSet{}, note, lists...)
	}
	note.Rest = restOfExcerpts
	unquote(trim(reply, note), lists...)
	s.rememberExcerpts(c, lists...)
	return reply, nil
}
