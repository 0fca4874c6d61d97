package forge

import (
	"net/url"
	"strings"

	"github.com/tracecheck/tracecheck/packets"
)

// state is what a comment last said of its finding.
type state string

const (
	open      state = ""
	gone      state = "gone"
	dismissed state = "dismissed"
)

// marker is the hidden first line of each of our comments. Pull requests outlive
// releases, so its format is only ever added to.
type marker struct {
	key   string // the finding's fingerprint, or summaryKey
	kind  packets.Kind
	paths []string // the files that must be reviewed again before it is called gone
	state state
	// resolved says that we closed the thread, and so may reopen it.
	resolved bool
}

const (
	summaryKey               = "summary"
	markerStart, markerClose = "<!-- tracecheck ", " -->"
)

// body is a whole comment. A state other than open has a banner of one line.
func (m marker) body(banner, text string) string {
	fields := url.Values{"path": m.paths}
	for name, value := range map[string]string{"kind": string(m.kind), "state": string(m.state)} {
		if value != "" {
			fields.Set(name, value)
		}
	}
	if m.resolved {
		fields.Set("resolved", "true")
	}
	line := strings.TrimSpace(strings.ReplaceAll(url.QueryEscape(m.key), "%3A", ":") + " " + fields.Encode())
	if m.state != open {
		text = banner + "\n\n" + text
	}
	// Two hyphens may not stand inside an HTML comment.
	return markerStart + strings.ReplaceAll(line, "--", "%2D%2D") + markerClose + "\n\n" + strings.TrimSpace(text)
}

// readMarker undoes [marker.body]. Only the first line counts, which quoted code
// never reaches.
func readMarker(body string) (m marker, text string, ok bool) {
	line, text, _ := strings.Cut(normal(body), "\n\n")
	line, starts := strings.CutPrefix(line, markerStart)
	line, closes := strings.CutSuffix(line, markerClose)
	key, query, _ := strings.Cut(line, " ")
	key, badKey := url.QueryUnescape(key)
	fields, badQuery := url.ParseQuery(query)
	if !starts || !closes || badKey != nil || badQuery != nil {
		return m, "", false
	}
	m = marker{key, packets.Kind(fields.Get("kind")), fields["path"], state(fields.Get("state")), fields.Has("resolved")}
	if m.state != open {
		_, text, _ = strings.Cut(text, "\n\n")
	}
	return m, text, true
}

// normal undoes what a forge or a browser's editor does to a body.
func normal(body string) string { return strings.TrimSpace(strings.ReplaceAll(body, "\r\n", "\n")) }
