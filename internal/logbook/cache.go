package logbook

import (
	"database/sql"
	"encoding/json"
	"errors"
	"regexp"
	"sync"
	"time"

	"github.com/tracecheck/tracecheck/internal/compact"
	"github.com/tracecheck/tracecheck/internal/secrets"
	"github.com/tracecheck/tracecheck/judge"
	"github.com/tracecheck/tracecheck/reasoning"
)

// aliasLife is how long an answer lasts when the model's name can come to mean
// another model.
const aliasLife = 24 * time.Hour

// pinned matches a name that ends in a Jev release or a date. Any other may move.
var pinned = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(jev-\d+\.\d+(\.\d+)?|-20\d\d-?\d\d-?\d\d)$`)
})

// Answers holds what one model has answered: a judge's replies, and any other
// value as JSON.
type Answers interface {
	judge.Cache
	Load(key string, into any) bool
	Save(key string, value any)
}

// Cache returns the stored answers of the model that info describes.
func (b *Book) Cache(info judge.Info) Answers { return cache{book: b, model: info.Model} }

type cache struct {
	book  *Book
	model string
	seal  seal
}

func (c cache) Get(key string) (reply judge.Reply, found bool) {
	found = c.Load(key, &reply)
	return reply, found
}

func (c cache) Put(key string, reply judge.Reply) { c.Save(key, reply) }

func (c cache) Load(key string, into any) (found bool) {
	if c.book.opts.NoCache {
		return false
	}
	c.book.warn(c.book.read(func(s *reasoning.SQLite) error {
		var stored string
		err := s.DB().QueryRow(`SELECT reply FROM answers WHERE key = ? AND (expires IS NULL OR expires > ?)`,
			c.seal.row(key), c.book.now().UnixMilli()).Scan(&stored)
		if errors.Is(err, sql.ErrNoRows) {
			return nil
		}
		data, genuine := c.seal.open(key, stored)
		found = err == nil && genuine && json.Unmarshal([]byte(data), into) == nil
		return err
	}))
	return found
}

// Save stores at once, so that an interrupted review keeps what it paid for.
func (c cache) Save(key string, value any) {
	now := c.book.now()
	expires := sql.NullInt64{Int64: now.Add(aliasLife).UnixMilli(), Valid: !pinned().MatchString(c.model)}
	c.book.keep(func(_ *reasoning.SQLite, tx *sql.Tx) error {
		_, err := tx.Exec(`INSERT OR REPLACE INTO answers VALUES (?, ?, ?, ?)`,
			c.seal.row(key), c.seal.close(key, secrets.JSON(compact.MustJSON(value)).String()), now.UnixMilli(), expires)
		return err
	})
}
