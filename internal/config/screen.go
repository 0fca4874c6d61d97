package config

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/tracecheck/tracecheck/internal/schema"
	"github.com/tracecheck/tracecheck/internal/secrets"
)

// maxDepth is far past the deepest setting; the schema refuses what lies below.
const maxDepth = 16

var credentialWords = [...]string{
	"key", "apikey", "token", "secret", "password", "passwd", "passphrase",
	"credential", "credentials", "bearer", "auth", "authorization",
}

// screen finds credentials and repeated keys at any depth, and names no value.
// It leaves broken JSON to the schema.
func screen(data []byte) []schema.Problem {
	s := screener{json: json.NewDecoder(bytes.NewReader(data))}
	s.value("", 0)
	return s.problems
}

type screener struct {
	json     *json.Decoder
	problems []schema.Problem
	stopped  bool
}

func (s *screener) report(field, message string) {
	s.problems = append(s.problems, schema.Problem{Field: field, Message: message})
}

func (s *screener) next() json.Token {
	token, err := s.json.Token()
	s.stopped = s.stopped || err != nil
	return token
}

func (s *screener) value(field string, depth int) {
	if s.stopped = s.stopped || depth > maxDepth; s.stopped {
		return
	}
	switch token := s.next().(type) {
	case string:
		if holdsSecret(token) {
			s.report(field, "holds what looks like a secret; remove it, and replace the secret if it was ever committed")
		}
	case json.Delim:
		seen := map[string]bool{}
		for i := 0; !s.stopped && s.json.More(); i++ {
			if token == '[' {
				s.value(fmt.Sprintf("%s[%d]", field, i), depth+1)
			} else {
				s.value(s.key(field, seen), depth+1)
			}
		}
		s.next()
	}
}

// key reads an object's next key and returns the field that it names.
func (s *screener) key(parent string, seen map[string]bool) string {
	key, _ := s.next().(string)
	shown := secrets.Screen(key)
	field := strings.TrimPrefix(parent+"."+shown.String(), ".")
	switch {
	case shown.Redacted() || namesCredential(key):
		s.report(field, "credentials do not belong in this file; set JEV_API_KEY in the environment")
	case seen[key]:
		s.report(field, "is set twice; keep one")
	}
	seen[key] = true
	return field
}

// holdsSecret refuses no file on a guess. Such a value is redacted where it is used.
func holdsSecret(text string) bool {
	_, found := secrets.Find("", text)
	return slices.ContainsFunc(found, func(f secrets.Found) bool { return f.Rule != secrets.Guess })
}

// namesCredential splits a key at punctuation and where a capital follows a
// small letter.
func namesCredential(key string) bool {
	var spaced strings.Builder
	var last rune
	for _, r := range key {
		if unicode.IsUpper(r) && unicode.IsLower(last) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		last = r
	}
	words := strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) })
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(credentialWords[:], word) })
}
