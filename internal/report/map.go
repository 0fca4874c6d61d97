package report

import "github.com/tracecheck/tracecheck/packets"

// Map says what a change touches, whoever judges it. Each list has its riskiest
// entry first.
type Map struct {
	Tests        []MapTest       `json:"tests,omitempty"`
	Names        []MapName       `json:"publicNames,omitempty"`
	Dependencies []MapDependency `json:"dependenciesAdded,omitempty"`
	Functions    []MapFunction   `json:"functions,omitempty"`
}

// MapEntry is a name and its place. That of something removed is in the baseline.
type MapEntry struct {
	Name string `json:"name"`
	packets.Place
}

// MapTest is a test that the change weakened.
type MapTest struct {
	MapEntry
	Change string `json:"change"` // deleted, skipped or loosened
}

// MapName is a public name that is gone, or whose signature is another.
type MapName struct {
	MapEntry
	Change string `json:"change"` // removed or changed
}

// MapDependency is a package that a manifest did not declare before.
type MapDependency struct {
	Name    string `json:"name"`
	Version string `json:"version,omitempty"`
	Path    string `json:"path"`
}

// MapFunction is a changed function, outside tests.
type MapFunction struct {
	MapEntry
	// Callers are its uses outside the changed code. MoreCallers says that the
	// search stopped early, or left out some that are excluded or match only by name.
	Callers     []packets.Place `json:"callers"`
	MoreCallers bool            `json:"moreCallers,omitempty"`
	// Untested says that no test names it. One may still reach it through other code.
	Untested bool `json:"untested"`
}
