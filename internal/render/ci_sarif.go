package render

import (
	"cmp"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/internal/checks/all"
	"github.com/tracecheck/tracecheck/internal/report"
	"github.com/tracecheck/tracecheck/internal/version"
	"github.com/tracecheck/tracecheck/packets"
	"github.com/tracecheck/tracecheck/verify"
)

const sarifRoot = "SRCROOT"

// SARIFLog is a SARIF 2.1.0 document, ready to be encoded as JSON.
type SARIFLog struct {
	Schema  string     `json:"$schema"`
	Version string     `json:"version"`
	Runs    []sarifRun `json:"runs"`
}

type sarifRun struct {
	Tool struct {
		Driver sarifDriver `json:"driver"`
	} `json:"tool"`
	Invocations []sarifInvocation        `json:"invocations"`
	Roots       map[string]sarifArtifact `json:"originalUriBaseIds"`
	Results     []sarifResult            `json:"results"`
	Properties  sarifRunProperties       `json:"properties"`
}

type sarifDriver struct {
	Name           string      `json:"name"`
	Version        string      `json:"version"`
	InformationURI string      `json:"informationUri"`
	Rules          []sarifRule `json:"rules"`
}

type sarifRule struct {
	ID               string    `json:"id"`
	Name             string    `json:"name"`
	ShortDescription sarifText `json:"shortDescription"`
	FullDescription  sarifText `json:"fullDescription"`
	Help             sarifText `json:"help"`
	Default          struct {
		Level string `json:"level"`
	} `json:"defaultConfiguration"`
}

type sarifText struct {
	Text     string `json:"text"`
	Markdown string `json:"markdown,omitempty"`
}

type sarifInvocation struct {
	Successful    bool                `json:"executionSuccessful"`
	Notifications []sarifNotification `json:"toolExecutionNotifications,omitempty"`
}

type sarifNotification struct {
	Level   string    `json:"level"`
	Message sarifText `json:"message"`
}

type sarifResult struct {
	RuleID              string                `json:"ruleId"`
	RuleIndex           int                   `json:"ruleIndex"`
	Kind                string                `json:"kind"`
	Level               string                `json:"level"`
	Message             sarifText             `json:"message"`
	Locations           []sarifLocation       `json:"locations"`
	Related             []sarifLocation       `json:"relatedLocations,omitempty"`
	Fixes               []sarifFix            `json:"fixes,omitempty"`
	Fingerprints        map[string]string     `json:"fingerprints"`
	PartialFingerprints map[string]string     `json:"partialFingerprints"`
	Properties          sarifResultProperties `json:"properties"`
}

type sarifFix struct {
	Changes []sarifChange `json:"artifactChanges"`
}

type sarifChange struct {
	Artifact     sarifArtifact      `json:"artifactLocation"`
	Replacements []sarifReplacement `json:"replacements"`
}

// sarifReplacement keeps the last line's end, since its region has no columns.
type sarifReplacement struct {
	Deleted  sarifRegion `json:"deletedRegion"`
	Inserted sarifText   `json:"insertedContent"`
}

type sarifLocation struct {
	ID       int `json:"id,omitempty"`
	Physical struct {
		Artifact sarifArtifact `json:"artifactLocation"`
		Region   sarifRegion   `json:"region"`
	} `json:"physicalLocation"`
	Logical []sarifSymbol `json:"logicalLocations,omitempty"`
	Message sarifText     `json:"message,omitzero"`
}

type sarifArtifact struct {
	URI    string `json:"uri"`
	BaseID string `json:"uriBaseId,omitempty"`
}

type sarifRegion struct {
	StartLine int       `json:"startLine"`
	EndLine   int       `json:"endLine"`
	Snippet   sarifText `json:"snippet,omitzero"`
}

type sarifSymbol struct {
	Name string `json:"name"`
}

type sarifResultProperties struct {
	Impact           verify.Impact `json:"impact"`
	ImpactConfidence *float64      `json:"impactConfidence,omitempty"`
	Confidence       *float64      `json:"confidence,omitempty"`
	Probability      *float64      `json:"probability,omitempty"`
	Verification     string        `json:"verification"`
	Basis            verify.Basis  `json:"basis"`
	Dismiss          string        `json:"dismiss"`
}

type sarifRunProperties struct {
	ReportID    string        `json:"reportId"`
	Status      report.Status `json:"status"`
	Snapshot    string        `json:"snapshot"`
	Base        string        `json:"base"`
	BaseRef     string        `json:"baseRef,omitempty"`
	Head        string        `json:"head"`
	Judge       string        `json:"judge"`
	Models      []string      `json:"models"`
	Limitations []string      `json:"limitations"`
	Notes       []string      `json:"notes"`
	Omitted     sarifOmitted  `json:"omittedDecisions"`
}

type sarifOmitted struct {
	Uncertain    int `json:"uncertain"`
	NeedsContext int `json:"needsContext"`
	NotSupported int `json:"notSupported"`
	Dismissed    int `json:"dismissed,omitempty"`
	Preexisting  int `json:"preexisting,omitempty"`
}

