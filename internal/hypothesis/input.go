package hypothesis

import (
	"cmp"
	_ "embed" // for the schema
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/tracecheck/tracecheck/internal/report"
	"github.com/tracecheck/tracecheck/internal/schema"
	"github.com/tracecheck/tracecheck/packets"
	"github.com/tracecheck/tracecheck/verify"
)

// The limits on a claim that the schema cannot state.
const (
	maxEvidenceItems = 12
	maxEvidenceBytes = 60000
)

//go:embed input.schema.json
var schemaJSON []byte

// Schema describes a [Input]. It has no references or alternatives,
// which some MCP clients refuse, so [Input.Validate] checks each of a list of
// claims against it, and the fields that each form requires.
var Schema = schema.New(schemaJSON)

// Input is one claim, or a list of them.
type Input struct {
	ClaimInput
	Claims []ClaimInput `json:"claims,omitempty"`
	// IncludeUntracked lets the search for evidence quote untracked files.
	IncludeUntracked bool `json:"includeUntracked,omitempty"`
}

// ClaimInput is a claim as an agent writes it: with At in the short form, and
// with Target in the long form.
type ClaimInput struct {
	Repo           string          `json:"repo,omitempty"`
	Hypothesis     string          `json:"hypothesis,omitempty"`
	Contract       string          `json:"contract,omitempty"`
	At             string          `json:"at,omitempty"`
	Evidence       []EvidenceInput `json:"evidence,omitzero"`
	Target         *report.Target  `json:"target,omitempty"`
	Gather         *bool           `json:"gather,omitempty"`
	MissingContext []string        `json:"missingContext,omitempty"`

	ProvisionalVerdict    verify.Status `json:"provisionalVerdict,omitempty"`
	ProvisionalConfidence *float64      `json:"provisionalConfidence,omitempty"`
}

// EvidenceInput is an excerpt, quoted in Content or else ending at EndLine.
type EvidenceInput struct {
	ID        string       `json:"id"`
	Path      string       `json:"path"`
	StartLine int          `json:"startLine"`
	EndLine   *int         `json:"endLine,omitempty"`
	Content   string       `json:"content,omitempty"`
	Role      packets.Role `json:"role"`
	// Link carries over from the output of the evidence command.
	Link packets.Link `json:"link,omitempty"`
}

// Gathers reports whether Tracecheck may add evidence to an undecided claim.
func (c ClaimInput) Gathers() bool {
	if c.Gather != nil {
		return *c.Gather
	}
	return c.At != ""
}

// NeedsFiles reports whether the claim makes no sense without a repository.
func (c ClaimInput) NeedsFiles() bool {
	for _, e := range c.Evidence {
		if e.Content == "" {
			return true
		}
	}
	return c.At != "" || c.Gathers()
}

// Validate checks the input. It returns the claims and the one repository that
// they name, unless override replaces it.
func (in Input) Validate(override string) ([]ClaimInput, string, error) {
	if in.Claims == nil {
		return []ClaimInput{in.ClaimInput}, cmp.Or(override, in.Repo), invalidInput(in.problems())
	}
	var problems []schema.Problem
	beside := in.ClaimInput
	beside.Repo = ""
	if data, _ := json.Marshal(beside); string(data) != "{}" {
		problems = append(problems, schema.Problem{Field: "claims", Message: "takes only repo and includeUntracked beside it; move the other fields into each claim"})
	}
	problems = append(problems, schemaProblems(Input{Claims: make([]ClaimInput, len(in.Claims))})...)
	repo := in.Repo
	for i, c := range in.Claims {
		own := c.problems()
		if repo = cmp.Or(repo, c.Repo); c.Repo != "" && c.Repo != repo && override == "" {
			own = append(own, schema.Problem{Field: "repo", Message: "differs from an earlier one; verify one repository at a time"})
		}
		for _, p := range own {
			p.Field = strings.TrimSuffix(fmt.Sprintf("claims[%d].%s", i, p.Field), ".")
			problems = append(problems, p)
		}
	}
	return in.Claims, cmp.Or(override, repo), invalidInput(problems)
}

func invalidInput(problems []schema.Problem) error {
	if len(problems) == 0 {
		return nil
	}
	return &schema.Error{What: "the input", Problems: problems}
}

// schemaProblems validates a value however it was made, whether from flags or
// from keys in another letter case, which encoding/json accepts.
func schemaProblems(v any) []schema.Problem {
	data, err := json.Marshal(v)
	if err == nil {
		err = Schema.Decode("", data, new(Input))
	}
	if invalid, ok := errors.AsType[*schema.Error](err); ok {
		return invalid.Problems
	} else if err != nil {
		return []schema.Problem{{Message: err.Error()}}
	}
	return nil
}

func (c ClaimInput) problems() []schema.Problem {
	problems := schemaProblems(c)
	add := func(wrong bool, field, message string) {
		if wrong {
			problems = append(problems, schema.Problem{Field: field, Message: message})
		}
	}
	add(strings.TrimSpace(c.Hypothesis) == "", "hypothesis", "is required")
	const garbled = "is not UTF-8 (it may be Latin-1); set the terminal or the script that gave it to UTF-8"
	add(!utf8.ValidString(c.Hypothesis), "hypothesis", garbled)
	add(!utf8.ValidString(c.Contract), "contract", garbled)
	switch {
	case c.At != "":
		add(c.Target != nil, "target", "cannot be given with at; keep one")
		add(len(c.Evidence) == maxEvidenceItems, "evidence", "can have 11 items with at, whose own code is the twelfth")
	case c.Target == nil && c.Evidence == nil:
		add(true, "at", `is required, such as "src/rate.py:12"; or else give contract, evidence and target`)
	default:
		add(c.Target == nil, "target", "is required, or else at")
		add(c.Evidence == nil, "evidence", "is required with target")
		add(strings.TrimSpace(c.Contract) == "", "contract", "is required with target")
	}
	add(c.ProvisionalConfidence != nil && c.ProvisionalVerdict == "", "provisionalVerdict", "is required with provisionalConfidence")
	ids := map[string]bool{}
	for i, e := range c.Evidence {
		field := fmt.Sprintf("evidence[%d].", i)
		add(ids[e.ID], field+"id", fmt.Sprintf("%q is used twice", e.ID))
		add(e.Content == "" && e.EndLine == nil, field+"content", "is required, or else endLine")
		add(e.EndLine != nil && *e.EndLine < e.StartLine, field+"endLine", "is before startLine")
		ids[e.ID] = true
	}
	return problems
}
