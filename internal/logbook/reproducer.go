package logbook

import (
	"path"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/internal/digest"
	"github.com/tracecheck/tracecheck/internal/secrets"
	"github.com/tracecheck/tracecheck/packets"
	"github.com/tracecheck/tracecheck/reasoning"
	"github.com/tracecheck/tracecheck/verify"
)

// Run is one run of a reproducer.
type Run struct {
	Command []string `json:"command"`
	// Dir is where it ran, relative to the repository.
	Dir string `json:"dir"`
	Attempt
	// Baseline is set if the command also ran on the code before the change.
	Baseline *Baseline `json:"baseline,omitempty"`
	// EvidenceChanged says that the evidence's code, comments aside, is not as it
	// was when the command last failed.
	EvidenceChanged bool `json:"evidenceChanged"`
	// TestsChanged says the same of the tests and the files that the command names.
	TestsChanged bool `json:"testsChanged,omitempty"`
}

// Attempt is how a command ended.
type Attempt struct {
	// ExitCode is -1 after a signal, and nil if it never finished.
	ExitCode *int `json:"exitCode,omitempty"`
	// Problem says why the run shows nothing, such as a timeout.
	Problem   string `json:"problem,omitempty"`
	Output    string `json:"output,omitempty"` // its end
	ElapsedMs int64  `json:"elapsedMs"`
}

// Ran reports whether the exit code shows anything.
func (a Attempt) Ran() bool { return a.Problem == "" && a.ExitCode != nil }

// screen redacts the output before it is cut, since a secret can span lines.
func (a *Attempt) screen() {
	a.Output, a.Problem = ending(secrets.Screen(a.Output).String()), secrets.Screen(a.Problem).String()
}

// Baseline is a run in a copy of the commit that a finding's change started from.
type Baseline struct {
	Commit string `json:"commit"`
	// Added lists the tests that the copy took from the working tree.
	Added []string `json:"added,omitempty"`
	Attempt
}

// Worktree is the code as it is now.
type Worktree struct {
	Read func(path string) (string, error)
	// Paths is where tests, and a file that has gone, are looked for.
	Paths []string
	// Named digests the files that the command names, by path.
	Named func() map[string]string
}

// Prove records what a reproducer shows about f. It calls run to fill in the
// result, and look for the files as they are before and after that.
//
// Once a command has failed, its later runs belong to the judgment that it
// reproduced, whatever reviews of the repaired code have said since.
func (b *Book) Prove(f Finding, r Run, look func() (Worktree, error), run func(*Run) error) (Outcome, error) {
	r.Command = secrets.Arguments(r.Command)
	if err := b.locked(func() {}); err != nil { // before the wait, not after it
		return Outcome{}, err
	}
	earlier, err := b.outcomeRows(`id = ? AND source = ?`, f.ID, reasoning.ByReproducer)
	if err != nil {
		return Outcome{}, err
	}
	var failure *outcomeRow
	fixed := false
	for i, e := range earlier {
		if e.Run == nil || e.Dir != r.Dir || !slices.Equal(e.Command, r.Command) {
			continue
		}
		if e.Result.fails() {
			failure, fixed = &earlier[i], false
		}
		fixed = fixed || e.Result == FixDemonstrated
	}

	files, err := look()
	if err != nil {
		return Outcome{}, err
	}
	latest := outcomeRow{Outcome: Outcome{Subject: f.Subject}, Watches: f.watches, State: state(f.watches, files)}
	row := latest
	if failure != nil {
		row = outcomeRow{Outcome: Outcome{Subject: failure.Subject}, Watches: failure.Watches, State: state(failure.Watches, files)}
		was := failure.Bench // the first release kept none, so nothing vouches for its tests
		r.EvidenceChanged = row.State != failure.State && (was == nil || was.codeChanged(files))
		r.TestsChanged = was == nil || was.tests(failure.Subject, files) != was.Tests
	}
	if err := run(&r); err != nil {
		return Outcome{}, err
	}
	switch {
	case !r.Ran():
		row.Result = CouldNotRun
	case *r.ExitCode == 0 && r.EvidenceChanged && !r.TestsChanged:
		row.Result = FixDemonstrated
	case *r.ExitCode == 0:
		row.Result = NotReproduced
	case r.Baseline != nil && r.Baseline.Ran():
		row = latest
		if row.Result = AlreadyFailing; *r.Baseline.ExitCode == 0 {
			row.Result = Regression
		}
	case failure != nil && !fixed:
		row.Result = StillFailing
	default:
		row = latest
		row.Result = Reproduced
	}
	if row.Result.fails() {
		// Looking again keeps what the run itself wrote from counting as an edit.
		if files, err = look(); err != nil {
			return Outcome{}, err
		}
		row.Bench = newBench(row.Subject, row.Watches, files)
	}
	if r.screen(); r.Baseline != nil {
		r.Baseline.screen()
	}
	row.Source, row.Run = reasoning.ByReproducer, &r
	return b.addOutcome(row)
}

