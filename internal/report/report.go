// Package report holds the documents that Tracecheck saves, and derives a
// review's status from one.
package report

import (
	"crypto/rand"
	"encoding/hex"
	"slices"
	"strings"
	"time"

	"github.com/tracecheck/tracecheck/assess"
	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/judge"
	"github.com/tracecheck/tracecheck/verify"
)

// The versions of the documents' format, of the checks, and of the questions
// and gates. Reports compare only when the checks are the same and the policies
// are both ours.
const (
	SchemaVersion = 1
	CheckVersion  = "go-1"
	PolicyVersion = "go-2"
)

// Report is the result of a review, or of one verification.
type Report struct {
	SchemaVersion int    `json:"schemaVersion"`
	ID            string `json:"id"`
	CreatedAt     string `json:"createdAt"`
	Status        Status `json:"status"`
	// Trace names the reasoning behind the report in the log.
	Trace    string `json:"trace,omitempty"`
	Snapshot string `json:"snapshot"`
	// Change identifies what was reviewed, whatever the checkout's path or shard.
	Change        string    `json:"change,omitempty"`
	Root          string    `json:"root"`
	Base          string    `json:"base"`
	BaseRef       string    `json:"baseRef,omitempty"`
	Head          string    `json:"head"`
	CheckVersion  string    `json:"checkVersion"`
	PolicyVersion string    `json:"policyVersion"`
	Judge         Judge     `json:"judge,omitzero"`
	Proposer      *Proposer `json:"proposer,omitempty"`
	Models        []string  `json:"models"`
	PacketCount   int       `json:"packetCount"`

	Decisions  []verify.Decision  `json:"decisions"`
	Coverage   []collect.Coverage `json:"coverage,omitzero"`
	Map        Map                `json:"map,omitzero"`
	Screens    Screens            `json:"screens,omitzero"`
	Suppressed []Suppression      `json:"suppressed,omitempty"`
	Unreviewed []Unreviewed       `json:"unreviewed,omitempty"`
	Shard      Shard              `json:"shard,omitzero"`
	// MissingShards lists the shards that a merge had no report of.
	MissingShards []int `json:"missingShards,omitempty"`

	// UntrackedSource counts the source files left out though nobody chose so.
	UntrackedSource int `json:"untrackedSource,omitempty"`
	FailedRequests  int `json:"failedRequests,omitempty"`
	// Stale says that evidence changed while the review ran.
	Stale bool `json:"stale,omitempty"`
	// Limitations put the gaps into words. Notes are no gaps.
	Limitations []string `json:"limitations"`
	Notes       []string `json:"notes"`

	Usage           judge.Usage        `json:"usage"`
	Quality         *assess.Evaluation `json:"quality,omitempty"`
	PacketQualities []PacketQuality    `json:"packetQualities,omitempty"`
}

// New starts a report with a fresh id and no null lists.
func New() *Report {
	var id [12]byte
	_, _ = rand.Read(id[:]) // it never fails
	return &Report{
		SchemaVersion: SchemaVersion, CheckVersion: CheckVersion, PolicyVersion: PolicyVersion,
		ID: hex.EncodeToString(id[:]), CreatedAt: time.Now().UTC().Format("2006-01-02T15:04:05.000Z"),
		Models: []string{}, Decisions: []verify.Decision{}, Limitations: []string{}, Notes: []string{},
	}
}

// The names that a [Judge] has when nobody is asked.
const (
	NoJudge     = "none"   // none is set up
	StaticJudge = "static" // the user asked for proofs alone
)

// Judge says who was asked.
type Judge struct {
	Name     string `json:"name"`
	Endpoint string `json:"endpoint,omitempty"`
	Model    string `json:"model,omitempty"` // as requested
	Method   string `json:"method,omitempty"`
}

// Proposer says who wrote the proposed claims.
type Proposer struct {
	Name     string `json:"name"`
	Endpoint string `json:"endpoint,omitempty"`
	Model    string `json:"model,omitempty"` // as requested
	// AlsoJudged says that the judge is this same model, in separate requests.
	AlsoJudged bool `json:"alsoJudged"`
	// Claims counts those that went on to the judge, and Dropped those whose quote
	// is not in the code.
	Claims  int `json:"claims"`
	Dropped int `json:"dropped"`
}

// JudgeOf describes a selection.
func JudgeOf(s judge.Selection) Judge {
	switch {
	case s.Judge != nil:
		info := s.Judge.Info()
		return Judge{Name: info.Name, Endpoint: info.Endpoint, Model: info.Model, Method: info.Method}
	case s.Static:
		return Judge{Name: StaticJudge}
	}
	return Judge{Name: NoJudge}
}

// Screens counts the changed functions and hunks, and those that a model read.
type Screens struct {
	Total  int `json:"total"`
	Judged int `json:"judged"`
}

// Unreviewed is a candidate whose judging was cut short.
type Unreviewed struct {
	ID     string         `json:"id"`
	Check  string         `json:"check"`
	Path   string         `json:"path"`
	Range  collect.Range  `json:"range"`
	Reason collect.Reason `json:"reason"`
}

// Shard is part Index, from 1, of a review split Count ways. The zero Shard is
// the whole review.
type Shard struct {
	Index int `json:"index"`
	Count int `json:"count"`
}

// Suppression is a tracecheck:ignore comment on a candidate.
type Suppression struct {
	Check  string `json:"check"`
	Path   string `json:"path"`
	Line   int    `json:"line"`
	Reason string `json:"reason"`
	// Added says that the change under review wrote the comment.
	Added    bool `json:"added"`
	Honoured bool `json:"honoured"`
}

// PacketQuality is the evaluation of one packet among several.
type PacketQuality struct {
	PacketID     string            `json:"packetId"`
	ChangedPaths []string          `json:"changedPaths"`
	Evaluation   assess.Evaluation `json:"evaluation"`
}

// Priorities counts the quality concerns worth acting on.
func (r *Report) Priorities() (n int) {
	if r.Quality != nil {
		n = len(r.Quality.Priorities)
	}
	for _, q := range r.PacketQualities {
		n += len(q.Evaluation.Priorities)
	}
	return n
}

// NameModels sorts Models and names each once. The proposer's model is one model,
// whether or not it also had a claim to judge.
func (r *Report) NameModels() {
	for i, model := range r.Models {
		if r.Proposer != nil {
			r.Models[i] = strings.TrimSuffix(model, " (stated)")
		}
	}
	slices.Sort(r.Models)
	r.Models = slices.Compact(r.Models)
}