// SARIF describes a review as one run, whose results are the findings. A run with
// gaps is still successful, or code scanning would refuse its findings too.
func SARIF(r *report.Report) SARIFLog {
	run := sarifRun{
		Invocations: []sarifInvocation{{Successful: !r.NothingJudged()}},
		Roots:       map[string]sarifArtifact{sarifRoot: {URI: folderURL(r.Root)}},
		Results:     []sarifResult{},
		Properties: sarifRunProperties{
			ReportID: r.ID, Status: r.Status, Snapshot: r.Snapshot, Base: r.Base, BaseRef: r.BaseRef, Head: r.Head,
			Judge: r.Judge.Name, Models: r.Models, Limitations: r.Limitations, Notes: r.Notes, Omitted: omitted(r),
		},
	}
	for _, text := range r.Limitations {
		run.Invocations[0].Notifications = append(run.Invocations[0].Notifications, sarifNotification{"warning", sarifText{Text: unlinked(text)}})
	}
	rules := sarifRules(r)
	run.Tool.Driver = sarifDriver{Name: toolName, Version: version.Number, InformationURI: homePage, Rules: rules}
	for _, d := range r.Findings() {
		run.Results = append(run.Results, newSARIFResult(d, slices.IndexFunc(rules, func(rule sarifRule) bool { return rule.ID == d.Check })))
	}
	return SARIFLog{Schema: "https://json.schemastore.org/sarif-2.1.0.json", Version: "2.1.0", Runs: []sarifRun{run}}
}

// sarifRules describes each check that made a decision. GitHub shows a rule's
// text with every result, so it says nothing of any one.
func sarifRules(r *report.Report) []sarifRule {
	summaries := map[string]string{string(packets.Proposed): "A model described a defect in the change, and a separate request confirmed it."}
	for _, check := range all.Checks() {
		summaries[check.ID] = check.Summary
	}
	used := map[string]bool{}
	for _, d := range r.Decisions {
		used[d.Check] = true
	}
	rules := []sarifRule{}
	for _, check := range slices.Sorted(maps.Keys(used)) {
		summary := cmp.Or(summaries[check], "A rule of this repository matched, and a judge confirmed its claim.")
		help := summary + " " + howToDismiss("ID")
		rule := sarifRule{
			ID: check, Name: check, ShortDescription: sarifText{Text: summary}, FullDescription: sarifText{Text: summary},
			Help: sarifText{help, Prose(help)},
		}
		rule.Default.Level = "warning"
		rules = append(rules, rule)
	}
	return rules
}

func newSARIFResult(d verify.Decision, rule int) sarifResult {
	site := newSARIFLocation(shownAt(d))
	if !atCause(d) {
		if site.Physical.Region.Snippet.Text = d.Quote; d.Symbol != "" {
			site.Logical = []sarifSymbol{{d.Symbol}}
		}
	}
	result := sarifResult{
		RuleID: d.Check, RuleIndex: rule, Kind: "fail", Level: bySeverity(d, "error", "warning", "note"),
		Message: sarifText{unlinked(claim(d)), markdownComment(d)}, Locations: []sarifLocation{site},
		Fingerprints: map[string]string{"tracecheckCandidate/v1": d.ID},
		// GitHub follows an alert by primaryLocationLineHash and by no other key.
		PartialFingerprints: map[string]string{"tracecheckFinding/v1": Identity(d), "primaryLocationLineHash": Identity(d)},
		Properties: sarifResultProperties{
			Impact: d.Impact, ImpactConfidence: d.ImpactConfidence, Confidence: d.Confidence, Probability: d.Probability,
			Verification: d.Verification, Basis: d.Basis, Dismiss: howToDismiss(ShortID(d.ID)),
		},
	}
	for i, l := range links(d) {
		place := newSARIFLocation(l)
		place.ID, place.Message.Text = i+1, l.label
		result.Related = append(result.Related, place)
	}
	if suggestible(d) {
		lines := sarifRegion{StartLine: d.Fix.Range.Start, EndLine: d.Fix.Range.End}
		result.Fixes = []sarifFix{{[]sarifChange{{site.Physical.Artifact, []sarifReplacement{{lines, sarifText{Text: d.Fix.Text}}}}}}}
	}
	return result
}

func newSARIFLocation(at link) (l sarifLocation) {
	segments := strings.Split(at.path, "/")
	for i, segment := range segments {
		// Unlike PathEscape, this encodes a colon, which could read as a scheme's.
		segments[i] = strings.ReplaceAll(url.QueryEscape(segment), "+", "%20")
	}
	l.Physical.Artifact = sarifArtifact{strings.Join(segments, "/"), sarifRoot}
	l.Physical.Region = sarifRegion{StartLine: at.start, EndLine: at.end}
	return l
}

func omitted(r *report.Report) (n sarifOmitted) {
	for _, d := range r.Decisions {
		switch {
		case d.Status == verify.Uncertain:
			n.Uncertain++
		case d.Status == verify.NeedsContext:
			n.NeedsContext++
		case d.Status == verify.NotSupported:
			n.NotSupported++
		case d.Dismissed:
			n.Dismissed++
		case d.Preexisting:
			n.Preexisting++
		}
	}
	return n
}

func folderURL(dir string) string {
	path := strings.TrimSuffix("/"+strings.TrimPrefix(filepath.ToSlash(dir), "/"), "/")
	return (&url.URL{Scheme: "file", Path: path + "/"}).String()
}

// unlinked keeps text from forming [a link](target), which SARIF allows even in
// plain messages. Other brackets are left as they are.
func unlinked(text string) string {
	if !strings.Contains(text, "](") {
		return text
	}
	return strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`).Replace(text)
}
