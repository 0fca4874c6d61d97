package hook

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/natefinch/atomic"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/compact"
	"github.com/tracecheck/tracecheck/internal/digest"
)

// state is what one working tree's last turn came to. All clients share it,
// since Cursor runs Claude Code's hooks as well as its own.
type state struct {
	Stamp string `json:"stamp"`
	// Base is the commit from which the session's next turn is reviewed, should
	// that turn commit its work.
	Session string `json:"session"`
	Base    string `json:"base"`
	// Told lists the findings that were handed back and still stand. One that
	// is repaired and then made again is new.
	Told []told `json:"told"`
	// Silencers identifies the standing comments that the user has been told of.
	Silencers []string `json:"silencers"`
	// Stops counts the times in a row that the agent was sent back.
	Stops int `json:"stops"`
}

type told struct {
	Fingerprint string `json:"fingerprint"`
	Place       string `json:"place"`
}

func (t told) same(other told) bool { return t.Fingerprint == other.Fingerprint }

func statePath(repo *collect.Repository) string {
	return filepath.Join(repo.CommonDir, "tracecheck", "hook-"+digest.Of(repo.Root)[:16]+".json")
}

// loadState starts afresh if it must: at worst a finding is told twice.
func loadState(repo *collect.Repository) (s state) {
	if data, err := os.ReadFile(statePath(repo)); err != nil || json.Unmarshal(data, &s) != nil {
		return state{}
	}
	return s
}

func (s state) save(repo *collect.Repository) error {
	path := statePath(repo)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return atomic.WriteFile(path, bytes.NewReader(compact.MustJSON(s)))
}
