package backtest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/natefinch/atomic"

	"github.com/tracecheck/tracecheck/internal/digest"
	"github.com/tracecheck/tracecheck/internal/secrets"
)

// keepFor is how long a result is reused. A model's name may come to mean another model.
const keepFor = 7 * 24 * time.Hour

// store keeps each case's result in a file of its own, beside the log.
type store struct {
	dir   string
	setup string // a digest of all else that a result depends on
	warn  func(error)
}

// openStore also deletes the results that have expired.
func openStore(commonDir string, warn func(string), setup ...any) store {
	var once sync.Once
	s := store{dir: filepath.Join(commonDir, "tracecheck", "backtest"), setup: digest.Of(setup), warn: func(err error) {
		once.Do(func() { warn("results cannot be kept, so an interrupted run would start again: " + err.Error()) })
	}}
	entries, _ := os.ReadDir(s.dir) // there may be none yet
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > keepFor {
			_ = os.Remove(filepath.Join(s.dir, entry.Name()))
		}
	}
	return s
}

func (s store) path(c Case) string {
	return filepath.Join(s.dir, digest.Of([]any{s.setup, c.key(), c.Defect})[:32]+".json")
}

// load returns nil for a result that is absent or damaged.
func (s store) load(c Case) (r *Review) {
	data, err := os.ReadFile(s.path(c))
	if err != nil || json.Unmarshal(data, &r) != nil {
		return nil
	}
	return r
}

func (s store) save(c Case) {
	data, err := json.Marshal(secrets.Scrub(c.Review))
	if err = cmp.Or(err, os.MkdirAll(s.dir, 0o700)); err == nil {
		err = atomic.WriteFile(s.path(c), bytes.NewReader(data))
	}
	if err != nil {
		s.warn(err)
	}
}
