package review

import (
	"context"
	"errors"
	"fmt"

	"github.com/tracecheck/tracecheck/internal/logbook"
	"github.com/tracecheck/tracecheck/internal/viewer"
	"github.com/tracecheck/tracecheck/reasoning"
)

// Page draws a logged trace or session, or the trace that holds a decision. An
// empty id means the latest.
func (s *Service) Page(ctx context.Context, dir, id string) (viewer.Page, error) {
	if id == "" {
		entries, err := s.Traces(ctx, dir)
		if err != nil {
			return viewer.Page{}, err
		}
		if len(entries) == 0 {
			return viewer.Page{}, errors.New("the log has no trace to view; run tracecheck review first")
		}
		id = entries[0].ID
	}
	return lookUpAt(ctx, s, dir, func(book *logbook.Book) (viewer.Page, error) {
		story, err := book.Story(ctx, id)
		if err != nil {
			return viewer.Page{}, err
		}
		if story.Pruned {
			return viewer.Page{}, fmt.Errorf("the trace of decision %s was pruned; tracecheck trace show still has its outcomes", story.Decision)
		}
		session := reasoning.NewSession(book.Store(), story.ID)
		if _, err := session.Refresh(ctx); err != nil {
			return viewer.Page{}, err
		}
		var elsewhere []viewer.Outcome
		for _, o := range story.Outcomes {
			if o.Trace != story.ID {
				elsewhere = append(elsewhere, viewer.Outcome{
					ID: o.ID, Trace: o.Trace, EvidenceDigest: o.EvidenceDigest, Status: string(o.Status),
					Outcome: string(o.Result), Source: string(o.Source), Reason: o.Reason, RecordedAt: o.Time,
				})
			}
		}
		page := viewer.Draw(session, story.ID, elsewhere...)
		for _, n := range page.Nodes {
			if n.Finding != nil && n.Finding.ID == story.Decision {
				page.Focus = n.ID
			}
		}
		return page, nil
	})
}

// Approved is what came of an approval.
type Approved struct {
	// Outcomes are those that it made of a review's decisions.
	Outcomes []logbook.Outcome
	// Overruled are those that a person recorded after it was saved, and that stand.
	Overruled []logbook.Outcome
}

// Approve stores what a person decided on a page. source is how it arrived.
func (s *Service) Approve(ctx context.Context, dir string, a viewer.Approval, source string) (Approved, error) {
	return lookUpAt(ctx, s, dir, func(book *logbook.Book) (done Approved, err error) {
		session := reasoning.NewSession(book.Store(), a.SessionID)
		if _, err := session.Refresh(ctx); err != nil {
			return done, err
		} else if session.Seq() == 0 {
			return done, fmt.Errorf("trace %q %w", a.SessionID, logbook.ErrNotFound)
		}
		records, err := viewer.Accept(ctx, session, a, source, func(ctx context.Context, r viewer.Ruling) error {
			outcome, recorded, err := Rule(ctx, book, a.SessionID, r)
			if recorded {
				done.Outcomes = append(done.Outcomes, outcome)
			} else if err == nil {
				done.Overruled = append(done.Overruled, outcome)
			}
			return err
		})
		if err == nil && len(records) > 0 {
			_, err = session.Append(ctx, records...)
		}
		return done, err
	})
}

// Rule records a ruling from a trace's page as a person's outcome, unless it is
// from a file and they have given another since. It returns the one that stands.
func Rule(ctx context.Context, book *logbook.Book, trace string, r viewer.Ruling) (_ logbook.Outcome, recorded bool, _ error) {
	finding, err := book.Find(ctx, logbook.Lookup{ID: r.Decision, Trace: trace})
	if err != nil {
		return logbook.Outcome{}, false, err
	}
	result := logbook.False
	if r.Real {
		result = logbook.Real
	}
	return book.ResolveAsOf(viewer.MadeAt(ctx), finding, result, r.Reason)
}
