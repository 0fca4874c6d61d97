package review

import (
	"context"

	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/checks/all"
	"github.com/tracecheck/tracecheck/packets"
	"github.com/tracecheck/tracecheck/verify"
)

// proveMerge runs the proofs again on the merge with the base's tip. It returns
// those that only the merge has, and what limited the search for them.
func (st settings) proveMerge(ctx context.Context, own checked) (claims []verify.Claim, limits []string, err error) {
	req := st.request
	var proofs []string
	for _, c := range own.raised.Selected {
		if c.Kind == packets.Proven {
			proofs = append(proofs, c.ID)
		}
	}
	if proofs == nil || req.Shard.Index > 1 {
		return nil, nil, nil
	}
	merged, err := own.change.Merged(ctx)
	if merged == nil || err != nil {
		return nil, nil, err
	}
	req.tell(Progress{Message: "checking the merge"})
	finder := req.finder(merged, own.finder.Parses)
	raised, err := all.Run(ctx, checks.Input{
		Change: merged, Cache: finder.Parses, After: finder.Index, Only: proofs, DistrustNewSuppressions: req.PolicyFrom != "",
	})
	if err != nil {
		return nil, nil, err
	}
	if fresh := checks.OfMerge(merged, own.change, raised.Candidates, own.raised.Candidates); fresh != nil {
		claims = finder.Claims(packets.Redact(merged).Build(fresh, packets.Options{}))
	}
	return claims, finder.Index.Notes(), nil
}
