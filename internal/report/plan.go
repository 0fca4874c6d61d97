package report

import (
	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/packets"
	"github.com/tracecheck/tracecheck/verify"
)

// Plan is what a review would look at and spend.
type Plan struct {
	SchemaVersion int    `json:"schemaVersion"`
	Root          string `json:"root"`
	Base          string `json:"base"`
	BaseRef       string `json:"baseRef"`
	Head          string `json:"head"`
	// Snapshot changes when anything that the review rests on does.
	Snapshot          string              `json:"snapshot"`
	Judge             Judge               `json:"judge"`
	Proposer          *Proposer           `json:"proposer,omitempty"`
	Task              string              `json:"task,omitempty"`
	RepositoryContext string              `json:"repositoryContext,omitempty"`
	Estimate          Estimate            `json:"estimate"`
	Map               Map                 `json:"map,omitzero"`
	Coverage          []collect.Coverage  `json:"coverage"`
	Candidates        []packets.Candidate `json:"candidates"`
	Suppressed        []Suppression       `json:"suppressed,omitempty"`
	Packets           []packets.Packet    `json:"packets"`
	Sources           []packets.Source    `json:"sources"`
	Limitations       []string            `json:"limitations"`
	Notes             []string            `json:"notes"`
	Discovery         Discovery           `json:"discovery"`
}

// Estimate is the range of what a review costs. The least is its first round
// and its quality questions; the most has every screen suspect and every claim
// asked again. With no judge, it is what Jev would cost.
type Estimate struct {
	Requests    int     `json:"requests"`
	MaxRequests int     `json:"maxRequests"`
	InputBytes  int     `json:"inputBytes"`
	Tokens      int     `json:"tokens"`
	MaxTokens   int     `json:"maxTokens"`
	Dollars     float64 `json:"dollars"`
	MaxDollars  float64 `json:"maxDollars"`
	// Budget and TokenBudget are the most requests and input tokens allowed.
	// OverBudget says that the first round alone needs more.
	Budget      int  `json:"budget"`
	TokenBudget int  `json:"tokenBudget"`
	OverBudget  bool `json:"overBudget,omitempty"`
	// Cached counts the candidates that the log already answers.
	Cached int `json:"cached,omitempty"`
}

// Add counts in a stage, at its dollars for a million input and output tokens.
func (e *Estimate) Add(f verify.Forecast, input, output float64) {
	// A chat model's reply, thinking included, is taken to be this many tokens.
	const leastReply, mostReply = 300, 4000
	e.Requests, e.MaxRequests = e.Requests+f.Requests, e.MaxRequests+f.MaxRequests
	e.Tokens, e.MaxTokens = e.Tokens+f.Tokens, e.MaxTokens+f.MaxTokens
	e.InputBytes, e.Cached = e.InputBytes+f.Bytes, e.Cached+f.Cached
	e.Dollars += (float64(f.Tokens)*input + float64(f.Requests*leastReply)*output) / 1e6
	e.MaxDollars += (float64(f.MaxTokens)*input + float64(f.MaxRequests*mostReply)*output) / 1e6
}

// Discovery says how far the search for callers and tests got.
type Discovery struct {
	ScannedFiles    int  `json:"scannedFiles"`
	DeadlineLimited bool `json:"deadlineLimited"`
}
