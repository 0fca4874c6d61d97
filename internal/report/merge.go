package report

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/digest"
	"github.com/tracecheck/tracecheck/verify"
)

// MaxShards is the most parts that a review is split into.
const MaxShards = 256

// Part is a saved report, and what messages call it.
type Part struct {
	Name string
	*Report
}

// Merge joins the shards of one review, given in any order. The paths of an
// absent shard become failed. One report of a whole review is its own merge.
func Merge(parts []Part) (*Report, error) {
	if err := mergeable(parts); err != nil {
		return nil, err
	}
	if whole := *parts[0].Report; whole.Shard.Count == 0 {
		whole.Settle()
		return &whole, nil
	}
	parts = slices.SortedFunc(slices.Values(parts), func(a, b Part) int { return a.Shard.Index - b.Shard.Index })
	first, r := parts[0], New()
	r.Change, r.Root, r.Base, r.BaseRef, r.Head = first.Change, first.Root, first.Base, first.BaseRef, first.Head
	r.CheckVersion, r.PolicyVersion, r.Judge = first.CheckVersion, first.PolicyVersion, first.Judge
	r.Map = first.Map // each shard has the whole of it
	var snapshots []any
	for _, part := range parts {
		r.absorb(part.Report)
		snapshots = append(snapshots, part.Snapshot)
	}
	r.Snapshot = digest.Of(snapshots)
	slices.Sort(r.Models)
	r.Models, r.Suppressed = distinct(r.Models), distinct(r.Suppressed)
	r.Limitations, r.Notes = distinct(r.Limitations), distinct(r.Notes)
	slices.SortStableFunc(r.Decisions, func(a, b verify.Decision) int {
		return cmp.Or(a.Kind.Precedence()-b.Kind.Precedence(), cmp.Compare(b.Rank, a.Rank))
	})
	r.Decisions = verify.Distinct(r.Decisions) // two shards can blame one caller
	r.Coverage = mergeCoverage(parts)
	r.recordMissing(parts)
	r.Settle()
	return r, nil
}

func mergeable(parts []Part) error {
	if len(parts) == 0 {
		return errors.New("name the reports to merge, each saved by: tracecheck review --shard I/N --out FILE")
	}
	first, owners := parts[0], map[int]string{}
	for _, p := range parts {
		shard := p.Shard
		switch {
		case p.Change == "":
			return fmt.Errorf("%s does not say which change it reviewed; save it again with: tracecheck review --out FILE", p.Name)
		case shard != Shard{} && (shard.Index < 1 || shard.Index > shard.Count || shard.Count > MaxShards):
			return fmt.Errorf("%s calls itself shard %d/%d, which cannot be; run that shard again", p.Name, shard.Index, shard.Count)
		case p.CheckVersion != first.CheckVersion || p.PolicyVersion != first.PolicyVersion:
			return fmt.Errorf("%s and %s come from different versions of Tracecheck; run every shard with one", first.Name, p.Name)
		case p.Judge.Name != first.Judge.Name || p.Judge.Model != first.Judge.Model || p.Proposer.model() != first.Proposer.model():
			return fmt.Errorf("%s and %s had different judges or proposers; give every shard the same --judge, --proposer, key and model", first.Name, p.Name)
		case p.Change != first.Change:
			return fmt.Errorf("%s (%.8s..%.8s) and %s (%.8s..%.8s) review different changes; give every shard the same commits and options",
				first.Name, first.Base, first.Head, p.Name, p.Base, p.Head)
		case shard.Count == 0 && len(parts) > 1:
			return fmt.Errorf("%s is a whole review, not a shard; leave it out, or name it alone", p.Name)
		case shard.Count != first.Shard.Count:
			return fmt.Errorf("%s is one of %d shards and %s one of %d; give every shard the same N", first.Name, first.Shard.Count, p.Name, shard.Count)
		case owners[shard.Index] != "":
			return fmt.Errorf("%s and %s are both shard %d/%d; keep one", owners[shard.Index], p.Name, shard.Index, shard.Count)
		}
		owners[shard.Index] = p.Name
	}
	return nil
}

func (p *Proposer) model() string {
	if p == nil {
		return ""
	}
	return p.Name + ":" + p.Model
}

// absorb adds a shard's results, all but its coverage.
func (r *Report) absorb(shard *Report) {
	r.Decisions = append(r.Decisions, shard.Decisions...)
	r.Unreviewed = append(r.Unreviewed, shard.Unreviewed...)
	r.Suppressed = append(r.Suppressed, shard.Suppressed...)
	r.Models = append(r.Models, shard.Models...)
	r.Limitations = append(r.Limitations, shard.Limitations...)
	r.Notes = append(r.Notes, shard.Notes...)
	r.PacketQualities = append(r.PacketQualities, shard.PacketQualities...)
	r.Quality = cmp.Or(r.Quality, shard.Quality) // set only when the whole review is one packet
	if p := shard.Proposer; p != nil {
		sum := *p
		if r.Proposer != nil {
			sum.Claims, sum.Dropped = sum.Claims+r.Proposer.Claims, sum.Dropped+r.Proposer.Dropped
		}
		r.Proposer = &sum
	}
	r.PacketCount += shard.PacketCount
	r.Screens.Total += shard.Screens.Total
	r.Screens.Judged += shard.Screens.Judged
	r.FailedRequests += shard.FailedRequests
	r.UntrackedSource = max(r.UntrackedSource, shard.UntrackedSource)
	r.Stale = r.Stale || shard.Stale
	// Shards run side by side.
	elapsed := max(r.Usage.ElapsedMs, shard.Usage.ElapsedMs)
	r.Usage.Add(shard.Usage)
	r.Usage.ElapsedMs = elapsed
}

// mergeCoverage takes each path's row from its owner, and the worst row of a
// path that several shards speak for.
func mergeCoverage(parts []Part) []collect.Coverage {
	weight := func(row collect.Coverage) int {
		if row.Reason == collect.ReasonOtherShard {
			return -1
		}
		return slices.Index([]collect.State{collect.Skipped, collect.Full, collect.Partial, collect.Failed}, row.State)
	}
	rows := []collect.Coverage{}
	for _, part := range parts {
		rows = append(rows, part.Coverage...)
	}
	slices.SortStableFunc(rows, func(a, b collect.Coverage) int {
		return cmp.Or(strings.Compare(a.Path, b.Path), weight(b)-weight(a))
	})
	rows = slices.CompactFunc(rows, func(a, b collect.Coverage) bool { return a.Path == b.Path })
	for i, row := range rows {
		if row.Reason == collect.ReasonOtherShard {
			rows[i].State = collect.Failed
		}
	}
	return rows
}

func (r *Report) recordMissing(parts []Part) {
	count := parts[0].Shard.Count
	var names []string
	for index := 1; index <= count; index++ {
		if !slices.ContainsFunc(parts, func(p Part) bool { return p.Shard.Index == index }) {
			r.MissingShards, names = append(r.MissingShards, index), append(names, strconv.Itoa(index))
		}
	}
	if len(names) > 0 {
		r.Limitations = slices.Insert(r.Limitations, 0,
			fmt.Sprintf("No report was given for shard %s of %d, so that part of the change is not reviewed.", strings.Join(names, ", "), count))
	}
}

// distinct drops repeats and keeps the order.
func distinct[T comparable](items []T) []T {
	seen := map[T]bool{}
	return slices.DeleteFunc(items, func(item T) bool {
		repeat := seen[item]
		seen[item] = true
		return repeat
	})
}
