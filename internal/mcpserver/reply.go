package mcpserver

import (
	"encoding/json"
	"fmt"
	"math"

	"github.com/tracecheck/tracecheck/internal/clip"
	"github.com/tracecheck/tracecheck/internal/compact"
)

const (
	// maxReplyBytes bounds a reply's JSON, at about 10,000 tokens.
	maxReplyBytes = 40_000
	maxErrorBytes = 4000
	// noteBytes is kept free for the words that say what was cut.
	noteBytes = 800
)

// cut says what a reply leaves out to stay within its limit.
type cut struct {
	Omitted []string `json:"omitted"`
	Rest    string   `json:"rest"` // how to get it
}

// IsZero leaves a cut out of a reply that is whole.
func (c cut) IsZero() bool { return len(c.Omitted) == 0 }

// trimmer takes parts out of a reply for as long as it is too large. Callers
// offer them least important first.
type trimmer struct {
	reply any // a pointer, through which every change shows
	cut   *cut
	over  int // bytes
}

func trim(reply any, c *cut) *trimmer {
	t := &trimmer{reply: reply, cut: c}
	t.measure()
	return t
}

func (t *trimmer) measure() { t.over = len(compact.MustJSON(t.reply)) + noteBytes - maxReplyBytes }

// drop runs remove, and records what it removed, if anything.
func (t *trimmer) drop(what string, remove func()) {
	if before := t.over; before > 0 {
		remove()
		if t.measure(); t.over < before {
			t.cut.Omitted = append(t.cut.Omitted, what)
		}
	}
}

// shorten takes items off the end of a list, but keeps the first few. It
// returns how many it took.
func shorten[T any](t *trimmer, what string, list *[]T, keep int) int {
	n := len(*list)
	for over := t.over; over > 0 && n > keep; n-- {
		over -= len(compact.MustJSON((*list)[n-1])) + len(",")
	}
	taken := len(*list) - n
	if taken > 0 {
		t.drop(fmt.Sprintf("%d %s", taken, what), func() { *list = (*list)[:n:n] })
	}
	return taken
}

// encodeReply holds any reply to the limit. One that its tool could not trim
// enough has its texts clipped, and then its lists.
func encodeReply(reply any) ([]byte, error) {
	data := compact.MustJSON(reply)
	if len(data) <= maxReplyBytes {
		return data, nil
	}
	var value map[string]any
	var trimmed struct{ Cut cut }
	for _, into := range []any{&value, &trimmed} {
		if err := json.Unmarshal(data, into); err != nil {
			return nil, err
		}
	}
	if trimmed.Cut.IsZero() {
		trimmed.Cut.Rest = "Ask about less at a time, or use the command line, which has no such limit."
	}
	const all = math.MaxInt
	for _, limit := range []struct{ text, list int }{{30_000, all}, {8000, all}, {1000, all}, {200, all}, {200, 20}, {200, 5}, {100, 1}} {
		what := fmt.Sprintf("the ends of texts over %d bytes", limit.text)
		if limit.list != all {
			what += fmt.Sprintf(" and of lists over %d items", limit.list)
		}
		squeeze(value, limit.text, limit.list)
		value["cut"] = cut{Omitted: append(trimmed.Cut.Omitted, what), Rest: trimmed.Cut.Rest}
		if data = compact.MustJSON(value); len(data) <= maxReplyBytes {
			return data, nil
		}
	}
	return nil, fmt.Errorf("the reply is over the limit of %d bytes; ask about less", maxReplyBytes)
}

func squeeze(value any, text, list int) any {
	switch v := value.(type) {
	case string:
		return clip.Text(v, text)
	case []any:
		v = v[:min(len(v), list)]
		for i := range v {
			v[i] = squeeze(v[i], text, list)
		}
		return v
	case map[string]any:
		for key := range v {
			v[key] = squeeze(v[key], text, list)
		}
	}
	return value
}
