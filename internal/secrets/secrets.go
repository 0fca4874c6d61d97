// Package secrets removes credentials from text before it is sent, shown or
// stored.
//
// Two detectors run. A hand-written one knows private keys, the commonest
// provider tokens, assignments and URL passwords. The rules of betterleaks
// cover the rest; since they are slow to load and to run, they see only the
// text around a word that does not read like an identifier, or around a
// mention of a password.
package secrets

import (
	"cmp"
	"hash/maphash"
	"slices"
	"strings"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"
)

// Marker stands where a secret was.
const Marker = "[REDACTED]"

// maxPasses bounds the rescans that make Redact idempotent: a replacement can
// bring a value within reach of a rule's keyword.
const maxPasses = 4

// Found locates a secret. It never holds the value.
type Found struct {
	Line    int // 1-based
	Rule    string
	Certain bool // a provider's token or a private key, and no placeholder
}

// span is the bytes [start, end) of a text. One with no rule continues the
// secret before it.
type span struct {
	start, end int
	rule       string
	certain    bool
}

// Redact replaces each secret in text with [Marker], keeping every line in its
// place. It takes linear time and is safe for concurrent use. Redact a whole
// file before cutting excerpts from it, since the body of a private key is
// known by its opening line.
func Redact(text string) (redacted string, found []Found) { return redact("", text) }

func redact(path, text string) (redacted string, found []Found) {
	for range maxPasses {
		spans := findOnce(text)
		if len(spans) == 0 {
			break
		}
		text, found = replace(text, spans, found)
	}
	if form := layoutOf(path); form != ordinary {
		text, found = replace(text, fileValues(text, form), found)
	}
	slices.SortStableFunc(found, func(a, b Found) int { return cmp.Compare(a.Line, b.Line) })
	return text, found
}

// Hide is [Redact] for a caller that does not report what was found.
func Hide(text string) string {
	text, _ = Redact(text)
	return text
}

// cleanTexts remembers the long texts that hold no secret, by a hash with a
// random seed, because each stage of a review screens the same whole files.
var cleanTexts = sync.OnceValues(func() (*lru.Cache[uint64, struct{}], maphash.Seed) {
	cache, _ := lru.New[uint64, struct{}](1 << 16)
	return cache, maphash.MakeSeed()
})

func findOnce(text string) []span {
	if len(text) < 1<<10 {
		return find(text)
	}
	clean, seed := cleanTexts()
	key := maphash.String(seed, text)
	if clean.Contains(key) {
		return nil
	}
	spans := find(text)
	if len(spans) == 0 {
		clean.Add(key, struct{}{})
	}
	return spans
}

func find(text string) []span {
	tokens, suspects := scanWords(text)
	if spans := slices.Concat(privateKeys(text), tokens); len(spans) > 0 {
		return spans
	}
	return slices.Concat(libraryRules(text, suspects), assignments(text), urlPasswords(text))
}

// replace merges overlapping spans and reports each merged one once.
func replace(text string, spans []span, found []Found) (string, []Found) {
	slices.SortStableFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var out strings.Builder
	out.Grow(len(text))
	done, line := 0, 1
	for i := 0; i < len(spans); {
		merged := spans[i]
		for i++; i < len(spans) && spans[i].start < merged.end; i++ {
			merged.end = max(merged.end, spans[i].end)
			if spans[i].certain && !merged.certain {
				merged.rule, merged.certain = spans[i].rule, true
			}
		}
		line += strings.Count(text[done:merged.start], "\n")
		if merged.rule != "" {
			found = append(found, Found{Line: line, Rule: merged.rule, Certain: merged.certain})
		}
		breaks := strings.Count(text[merged.start:merged.end], "\n")
		out.WriteString(text[done:merged.start])
		out.WriteString(Marker)
		out.WriteString(strings.Repeat("\n", breaks))
		done, line = merged.end, line+breaks
	}
	out.WriteString(text[done:])
	return out.String(), found
}
