// Package secrets removes credentials from text before it is sent, shown or
// stored.
//
// A secret is known in one of four ways:
//
//   - by its shape: a private key, a provider's token, the password in a URL;
//   - by the name that it is bound to, in whatever syntax;
//   - by being random, in a statement that has to do with credentials or in the
//     manner of a generated password;
//   - by standing in a file that exists to hold credentials.
//
// Only a shape is ever certain. The rules of betterleaks supply most shapes; since
// they are slow to load and to run, they see only the text around random words.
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

// Guess is the rule of a value that only may be a secret.
const Guess = "possible-secret"

// maxPasses bounds the rescans that make screening idempotent: a replacement can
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

// redact returns text with a [Marker] for each secret, and where those were.
func redact(path, text string) (redacted string, found []Found) {
	form := layoutOf(path, text)
	how := reading{settings: form >= settings, throughout: path != "" && namedForSecrets(path, form)}
	for range maxPasses {
		spans := findOnce(text, how)
		if len(spans) == 0 {
			break
		}
		text, found = replace(text, spans, found)
	}
	if form >= namedPairs {
		text, found = replace(text, fileValues(text, form), found)
	}
	slices.SortStableFunc(found, func(a, b Found) int { return cmp.Compare(a.Line, b.Line) })
	return text, found
}

// searches remembers the long texts that hold no secret, by a hash with a random
// seed, because each stage of a review screens the same whole files, often at once.
var searches = sync.OnceValues(func() (*lru.Cache[uint64, *search], maphash.Seed) {
	cache, _ := lru.New[uint64, *search](1 << 16)
	return cache, maphash.MakeSeed()
})

type search struct {
	sync.Mutex
	clean bool
}

// reading is what a file's name says about its text.
type reading struct {
	settings   bool // a value needs no quotes
	throughout bool // all of it has to do with credentials
}

func findOnce(text string, how reading) []span {
	if len(text) < 1<<10 {
		return find(text, how)
	}
	cache, seed := searches()
	s := &search{}
	if earlier, ok, _ := cache.PeekOrAdd(maphash.String(seed, text)^maphash.Comparable(seed, how), s); ok {
		s = earlier
	}
	s.Lock()
	defer s.Unlock()
	if s.clean {
		return nil
	}
	spans := find(text, how)
	s.clean = len(spans) == 0
	return spans
}

// find prefers what is known exactly to a guess that overlaps it. A later pass
// weighs what is left of the guess.
func find(text string, how reading) []span {
	tokens, suspects, cues := scanWords(text)
	if spans := slices.Concat(privateKeys(text), tokens); len(spans) > 0 {
		return spans
	}
	if how == (reading{}) && digestOrTime(text) {
		return nil
	}
	zones, data := kubernetesSecrets(text)
	if how.throughout {
		zones = []span{{end: len(text)}}
	}
	known := slices.Concat(libraryRules(text, suspects), urlPasswords(text), apartValues(text), boundValues(text, cues, how.settings), data)
	slices.SortStableFunc(known, byStart)
	if how == (reading{}) && skip(text, 0, func(c byte) bool { return isToken(c) || c == '/' }) == len(text) {
		return known // a path or a name alone is no statement
	}
	spans, i := known, 0
	guesses := append(nearValues(text, cues, zones, how.settings), generatedValues(text, suspects, how.settings)...)
	slices.SortStableFunc(guesses, byStart)
	for _, guess := range guesses {
		for i < len(known) && known[i].end <= guess.start {
			i++
		}
		if i == len(known) || known[i].start >= guess.end {
			spans = append(spans, guess)
		}
	}
	return spans
}

// digestOrTime reports whether text is an id or a time such as every report holds.
// Passing those over spares loading the library.
func digestOrTime(text string) bool {
	return len(text) <= 80 && skip(text, 0, func(c byte) bool { return isHex(c) || oneOf(c, "trvTZ:.-/") }) == len(text)
}

func byStart(a, b span) int { return cmp.Compare(a.start, b.start) }

// replace merges overlapping spans and reports each merged one once.
func replace(text string, spans []span, found []Found) (string, []Found) {
	slices.SortStableFunc(spans, byStart)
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
