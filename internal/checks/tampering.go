package checks

import "github.com/tracecheck/tracecheck/collect"

// Weakening is what a change did to a test.
type Weakening string

// The ways to weaken a test.
const (
	TestDeleted  Weakening = "deleted"
	TestSkipped  Weakening = "skipped"
	TestLoosened Weakening = "loosened"
)

// WeakenedTest is a test that the change deleted, skipped or loosened. One that
// only moved or was renamed is none.
type WeakenedTest struct {
	Path string `json:"path"`
	// Line is where the test starts; for a deleted one, in the baseline.
	Line int       `json:"line"`
	Name string    `json:"name"`
	How  Weakening `json:"how"`
}

// CountTest adds a test to [Result.Tests], whether or not it draws a finding.
func (p *Pass) CountTest(test WeakenedTest) { p.tests = append(p.tests, test) }

// takesLeads reports whether a check may raise a lead in a file. No judge reviews
// a file that was only deleted or renamed, but its loss may be tampering.
func (r *run) takesLeads(check *Check, file *File) bool {
	return !r.proofOnly[file.Path] || check.Tampering && (file.Kind == collect.Deleted || file.Kind == collect.Renamed && len(file.original) == 0)
}
