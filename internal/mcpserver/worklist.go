package mcpserver

import (
	"context"
	"errors"
	"fmt"

	"github.com/tracecheck/tracecheck/internal/changemap"
	"github.com/tracecheck/tracecheck/internal/clip"
	"github.com/tracecheck/tracecheck/internal/compact"
	"github.com/tracecheck/tracecheck/internal/report"
	"github.com/tracecheck/tracecheck/internal/review"
)

const (
	// A page ends before the task that would take it past pageBytes.
	pageBytes, pageTasks = 14_000, 25
	// maxDiffBytes leaves the report room beside the longest task.
	maxDiffBytes = 12_000
)

// worklist is one page of the changed code, for an agent that is the only model present.
type worklist struct {
	Do         string           `json:"do,omitempty"`
	Total      int              `json:"total"`
	Items      []changemap.Task `json:"items"`
	NextOffset int              `json:"nextOffset,omitempty"`
	Next       string           `json:"next,omitempty"`
}

// worklistReply is a page after the first, which does not repeat the report.
type worklistReply struct {
	Worklist *worklist `json:"worklist"`
}

// pageOf returns nil if a model reviews the change, the user asked for proofs
// alone, or there is nothing to read.
func pageOf(prepared *review.Prepared, offset int) *worklist {
	if prepared.Plan.Judge.Name != report.NoJudge {
		return nil
	}
	page := new(worklist)
	if page.Items, page.Total = prepared.Worklist().Page(offset, pageTasks); len(page.Items) == 0 {
		return nil
	}
	size := 0
	for i := range page.Items {
		task := &page.Items[i]
		if len(task.Diff) > maxDiffBytes {
			task.Diff, task.Shown = clip.Text(task.Diff, maxDiffBytes)+"\n[cut: read the rest in the file]", nil
		}
		if size += len(compact.MustJSON(task)); size > pageBytes && i > 0 {
			page.Items = page.Items[:i]
			break
		}
	}
	if offset == 0 {
		page.Do = "No model is set, so you are the reviewer. For each item, look for an input that now gives a wrong result, " +
			"and check it against the callers. In a diff, + marks an added line and - a removed one."
	}
	if end := offset + len(page.Items); end < page.Total {
		page.NextOffset = end
		page.Next = fmt.Sprintf("Before you edit, repeat this call with offset %d and snapshot %s.", end, prepared.Plan.Snapshot)
	}
	return page
}

// laterPage judges and logs nothing.
func (s *Server) laterPage(ctx context.Context, c *call, req review.Request, args reviewArguments) (any, error) {
	prepared, err := s.service.Prepare(ctx, req)
	if err != nil {
		return nil, args.blame(err)
	}
	defer prepared.Close()
	if args.Snapshot != "" && args.Snapshot != prepared.Plan.Snapshot {
		return nil, errors.New("snapshot: the code or the arguments have changed, and so has the worklist; start again with no offset or snapshot")
	}
	page := pageOf(prepared, args.Offset)
	if page == nil {
		return nil, errors.New("offset: is past the end of the worklist, or this review has none; leave offset out")
	}
	s.rememberPage(c, page)
	return worklistReply{page}, nil
}

func (s *Server) rememberPage(c *call, page *worklist) {
	shown := lineSet{}
	for _, task := range page.Items {
		for _, e := range task.Shown {
			shown.add(e)
		}
	}
	s.remember(c, shown)
}