// maxOutput is how many bytes of a reproducer's output are kept.
const maxOutput = 8000

// ending keeps the end of output, where a failure is explained.
func ending(output string) string {
	if len(output) > maxOutput {
		output = "…" + strings.ToValidUTF8(output[len(output)-maxOutput:], "")
	}
	return output
}

// watch recognises an excerpt in a later version of its file, without holding
// the code. With no Lines it stands for the whole file.
type watch struct {
	Path   string `json:"path"`
	Lines  int    `json:"lines,omitempty"`
	First  string `json:"first,omitempty"` // a digest of the first line
	Digest string `json:"digest,omitempty"`
}

// watches covers the current code that a decision rests on. It leaves out
// tests: changing a test until it passes repairs nothing.
func watches(d Decided, restsOn []*reasoning.Vertex) []watch {
	var list []watch
	counts := func(p verify.Place) bool {
		return p.Role != packets.Baseline && (p.Role != packets.Test || p.Path == d.Path && p.Range().Contains(d.Range.Start))
	}
	for _, v := range restsOn {
		e, lines := Payload[Excerpt](v.Node), significant(v.Text)
		if v.Kind == KindExcerpt && counts(e.Place) && len(lines) > 0 {
			list = append(list, watch{path.Join(d.Dir, e.Path), len(lines), short(lines[0]), short(lines)})
		}
	}
	whole := []string{d.Path}
	for _, related := range d.Related {
		whole = append(whole, related.Path)
	}
	for _, round := range d.Rounds {
		for _, p := range round.Added {
			if counts(p) {
				whole = append(whole, p.Path)
			}
		}
	}
	for _, name := range whole {
		name = path.Join(d.Dir, name)
		if !slices.ContainsFunc(list, func(w watch) bool { return w.Path == name }) {
			list = append(list, watch{Path: name})
		}
	}
	return list
}

// state digests what the watches see now. An excerpt that is intact counts as
// itself wherever it has moved to; once edited, its whole file stands for it.
func state(watches []watch, files Worktree) string {
	seen := make([]string, len(watches))
	for i, w := range watches {
		text, err := files.Read(w.Path)
		if err != nil {
			if w.renamed(files) {
				seen[i] = w.Digest
			}
			continue
		}
		if lines := significant(secrets.File(w.Path, text).String()); w.within(lines) {
			seen[i] = w.Digest
		} else {
			seen[i] = short(lines)
		}
	}
	return short(seen)
}

// renamed reports whether the excerpt is intact in another file of its kind.
func (w watch) renamed(files Worktree) bool {
	return w.Lines > 0 && slices.ContainsFunc(files.Paths, func(name string) bool {
		if path.Ext(name) != path.Ext(w.Path) {
			return false
		}
		text, err := files.Read(name)
		return err == nil && w.within(significant(secrets.File(name, text).String()))
	})
}

func (w watch) within(lines []string) bool {
	for i := 0; w.Lines > 0 && i+w.Lines <= len(lines); i++ {
		if short(lines[i]) == w.First && short(lines[i:i+w.Lines]) == w.Digest {
			return true
		}
	}
	return false
}

// significant splits code into lines, without blank ones or trailing space.
func significant(code string) []string {
	var lines []string
	for line := range strings.Lines(code) {
		if line = strings.TrimRight(line, " \t\r\n"); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

func short(v any) string { return digest.Of(v)[:16] }
