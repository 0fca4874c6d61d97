package claims

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/tracecheck/tracecheck/internal/checks"
)

type sarifRun struct {
	Tool struct {
		Driver struct {
			Name  string      `json:"name"`
			Rules []sarifRule `json:"rules"`
		} `json:"driver"`
	} `json:"tool"`
	Bases     map[string]sarifArtifact `json:"originalUriBaseIds"`
	Artifacts []struct {
		Location sarifArtifact `json:"location"`
	} `json:"artifacts"`
	Invocations []sarifInvocation `json:"invocations"`
	Results     []sarifResult     `json:"results"`
}

type sarifInvocation struct {
	Successful *bool `json:"executionSuccessful"`
}

func (i sarifInvocation) failed() bool { return i.Successful != nil && !*i.Successful }

type sarifRule struct {
	ID       string                  `json:"id"`
	Messages map[string]sarifMessage `json:"messageStrings"`
}

type sarifArtifact struct {
	URI   string `json:"uri"`
	Base  string `json:"uriBaseId"`
	Index *int   `json:"index"`
}

type sarifMessage struct {
	Text      string   `json:"text"`
	Markdown  string   `json:"markdown"`
	ID        string   `json:"id"`
	Arguments []string `json:"arguments"`
}

type sarifSuppression struct {
	Status string `json:"status"`
}

type sarifResult struct {
	RuleID        string             `json:"ruleId"`
	RuleIndex     *int               `json:"ruleIndex"`
	Kind          string             `json:"kind"`
	BaselineState string             `json:"baselineState"`
	Suppressions  []sarifSuppression `json:"suppressions"`
	Message       sarifMessage       `json:"message"`
	Locations     []struct {
		Physical struct {
			Artifact sarifArtifact `json:"artifactLocation"`
			Region   struct {
				StartLine int `json:"startLine"`
				EndLine   int `json:"endLine"`
			} `json:"region"`
		} `json:"physicalLocation"`
	} `json:"locations"`
}

func sarifTools(runs []sarifRun) ([]checks.Tool, error) {
	tools := make([]checks.Tool, len(runs))
	for i, run := range runs {
		if tools[i].Name = run.Tool.Driver.Name; tools[i].Name == "" {
			return nil, fmt.Errorf("runs[%d].tool.driver has no name; %s", i, formats)
		}
		if j := slices.IndexFunc(run.Invocations, sarifInvocation.failed); j >= 0 {
			return nil, fmt.Errorf("runs[%d].invocations[%d].executionSuccessful is false, so results may be missing; mend what stopped the tool, and run it again", i, j)
		}
		for j, r := range run.Results {
			if !r.stands() {
				continue
			}
			result, err := run.read(r)
			if err != nil {
				return nil, fmt.Errorf("runs[%d].results[%d]: %w", i, j, err)
			}
			tools[i].Results = append(tools[i].Results, result)
		}
	}
	return tools, nil
}

// stands reports whether the tool itself holds that something is wrong now.
func (r sarifResult) stands() bool {
	suppressed := slices.ContainsFunc(r.Suppressions, func(s sarifSuppression) bool { return s.Status == "" || s.Status == "accepted" })
	return !suppressed && r.BaselineState != "absent" && !slices.Contains([]string{"pass", "notApplicable", "informational"}, r.Kind)
}

func (run sarifRun) read(r sarifResult) (result checks.ToolResult, err error) {
	rules, rule := run.Tool.Driver.Rules, sarifRule{}
	if i := r.RuleIndex; i != nil && *i >= 0 && *i < len(rules) {
		rule = rules[*i]
	} else if r.Message.Text == "" {
		if i := slices.IndexFunc(rules, func(rule sarifRule) bool { return rule.ID == r.RuleID }); i >= 0 {
			rule = rules[i]
		}
	}
	result.Rule = cmp.Or(r.RuleID, rule.ID)
	if result.Message = cmp.Or(r.Message.Text, rule.Messages[r.Message.ID].Text, r.Message.Markdown, r.Message.ID); result.Message == "" {
		return result, errors.New("it has no message")
	}
	var arguments []string
	for i, text := range r.Message.Arguments {
		arguments = append(arguments, "{"+strconv.Itoa(i)+"}", clip(text))
	}
	result.Message = strings.NewReplacer(arguments...).Replace(clip(result.Message))
	if len(r.Locations) == 0 {
		return result, nil
	}
	at := r.Locations[0].Physical
	result.Path = run.path(at.Artifact)
	result.Lines, err = lines(at.Region.StartLine, at.Region.EndLine)
	return result, err
}

func clip(text string) string {
	const most = 2000
	return strings.ToValidUTF8(text[:min(len(text), most)], "")
}

// path follows an artifact through its index and its bases.
func (run sarifRun) path(a sarifArtifact) string {
	const maxBases = 8
	if i := a.Index; a.URI == "" && i != nil && *i >= 0 && *i < len(run.Artifacts) {
		a = run.Artifacts[*i].Location
	}
	whole := ""
	for range maxBases {
		part, absolute := strings.CutPrefix(a.URI, "file:")
		// Many tools write a plain path here, in which % is itself.
		if decoded, err := url.PathUnescape(part); err == nil {
			part = decoded
		}
		if whole = path.Join(part, whole); absolute || path.IsAbs(part) || a.Base == "" {
			break
		}
		a = run.Bases[a.Base]
	}
	return whole
}
