package forge

import (
	"context"
	"fmt"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/report"
)

// dryRun reads from a forge, and shows what it would write.
type dryRun struct {
	client
	show func(action, body string)
}

func (d dryRun) review(_ context.Context, _ string, drafts []draft) ([]draft, error) {
	for _, one := range drafts {
		d.show("comment on "+one.at.String(), one.body)
	}
	return nil, nil
}

func (d dryRun) say(_ context.Context, body string) error {
	d.show("add the summary", body)
	return nil
}

func (d dryRun) edit(_ context.Context, c comment, body string) error {
	d.show(fmt.Sprintf("edit comment %d", c.id), body)
	return nil
}

func (d dryRun) resolve(_ context.Context, c comment, resolved bool) (bool, error) {
	verb := "resolve"
	if !resolved {
		verb = "reopen"
	}
	d.show(fmt.Sprintf("%s the thread of comment %d", verb, c.id), "")
	return true, nil
}

// Preview shows what a first [Post] of r would write, with no forge to ask. It
// takes the diff to show every line that a finding needs.
func Preview(ctx context.Context, forge Name, r *report.Report, o Options) error {
	files := diff{}
	assume := func(path string, lines collect.Range, removed bool) {
		f := files[path]
		for n := lines.Start; n <= max(lines.Start, min(lines.End, lines.Start+maxAssumed)); n++ {
			if removed {
				f.lines = append(f.lines, line{old: n})
			} else {
				f.lines = append(f.lines, line{new: n})
			}
		}
		files[path] = file{path: path, lines: f.lines}
	}
	for _, d := range r.Findings() {
		switch {
		case d.Cause != nil:
			assume(d.Cause.Path, collect.Range{Start: d.Cause.Line}, d.Cause.Deleted)
		case d.Fix != nil:
			assume(d.Path, d.Fix.Range, false)
		default:
			assume(d.Path, collect.Range{Start: d.Range.Start}, false)
		}
	}
	var unasked client = &gitHub{}
	if forge == GitLab {
		unasked = &gitLab{}
	}
	p := &poster{client: dryRun{unasked, o.DryRun}, report: r, tell: o.Tell}
	return p.write(ctx, conversation{}, files)
}

// maxAssumed bounds a range from a damaged report.
const maxAssumed = 200
