// Package eval measures a judge on claims whose truth is known.
//
// Each claim goes through the verify package for one round, so the figures are
// those of the questions that the product asks. [Run] keeps raw answers in
// [Answers], and [Score] gates them afterwards, which lets a run resume and be
// replayed under another gate. [ScorePaired] compares an agent's own verdicts
// with and without help.
package eval

import (
	"bytes"
	_ "embed" // for the schemas
	"fmt"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/digest"
	"github.com/tracecheck/tracecheck/internal/schema"
	"github.com/tracecheck/tracecheck/internal/secrets"
	"github.com/tracecheck/tracecheck/judge"
	"github.com/tracecheck/tracecheck/packets"
	"github.com/tracecheck/tracecheck/verify"
)

//go:embed case.schema.json
var caseSchemaJSON []byte

var caseSchema = schema.New(caseSchemaJSON)

// Label names a claim and says whether the defect is real. It is never sent.
type Label struct {
	ID   string `json:"id"`
	Real bool   `json:"real"`
}

func (l Label) id() string { return l.ID }

// Case is a labelled claim.
type Case struct {
	Label
	Tags       []string           `json:"tags,omitempty"`
	Hypothesis string             `json:"hypothesis"`
	Contract   string             `json:"contract,omitempty"`
	Evidence   []packets.Evidence `json:"evidence"`
	Target     Target             `json:"target"`
}

// Target is the lines that a claim is about, numbered as in their file.
type Target struct {
	EvidenceID string `json:"evidenceId"`
	collect.Range
}

// ReadCases reads a case from each line that is not blank, with secrets
// redacted. Its errors call the file name.
func ReadCases(name string, data []byte) ([]Case, error) {
	return readLines(name, data, caseSchema, func(c *Case) error {
		i := slices.IndexFunc(c.Evidence, func(e packets.Evidence) bool { return e.ID == c.Target.EvidenceID })
		if i < 0 {
			return fmt.Errorf("target.evidenceId %.80q names no evidence", c.Target.EvidenceID)
		}
		first := c.Evidence[i]
		if lines := first.Range(); c.Target.Start < lines.Start || c.Target.End > lines.End || c.Target.End < c.Target.Start {
			return fmt.Errorf("target must be within lines %d-%d of its evidence", lines.Start, lines.End)
		}
		c.Evidence = slices.Insert(slices.Delete(c.Evidence, i, i+1), 0, first)
		for i, e := range c.Evidence {
			c.Evidence[i] = packets.Evidence{ID: e.ID, Path: e.Path, StartLine: e.StartLine, Content: secrets.File(e.Path, e.Content).String(), Role: e.Role}
		}
		*c = secrets.Scrub(*c)
		return nil
	})
}

// readLines decodes JSON Lines whose ids are distinct, passing each to prepare.
func readLines[T interface{ id() string }](name string, data []byte, s *schema.Schema, prepare func(*T) error) ([]T, error) {
	var all []T
	seen, n := map[string]int{}, 0
	for line := range bytes.Lines(bytes.TrimPrefix(data, []byte("\ufeff"))) {
		if n++; len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		var item T
		where := fmt.Sprintf("%s line %d", name, n)
		if err := s.Decode(where, line, &item); err != nil {
			return nil, fmt.Errorf("%w\nwrite one JSON object on each line; see tracecheck eval --help", err)
		}
		if err := prepare(&item); err != nil {
			return nil, fmt.Errorf("%s: %w", where, err)
		}
		if earlier, repeated := seen[item.id()]; repeated {
			return nil, fmt.Errorf("%s repeats the id %q of line %d", where, item.id(), earlier)
		}
		seen[item.id()], all = n, append(all, item)
	}
	if len(all) == 0 {
		return nil, fmt.Errorf("%s holds no cases", name)
	}
	return all, nil
}

// claim is the case as verify takes it. The target's evidence comes first.
func (c Case) claim() ([]verify.Claim, verify.Options) {
	e := c.Evidence[0]
	lines := strings.Split(e.Content, "\n")[c.Target.Start-e.StartLine : c.Target.End-e.StartLine+1]
	candidate := packets.Candidate{
		ID: "claim", Kind: packets.Lead, Check: "agent-hypothesis", Path: e.Path,
		Range: c.Target.Range, Quote: strings.Join(lines, "\n"), Hypothesis: c.Hypothesis,
	}
	return []verify.Claim{{Candidate: candidate, Evidence: c.Evidence}}, verify.Options{Task: c.Contract}
}

// key identifies what a judge is asked about the case, so an answer outlives
// neither an edit of the case nor one of verify's wording.
func (c Case) key() string {
	claims, options := c.claim()
	requests := verify.Requests(judge.Info{TokenBudget: 1 << 30}, claims, options)
	return digest.Of(requests)[:32]
}

// withoutCode returns the case with only its words: the claim and the contract.
func (c Case) withoutCode() Case {
	e := c.Evidence[0]
	c.Target.End = c.Target.Start
	c.Evidence = []packets.Evidence{{ID: e.ID, Path: e.Path, StartLine: c.Target.Start, Content: "…", Role: e.Role}}
	return c
}

// withoutCallers returns the case less its callers, and whether it had any.
func (c Case) withoutCallers() (Case, bool) {
	n := len(c.Evidence)
	rest := slices.DeleteFunc(slices.Clone(c.Evidence[1:]), func(e packets.Evidence) bool { return e.Role == packets.Caller })
	c.Evidence = append(c.Evidence[:1:1], rest...)
	return c, len(c.Evidence) < n
}
