// Package viewer draws a reasoning graph as one self-contained HTML page and
// brings a person's approval back from it.
//
// The page loads nothing. It may connect to one address, a loopback listener,
// with a token that works once. When that fails it saves the approval as a
// file, which [Downloaded] and [ReadApproval] read.
package viewer

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"strings"
)

// A Page is a graph as it stood at one moment. All of its text is shown as text.
type Page struct {
	Title     string `json:"title"`
	Summary   string `json:"summary,omitempty"`
	SessionID string `json:"sessionId"`
	// Revision names the state that is shown. An approval carries it back.
	Revision string `json:"revision"`
	Focus    string `json:"focus,omitempty"` // the node to select first
	// Overview is set for a review or a verification, whose page opens on it.
	Overview *Overview `json:"overview,omitempty"`
	Nodes    []Node    `json:"nodes"` // oldest first
	Links    []Link    `json:"links"`
}

// A Node is one card of the graph, with what the side panel says about it.
type Node struct {
	ID string `json:"id"`
	// Type is the word on the card. Nodes are approved together by type, as a phase.
	Type  string `json:"type"`
	Label string `json:"label,omitempty"` // a short name, such as an id or a place
	Text  string `json:"text"`
	// Status is open, supported, verified, refuted, contested, stale or retracted
	// or, in a review, defect, cleared or dismissed.
	Status        string        `json:"status"`
	Confidence    *float64      `json:"confidence,omitempty"`
	Brief         bool          `json:"brief,omitempty"` // the card is low, and shows the label in place of the text
	Facts         []Fact        `json:"facts,omitempty"`
	Removed       string        `json:"removed,omitempty"` // code that the change took away
	Code          *Code         `json:"code,omitempty"`
	Probabilities []Probability `json:"probabilities,omitempty"`
	Outcome       string        `json:"outcome,omitempty"`
	Finding       *Finding      `json:"finding,omitempty"`
	Vote          *Vote         `json:"vote,omitempty"` // nil when there is nothing to approve
}

// A Fact is one named row of the side panel.
type Fact struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Code is an excerpt that starts at Line. Lines From to To are highlighted.
type Code struct {
	Path string `json:"path"`
	Line int    `json:"line"`
	Text string `json:"text"`
	From int    `json:"from,omitempty"`
	To   int    `json:"to,omitempty"`
	Role string `json:"role,omitempty"`
}

// A Probability is the share that a judge gave to one option.
type Probability struct {
	Name  string  `json:"name"`
	Value float64 `json:"value"`
}

// A Vote lets a person approve or reject a node.
type Vote struct {
	// Approve and Reject are the words on the buttons, if not those.
	Approve string `json:"approve,omitempty"`
	Reject  string `json:"reject,omitempty"`
	// Alone keeps the node out of choices made for a whole phase.
	Alone bool `json:"alone,omitempty"`
	// Earlier is a choice that a person has made already, for that Reason.
	Earlier string `json:"earlier,omitempty"`
	Reason  string `json:"reason,omitempty"`
}

// The choices on a node.
const (
	approved = "approved"
	rejected = "rejected"
)

// A Link runs from a node to one that builds on it.
type Link struct {
	Source string `json:"source"`
	Target string `json:"target"`
	Kind   string `json:"kind,omitempty"`
}

// A callback tells a page where to post. The zero value makes it save a file.
type callback struct {
	URL   string `json:"url,omitempty"`
	Token string `json:"token,omitempty"`
}

//go:embed assets d3/d3.min.js d3/LICENSE
var files embed.FS

// render writes the page. Its text travels only as JSON, in which encoding/json
// escapes every "<", and the policy lets no script run but ours.
func render(w io.Writer, page Page, to callback) error {
	data, err := json.Marshal(struct {
		Page
		Callback callback `json:"callback"`
	}{page, to})
	if err != nil {
		return err
	}
	script := "/*\n" + asset("d3/LICENSE") + "*/\n" + asset("d3/d3.min.js") +
		asset("assets/layout.js") + asset("assets/graph.js") + asset("assets/panel.js") +
		asset("assets/findings.js") + asset("assets/ballot.js") + asset("assets/main.js")
	sum := sha256.Sum256([]byte(script))
	policy := fmt.Sprintf("default-src 'none'; base-uri 'none'; form-action 'none'; style-src 'unsafe-inline'; script-src 'sha256-%s'",
		base64.StdEncoding.EncodeToString(sum[:]))
	if to.URL != "" {
		policy += "; connect-src " + to.URL
	}
	_, err = strings.NewReplacer(
		"{{policy}}", policy,
		"{{style}}", asset("assets/style.css")+asset("assets/graph.css"),
		"{{data}}", string(data),
		"{{script}}", script,
	).WriteString(w, asset("assets/page.html"))
	return err
}

// asset returns an embedded file with the line ends that a browser hashes,
// whichever ones the checkout had.
func asset(name string) string {
	text, err := fs.ReadFile(files, name)
	if err != nil {
		panic(err) // the names are constants
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}
