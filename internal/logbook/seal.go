package logbook

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"strings"

	"github.com/tracecheck/tracecheck/judge"
)

// SealedCache is [Book.Cache] for a log that the change under review may have
// written to, such as one from a CI cache. It reads only the answers that it
// stored under the same secret. With no secret it uses one that is kept in the
// user's state directory, away from any repository.
func (b *Book) SealedCache(info judge.Info, secret string) Answers {
	if secret == "" {
		secret = b.ownSecret()
	}
	return cache{b, info.Model, seal(secret)}
}

// ownSecret returns a fresh secret where none can be kept, so that no earlier
// answer is read.
func (b *Book) ownSecret() string {
	fresh := rand.Text()
	dir, err := stateDir(b.opts.Getenv)
	if err != nil {
		return fresh
	}
	path := filepath.Join(dir, "tracecheck", "seal-v1")
	if kept, err := os.ReadFile(path); err == nil && len(kept) >= len(fresh) {
		return string(kept)
	}
	if !b.opts.NoLog && os.MkdirAll(filepath.Dir(path), 0o700) == nil {
		_ = os.WriteFile(path, []byte(fresh), 0o600) // failing only costs the next run its cache
	}
	return fresh
}

// seal is the secret that stored answers are signed with. The empty seal stores
// them as they are.
type seal string

// row keeps sealed answers apart from plain ones, so that neither evicts the other.
func (s seal) row(key string) string {
	if s == "" {
		return key
	}
	return s.sign("row", key)
}

func (s seal) close(key, reply string) string {
	if s == "" {
		return reply
	}
	return s.sign("reply", key, reply) + " " + reply
}

// open returns the reply, and whether it was stored for key under this seal.
func (s seal) open(key, stored string) (reply string, genuine bool) {
	if s == "" {
		return stored, true
	}
	_, reply, _ = strings.Cut(stored, " ")
	return reply, hmac.Equal([]byte(stored), []byte(s.close(key, reply)))
}

func (s seal) sign(parts ...string) string {
	mac := hmac.New(sha256.New, []byte(s))
	mac.Write([]byte("tracecheck-seal-1\x00" + strings.Join(parts, "\x00")))
	return hex.EncodeToString(mac.Sum(nil))
}
