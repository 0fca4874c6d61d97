package atoms

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/tracecheck/tracecheck/internal/viewer"
)

// fileWindow is how far back check_approval looks for saved files by default.
const fileWindow = 10 * time.Minute

// An approvalResult is an approval of the session as it stands or, with the
// status PENDING, any that was given before the session changed.
type approvalResult struct {
	*viewer.Receipt
	Status string          `json:"status"`
	Stale  *viewer.Receipt `json:"stale,omitempty"`
}

// draw writes the session's page, and opens it for the local user.
func (c *client) draw(s *session) *Page {
	if c.remote && c.opts.OutputDir == "" {
		return &Page{Error: "over HTTP, pages are drawn only if the server was started with --output-dir"}
	}
	path, err := c.viewer.Write(viewer.Draw(s.Session, s.id), func(a viewer.Approval) error {
		c.mu.Lock()
		defer c.mu.Unlock()
		return c.accept(context.Background(), s, a, viewer.ByPost)
	})
	if err != nil {
		return &Page{Error: err.Error()}
	}
	return &Page{Path: path, AtomCount: len(s.order), Opened: !c.remote && viewer.Open(path)}
}

// accept stores a person's approval, and on a review their outcomes.
func (c *client) accept(ctx context.Context, s *session, a viewer.Approval, source string) error {
	if err := s.refresh(ctx); err != nil {
		return err
	}
	records, err := viewer.Accept(ctx, s.Session, a, source, func(ctx context.Context, r viewer.Ruling) error {
		if c.opts.Resolve == nil {
			return nil
		}
		return c.opts.Resolve(ctx, s.id, r.Decision, r.Real, r.Reason)
	})
	if err != nil || len(records) == 0 {
		return err
	}
	return s.append(ctx, records...)
}

func checkApproval(ctx context.Context, c *client, s *session, cmd Command) (result, error) {
	if c.remote && cmd.DownloadsDir != "" {
		return result{}, errors.New("downloadsDir: cannot be chosen over HTTP; the server takes --downloads-dir")
	}
	stored := viewer.Latest(&s.Graph)
	current := stored != nil && stored.Revision == viewer.Revision(s.Session)
	if !current || stored.Source == viewer.ByFile {
		saved, err := c.saved(s, cmd)
		switch {
		case err != nil:
			return result{}, err
		case saved == nil, current && saved.Timestamp == stored.Timestamp:
		case saved.Revision == "" || cmd.DownloadsDir != "":
			// Nothing shows that a person made it on our page, so it is only reported.
			stored, current = viewer.NewReceipt(*saved, viewer.ByFile), true
		default:
			if err := c.accept(ctx, s, *saved, viewer.ByFile); err != nil {
				return result{}, err
			}
			stored, current = viewer.Latest(&s.Graph), true
		}
	}
	if !current {
		return result{Source: viewer.ByFile, Approval: &approvalResult{Status: "PENDING", Stale: stored}}, nil
	}
	return result{Source: stored.Source, Approval: &approvalResult{Receipt: stored, Status: stored.Status}}, nil
}

// saved returns the downloaded approval of the session as it stands, if there
// is one. A file that names no revision must be newer than the last change.
func (c *client) saved(s *session, cmd Command) (*viewer.Approval, error) {
	dir := cmp.Or(cmd.DownloadsDir, c.opts.DownloadsDir)
	if home, err := os.UserHomeDir(); dir == "" && !c.remote && err == nil {
		dir = filepath.Join(home, "Downloads")
	}
	if dir == "" {
		return nil, nil
	}
	since := time.Now().Add(-fileWindow)
	if cmd.SessionStartTime != nil {
		since = time.UnixMilli(int64(*cmd.SessionStartTime))
	}
	approval, err := viewer.Downloaded(dir, since, func(a viewer.Approval, at time.Time) bool {
		switch {
		case a.SessionID != s.id:
			return false
		case a.Revision != "":
			return a.Revision == viewer.Revision(s.Session)
		}
		vertices := s.Vertices()
		return !c.remote && len(vertices) > 0 && at.UnixMilli() >= vertices[len(vertices)-1].Time
	})
	if err != nil && cmd.DownloadsDir == "" && c.opts.DownloadsDir == "" {
		return nil, nil // the system may keep ~/Downloads from us, and nobody asked for it
	}
	if err != nil {
		return nil, fmt.Errorf("downloadsDir: %w", err)
	}
	return approval, nil
}
