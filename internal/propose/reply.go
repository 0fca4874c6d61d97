package propose

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/tracecheck/tracecheck/internal/clip"
	"github.com/tracecheck/tracecheck/internal/mechanism"
	"github.com/tracecheck/tracecheck/internal/provider"
	"github.com/tracecheck/tracecheck/internal/secrets"
)

// Bounds on what is taken from one reply.
const (
	maxClaims      = 100
	maxNeeds       = 6
	maxClauseBytes = 400
	maxCodeBytes   = 4000
)

// replySchema keeps to what every provider enforces: each property required, no
// others, and no bounds. The instructions list the mechanisms.
var replySchema = sync.OnceValue(func() json.RawMessage {
	const text, texts = `{"type":"string"}`, `{"type":"array","items":{"type":"string"}}`
	return json.RawMessage(`{"type":"object","properties":{"claims":{"type":"array","items":{"type":"object","properties":{` +
		`"path":` + text + `,"line":{"type":"integer"},"quote":` + text + `,"trigger":` + text + `,"result":` + text + `,"mechanism":` + text +
		`,"probability":{"type":"number"},"needs":` + texts + `,"fix":` + text + `},` +
		`"required":["path","line","quote","trigger","result","mechanism","probability","needs","fix"],"additionalProperties":false}},` +
		`"needs":` + texts + `},"required":["claims","needs"],"additionalProperties":false}`)
})

type reply struct {
	Claims []claim  `json:"claims"`
	Needs  []string `json:"needs"`
}

// claim is one defect in the model's words.
type claim struct {
	Path        string   `json:"path"`
	Line        int      `json:"line"`
	Quote       string   `json:"quote"`
	Trigger     string   `json:"trigger"`
	Result      string   `json:"result"`
	Mechanism   string   `json:"mechanism"`
	Probability float64  `json:"probability"`
	Needs       []string `json:"needs"`
	Fix         string   `json:"fix"`
}

// readReply returns a reply's claims, bounded and with secrets redacted. A reply
// of any other shape is an error, never an empty list.
func readReply(data []byte) (reply, error) {
	const advice = "try again, or choose a stronger model"
	var r reply
	if err := json.Unmarshal(data, &r); err != nil || r.Claims == nil {
		return reply{}, fmt.Errorf("%w: it has no list of claims in the form asked for; %s", provider.ErrMalformed, advice)
	}
	if len(r.Claims) > maxClaims {
		return reply{}, fmt.Errorf("%w: it has %d claims, and the limit is %d; %s", provider.ErrMalformed, len(r.Claims), maxClaims, advice)
	}
	clean := func(text string, limit int) string { return clip.Text(secrets.Screen(text).String(), limit) }
	clause := func(text string) string { return clean(strings.Join(strings.Fields(text), " "), maxClauseBytes) }
	names := func(list []string) (kept []string) {
		for _, name := range list {
			if name = strings.Trim(clause(name), "` "); name != "" && len(kept) < maxNeeds {
				kept = append(kept, name)
			}
		}
		return kept
	}
	r.Needs = names(r.Needs)
	for i := range r.Claims {
		c := &r.Claims[i]
		c.Trigger, c.Result, c.Needs = clause(c.Trigger), clause(c.Result), names(c.Needs)
		if c.Path == "" || strings.TrimSpace(c.Quote) == "" || c.Result == "" {
			return reply{}, fmt.Errorf("%w: claim %d lacks its path, quote or result; %s", provider.ErrMalformed, i+1, advice)
		}
		if c.Quote, c.Fix = clip.Text(c.Quote, maxCodeBytes), secrets.Screen(c.Fix).String(); len(c.Fix) > maxCodeBytes {
			c.Fix = ""
		}
		labels := mechanism.Labels()
		if c.Mechanism = strings.ToLower(strings.TrimSpace(c.Mechanism)); !slices.Contains(labels, c.Mechanism) {
			c.Mechanism = labels[len(labels)-1]
		}
		c.Probability = min(max(c.Probability, 0), 1)
	}
	return r, nil
}

// sentence joins the trigger and the result.
func (c claim) sentence() string {
	trigger, result := strings.TrimRight(c.Trigger, ".,;: "), strings.TrimLeft(c.Result, ",;: ")
	text := result
	if trigger != "" {
		opener, _, _ := strings.Cut(strings.ToLower(trigger), " ")
		joint := ": "
		if slices.Contains(strings.Fields("when whenever if with on for after once while given in"), opener) {
			joint = ", "
		}
		// "The" starts a sentence, but "URL" and "Reader.Close" are names.
		if word, _, _ := strings.Cut(result, " "); slices.Contains(strings.Fields("The A An It This That Each Every No All"), word) {
			result = strings.ToLower(word) + result[len(word):]
		}
		text = trigger + joint + result
	}
	if first, size := utf8.DecodeRuneInString(text); trigger != "" {
		text = string(unicode.ToUpper(first)) + text[size:]
	}
	return cmp.Or(strings.TrimRight(text, ".,;: "), "This goes wrong") + "."
}
