package provider

import (
	"encoding/json"
	"errors"
	"math"
	"testing"
)

const withClaim = "{\"claims\":[\"a ``` </think> }\"]}"

var replies = map[string]error{
	withClaim:                                              nil,
	"\ufeff" + withClaim + "\r\n":                          nil,
	"```json\n" + withClaim + "\n```":                      nil,
	"Here:\n```json\n" + withClaim + "\n```":               nil,
	"In `if x { f({\"a\": b}) }`, {} is odd: " + withClaim: nil,
	"<think>perhaps " + answer + "</think>" + withClaim:    nil,
	"perhaps " + answer + "\n</think>\n" + withClaim:       nil,
	withClaim + "\nAgain: " + withClaim:                    nil,

	"":                                ErrEmpty,
	"<think>so " + answer:             ErrCut,
	`{"claims":[` + answer:            ErrCut,
	answer + ` or rather {"claims":[`: ErrCut,
	answer + withClaim:                ErrMalformed,
	answer + ` {"claims":[1,]}`:       ErrMalformed,
	`{"result":` + answer + `}`:       ErrMalformed,
	`{"claims":null}`:                 ErrMalformed,
	"{}":                              ErrMalformed,
	"No bugs.":                        ErrMalformed,
}

func TestFindJSON(t *testing.T) {
	for text, want := range replies {
		got, err := findJSON(text, requiredBy(json.RawMessage(`{"required":["claims","needs"]}`)))
		if !errors.Is(err, want) || want == nil && string(got) != withClaim {
			t.Errorf("%q: %s, %v; want %v", text, got, err, want)
		}
	}
}

func TestUnescapeAt(t *testing.T) {
	if got := unescapeAt(`"\\@a \@b @c \\\\@d"`); got != `"@a @b @c \\@d"` {
		t.Error(got)
	}
}

func FuzzReplies(f *testing.F) {
	for text := range replies {
		f.Add([]byte(text))
	}
	for _, body := range []string{anthropicReply, ollamaReply, chatBody(answer, "stop", `"cost":1`), claudeOutput, codexOutput, geminiOutput, `{"error":{"code":429}}`} {
		f.Add([]byte(body))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		complaint(data)
		embeddedFailure(data)
		read := []reply{{text: string(data)}}
		for _, p := range []protocol{completions{}, messages{}, ollamaChat{}} {
			r, _ := p.read(data)
			read = append(read, r)
		}
		for _, c := range clis {
			r, _ := c.read(data)
			read = append(read, r)
		}
		for _, r := range read {
			c, err := r.completion(prompt, &Endpoint{}, listPrices["gpt-6.2-sol"])
			var object map[string]any
			if u := c.Usage; u.InputTokens <= 0 || u.OutputTokens < 0 || u.Cost < 0 || math.IsInf(u.Cost, 0) {
				t.Errorf("usage %+v", u)
			}
			if _ = json.Unmarshal(c.JSON, &object); err == nil && !json.Valid(c.JSON) || err != nil && (object != nil || !errors.Is(err, ErrInvalidReply)) {
				t.Errorf("%q, %v", c.JSON, err)
			}
		}
	})
}
