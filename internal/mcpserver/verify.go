package mcpserver

import (
	"context"
	"fmt"

	"github.com/tracecheck/tracecheck/internal/hypothesis"
	"github.com/tracecheck/tracecheck/internal/report"
	"github.com/tracecheck/tracecheck/internal/review"
	"github.com/tracecheck/tracecheck/packets"
	"github.com/tracecheck/tracecheck/verify"
)

type verificationReply struct {
	Cut cut `json:"cut,omitzero"`
	// Prove is absent for a claim that was rejected or not logged.
	Prove string `json:"prove,omitempty"`
	*report.Verification
	Excerpts []excerpt `json:"evidence,omitempty"`
}

type verificationsReply struct {
	Cut           cut                  `json:"cut,omitzero"`
	Verifications []*verificationReply `json:"verifications"`
}

func (s *Server) verify(ctx context.Context, c *call) (any, error) {
	var req review.VerifyRequest
	if err := c.decode(&req.Input); err != nil {
		return nil, err
	}
	if err := s.checkRepos(ctx, &req.Input); err != nil {
		return nil, err
	}
	result, err := s.service.Verify(ctx, req)
	if err != nil {
		return nil, err
	}
	all := new(verificationsReply)
	var lists [][]excerpt
	for _, v := range result.Verifications {
		v.Omitted = reword(v.Omitted...)
		one := &verificationReply{Verification: v, Excerpts: excerpts(v.Evidence)}
		if d := v.Decision(); v.Trace != "" && d.Status != verify.NotSupported {
			one.Prove = proveCommand(d.ID)
		}
		v.Report.Limitations, v.Report.Notes = reword(v.Report.Limitations...), append(reword(v.Report.Notes...), c.notes...)
		all.Verifications, lists = append(all.Verifications, one), append(lists, one.Excerpts)
	}
	reply, note := any(all), &all.Cut
	if req.Input.Claims == nil {
		reply, note = all.Verifications[0], &all.Verifications[0].Cut
	}
	note.Rest = restOfExcerpts + " tracecheck_trace with a decision's id shows all that the judge saw and answered."
	has := s.justSent(c)
	for _, claim := range append(req.Input.Claims, req.Input.ClaimInput) {
		for _, e := range claim.Evidence {
			has.add(packets.Evidence{Path: e.Path, StartLine: e.StartLine, Content: e.Content})
		}
	}
	withoutRepeats(has, note, lists...)
	t := trim(reply, note)
	unquote(t, lists...)
	t.drop("the raw answers and rounds of every decision", func() {
		for _, v := range all.Verifications {
			withoutWorkings(v.Report.Decisions)
		}
	})
	t.drop("evidence, and all but one item of suggestedEvidence", func() {
		for _, v := range all.Verifications {
			v.Excerpts, v.Omitted, v.SuggestedEvidence = nil, nil, v.SuggestedEvidence[:min(1, len(v.SuggestedEvidence))]
		}
		lists = nil
	})
	s.rememberExcerpts(c, lists...)
	return reply, nil
}

// checkRepos checks every repo that the input names. A bound server always
// compares evidence with its files, so it supplies one where there is none.
func (s *Server) checkRepos(ctx context.Context, in *hypothesis.Input) (err error) {
	named := false
	for i := range in.Claims {
		if claim := &in.Claims[i]; claim.Repo != "" {
			if claim.Repo, err = s.folder(ctx, claim.Repo); err != nil {
				return fmt.Errorf("claims[%d].%w", i, err)
			}
			named = true
		}
	}
	if in.Repo != "" || !named {
		in.Repo, err = s.folder(ctx, in.Repo)
	}
	return err
}

func (s *Server) assess(ctx context.Context, c *call) (any, error) {
	req := review.AssessRequest{Dir: s.root}
	if err := c.decode(&req.AssessInput); err != nil {
		return nil, err
	}
	return s.service.Assess(ctx, req)
}
