package viewer

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The statuses that a page can send.
const (
	Approved      = "APPROVED"
	NeedsRevision = "NEEDS_REVISION"
)

const maxApprovalBytes = 2 << 20

// An Approval is what a person decided on a page.
type Approval struct {
	SessionID string `json:"sessionId"`
	Revision  string `json:"revision,omitempty"`
	Status    string `json:"status"`
	Timestamp string `json:"timestamp,omitempty"`
	Title     string `json:"title,omitempty"`
	// Phases holds approved, rejected or pending for each type of node.
	Phases        map[string]string `json:"phases"`
	Rejections    []Rejection       `json:"rejections"`
	ApprovedNodes []string          `json:"approvedNodes"`
	Feedback      string            `json:"feedback,omitempty"`
	// Kept lists the nodes whose choice was made before the page was drawn.
	Kept []string `json:"kept,omitempty"`

	saved time.Time // when its file was written
}

// A Rejection is one rejected node and the reason.
type Rejection struct {
	NodeID   string `json:"nodeId"`
	Feedback string `json:"feedback"`
}

func decodeApproval(r io.Reader) (Approval, error) {
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), maxApprovalBytes+1))
	if err != nil {
		return Approval{}, err
	}
	if len(data) > maxApprovalBytes {
		return Approval{}, fmt.Errorf("approval is larger than %d MiB", maxApprovalBytes>>20)
	}
	a := Approval{Phases: map[string]string{}, Rejections: []Rejection{}, ApprovedNodes: []string{}}
	if err := json.Unmarshal(data, &a); err != nil {
		return Approval{}, fmt.Errorf("not an approval saved from a page: %w", err)
	}
	switch {
	case a.Status != Approved && a.Status != NeedsRevision:
		return Approval{}, fmt.Errorf("status: must be %s or %s", Approved, NeedsRevision)
	case a.SessionID == "":
		return Approval{}, errors.New("sessionId: is required")
	case a.Status == Approved && len(a.Rejections) > 0:
		return Approval{}, fmt.Errorf("status: must be %s when there are rejections", NeedsRevision)
	}
	return a, nil
}

// ReadApproval reads a file that a page saved.
func ReadApproval(path string) (Approval, error) {
	f, err := os.Open(path)
	if err != nil {
		return Approval{}, err
	}
	defer f.Close()
	a, err := decodeApproval(f)
	if info, failure := f.Stat(); failure == nil {
		a.saved = info.ModTime()
	}
	return a, err
}

// Downloaded returns the saved approval in dir with the highest name, among
// those no older than since that accept takes. It returns nil when there is
// none, and passes over files that are not approvals.
func Downloaded(dir string, since time.Time, accept func(a Approval, saved time.Time) bool) (*Approval, error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, entry := range slices.Backward(entries) {
		name := entry.Name()
		if !strings.HasPrefix(name, "aot-approval-") || !strings.HasSuffix(name, ".json") {
			continue
		}
		info, err := entry.Info()
		if err != nil || !info.Mode().IsRegular() || info.ModTime().Before(since) {
			continue
		}
		if a, err := ReadApproval(filepath.Join(dir, name)); err == nil && accept(a, info.ModTime()) {
			return &a, nil
		}
	}
	return nil, nil
}
