package report

import (
	"cmp"
	"slices"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/packets"
)

// Keep cuts a set down to the shard. Packets are dealt out in turn, and
// those that share a file stay together, so that each path has one owner.
// What is in no packet goes to the first shard.
func (s Shard) Keep(set *packets.Set) {
	if s.Count <= 1 {
		return
	}
	owner := map[string]int{}
	turn := 0
	for _, packet := range set.Packets {
		// A file that spans packets is first in the later ones.
		index, continued := owner[packet.ChangedPaths[0]]
		if !continued {
			index = turn%s.Count + 1
			turn++
		}
		for _, path := range packet.ChangedPaths {
			owner[path] = index
		}
	}
	foreign := func(path string) bool { return cmp.Or(owner[path], 1) != s.Index }
	set.Packets = slices.DeleteFunc(set.Packets, func(p packets.Packet) bool { return foreign(p.ChangedPaths[0]) })
	set.Dossiers = slices.DeleteFunc(set.Dossiers, func(d packets.Dossier) bool { return foreign(d.Candidate.Path) })
	used := map[string]bool{}
	for _, packet := range set.Packets {
		for _, path := range packet.SourcePaths {
			used[path] = true
		}
	}
	set.Sources = slices.DeleteFunc(set.Sources, func(source packets.Source) bool { return !used[source.Path] })
	set.Coverage = slices.Clone(set.Coverage)
	for i, row := range set.Coverage {
		if (row.State == collect.Full || row.State == collect.Partial) && foreign(row.Path) {
			set.Coverage[i].State, set.Coverage[i].Reason = collect.Skipped, collect.ReasonOtherShard
		}
	}
}
