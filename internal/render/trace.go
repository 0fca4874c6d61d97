package render

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/tracecheck/tracecheck/internal/logbook"
	"github.com/tracecheck/tracecheck/reasoning"
	"github.com/tracecheck/tracecheck/verify"
)

const (
	minuteLayout = "2006-01-02 15:04"
	// storyExcerpt is how many lines of an excerpt a story quotes.
	storyExcerpt = 12
)

// TraceList shows one session a line.
func TraceList(entries []logbook.Entry, style Style) string {
	if len(entries) == 0 {
		return "Nothing has been logged yet. Reviews, verifications, assessments and comparisons will be.\n"
	}
	var b strings.Builder
	for _, e := range entries {
		fmt.Fprintf(&b, "%s  %s  %-12s  %s\n", style.Bold(fmt.Sprintf("%-19s", Line(e.ID))),
			style.Faint(e.UpdatedAt.Local().Format(minuteLayout)), Line(e.Kind), Line(gist(e.Title, 90)))
	}
	return b.String()
}

// gist puts text on one line of at most width characters.
func gist(text string, width int) string {
	runes := []rune(strings.Join(strings.Fields(text), " "))
	if len(runes) > width {
		return string(runes[:width-1]) + "…"
	}
	return string(runes)
}

// Story tells how a trace came to its result: for each claim the evidence, who
// said what, and what became of it; then whatever an agent added.
func Story(s *logbook.Story, style Style) string {
	t := teller{story: s, style: style, status: map[*reasoning.Vertex]reasoning.Status{}}
	var added []logbook.StoryNode
	claims := 0
	for _, n := range s.Nodes {
		t.status[n.Vertex] = n.Status
		if n.Vocabulary != reasoning.Review {
			added = append(added, n)
		} else if n.Kind == logbook.KindClaim {
			claims++
		}
	}
	t.quoting = claims == 1
	if s.Pruned {
		fmt.Fprintf(&t, "%s\nIts trace, %s, has been pruned. Its outcomes are kept.\n\n", style.Bold("decision "+Line(s.Decision)), Line(s.ID))
		t.row("claim", s.Title)
		t.outcomes(s.Decision, "")
		return t.String()
	}
	fmt.Fprintf(&t, "%s  %s  %s\n", style.Bold(Line(s.ID)), Line(s.Kind), style.Faint(s.CreatedAt.Local().Format(minuteLayout)))
	for _, n := range s.Nodes {
		if n.Vocabulary == reasoning.Review {
			t.reviewed(n.Vertex)
		}
	}
	if len(added) > 0 && len(added) < len(s.Nodes) {
		t.heading("Added later")
	} else if len(added) > 0 {
		t.WriteString("\n")
	}
	for _, n := range added {
		t.added(n)
	}
	if claims > 1 {
		t.WriteString(style.Faint("\nFor the code behind one decision: tracecheck trace show DECISION") + "\n")
	}
	return t.String()
}

type teller struct {
	strings.Builder
	story   *logbook.Story
	style   Style
	status  map[*reasoning.Vertex]reasoning.Status
	quoting bool // show the code of excerpts
}

const storyIndent = "             "

func (t *teller) heading(text string) { t.WriteString("\n" + t.style.Bold(Line(text)) + "\n") }

// row escapes text and sets it beside a label.
func (t *teller) row(label, text string) { t.styledRow(label, Block(text)) }

func (t *teller) styledRow(label, text string) {
	fmt.Fprintf(t, "  %s %s\n", t.style.Faint(fmt.Sprintf("%-10s", label)), strings.ReplaceAll(text, "\n", "\n"+storyIndent))
}

// reviewed tells of a node that starts a part of the story.
func (t *teller) reviewed(v *reasoning.Vertex) {
	switch v.Kind {
	case logbook.KindDecomposition:
		t.WriteString(Line(v.Text) + "\n")
	case logbook.KindDecision:
		t.decision(v)
	case logbook.KindQuality:
		t.heading("Quality")
		t.premises(v, 0)
		t.row("judge", v.Text)
	case logbook.KindStatus:
		status, gaps, _ := strings.Cut(v.Text, "\n")
		t.heading("Result: " + status)
		for gap := range strings.Lines(gaps) {
			t.row("limitation", strings.TrimSuffix(gap, "\n"))
		}
	case logbook.KindComparison:
		t.WriteString(Line(t.story.Title) + "\n")
		if _, rows, ok := strings.Cut(v.Text, "\n"); ok {
			t.WriteString("\n  " + strings.ReplaceAll(Block(rows), "\n", "\n  ") + "\n")
		}
		t.WriteString("\nA finding that is gone has not been shown to be fixed; tracecheck prove can show that.\n")
	}
}

func (t *teller) decision(v *reasoning.Vertex) {
	d := logbook.Payload[logbook.Decided](v.Node)
	t.heading(fmt.Sprintf("%s:%d  %s  %.8s", d.Path, d.Range.Start, d.Check, d.ID))
	t.row("claim", d.Sentence())
	if d.Removed != "" {
		t.row("removed", gist(d.Removed, 200))
	}
	standing := reasoning.Open
	for _, out := range v.Out {
		if out.Kind != reasoning.Verifies {
			continue
		}
		standing = t.status[out.Vertex]
		t.premises(out.Vertex, d.Range.Start)
		for _, in := range out.Vertex.In {
			if in.Vertex.Vocabulary == reasoning.Review && in.Vertex.Role == reasoning.Judgment {
				t.judgment(in.Vertex)
			}
		}
	}
	t.row("decision", decisionStory(d.Decision))
	t.outcomes(d.ID, d.EvidenceDigest)
	// An outcome of the same evidence settles the claim, whichever run it was recorded in.
	for _, o := range t.story.Outcomes {
		if o.ID == d.ID && o.EvidenceDigest == d.EvidenceDigest && o.Source != reasoning.ByAgent {
			settled := map[reasoning.Stance]reasoning.Status{reasoning.Supports: reasoning.Supported, reasoning.Refutes: reasoning.Refuted}
			standing = cmp.Or(settled[o.Result.Stance()], standing)
		}
	}
	paint := map[reasoning.Status]func(string) string{reasoning.Supported: t.style.Bad, reasoning.Refuted: t.style.Good}[standing]
	if paint == nil {
		paint = t.style.Unsure
	}
	t.styledRow("stands as", paint(string(standing)))
}

// premises shows what v rests on. The first excerpt is quoted around line.
func (t *teller) premises(v *reasoning.Vertex, line int) {
	for _, l := range v.Out {
		switch {
		case l.Kind != reasoning.DerivesFrom:
		case l.Vertex.Kind == logbook.KindContract:
			t.row("given", l.Vertex.Text)
		default:
			t.excerpt("evidence", l.Vertex, line)
		}
	}
}

func (t *teller) excerpt(label string, v *reasoning.Vertex, line int) {
	e := logbook.Payload[logbook.Excerpt](v.Node)
	t.row(label, Line(strings.TrimSpace(fmt.Sprintf("%s:%d-%d  %s  %s", e.Path, e.StartLine, e.EndLine, e.Role, e.Symbol))))
	if !t.quoting {
		return
	}
	lines, from := strings.Split(v.Text, "\n"), 0
	if e.Line > 0 {
		line = e.Line
	}
	if e.Range().Contains(line) {
		from = max(0, min(line-e.StartLine-storyExcerpt/2, len(lines)-storyExcerpt))
	}
	to, width := min(len(lines), from+storyExcerpt), len(strconv.Itoa(e.EndLine))
	for i := from; i < to; i++ {
		fmt.Fprintf(t, "%s%s %s\n", storyIndent, t.style.Faint(fmt.Sprintf("%*d |", width, e.StartLine+i)), Block(strings.TrimRight(lines[i], "\r")))
	}
	if hidden := len(lines) - (to - from); hidden > 0 {
		t.WriteString(storyIndent + t.style.Faint("and "+Count(hidden, "more line")+"; --json has them") + "\n")
	}
}

func (t *teller) judgment(v *reasoning.Vertex) {
	switch v.Kind {
	case logbook.KindProvisional:
		t.row("agent", "expected "+v.Text+", which the judge was not told")
	case logbook.KindProof:
		t.row("proof", v.Text)
	case logbook.KindScreening:
		s := logbook.Payload[verify.Screening](v.Node)
		t.row("screen", fmt.Sprintf("the judge found this code suspect (%.2f), and picked the mechanism %s", s.Suspect.Probability(), s.Mechanism.Choice))
	case logbook.KindVerdict:
		t.row("judge", roundStory(logbook.Payload[verify.Round](v.Node)))
	}
	for _, action := range v.In {
		if action.Vertex.Vocabulary != reasoning.Review || action.Vertex.Kind != logbook.KindGather {
			continue
		}
		t.row("next", action.Vertex.Text)
		for _, found := range action.Vertex.In {
			if found.Vertex.Kind == logbook.KindExcerpt {
				t.excerpt("found", found.Vertex, 0)
			}
		}
	}
}

func roundStory(r verify.Round) string {
	answer := r.Raw.Assessment
	text := fmt.Sprintf("%s (%.2f)", answer.Choice, answer.Probability())
	switch {
	case r.Raw.Truncated:
		text += ", without reading all of the evidence"
	case r.Status == verify.Uncertain:
		text += ", too unsure to count"
	}
	if !r.Status.Decided() && r.MissingEvidence != "" && r.MissingEvidence != verify.MissingNone && r.MissingEvidence != verify.MissingUnspecified {
		text += "; missing: " + string(r.MissingEvidence)
	}
	if r.Model != "" {
		text += " · " + r.Model
	}
	if r.Cached {
		text += " · an earlier answer on the same evidence"
	}
	return text
}

func decisionStory(d verify.Decision) string {
	text := string(d.Status)
	if d.Basis == verify.Unjudged {
		text += ": no judge was asked"
	}
	if d.Status == verify.Supported && d.Impact != "" {
		text += fmt.Sprintf(", %s impact", d.Impact)
	}
	if d.CalibratedProbability != nil {
		text += fmt.Sprintf("; %.2f likely to be real, going by earlier outcomes", *d.CalibratedProbability)
	}
	if d.Preexisting {
		text += "; older than the change, so not counted"
	}
	if d.Dismissed {
		text += "; dismissed, so not counted"
	}
	return text
}

// outcomes lists those of one decision, whose evidence had the given digest.
func (t *teller) outcomes(id, digest string) {
	for _, o := range t.story.Outcomes {
		if o.ID != id {
			continue
		}
		text := fmt.Sprintf("%s, from %s on %s", o.Result, sourceOf(o), o.Time.Local().Format(minuteLayout))
		if o.Trace != t.story.ID && o.EvidenceDigest != digest {
			text += ", of other evidence in " + o.Trace
		} else if o.Trace != t.story.ID {
			text += ", in " + o.Trace
		}
		if o.Source == reasoning.ByAgent {
			text += "; it counts once a person confirms it"
		}
		if o.Run != nil {
			text += "\n" + runStory(o.Run)
		}
		t.row("outcome", strings.TrimSpace(text+"\n"+o.Reason))
	}
}

func sourceOf(o logbook.Outcome) string {
	if o.Source == reasoning.ByAgent {
		return "an agent"
	}
	return "a " + string(o.Source)
}

func runStory(r *logbook.Run) string {
	ended := func(a logbook.Attempt) string {
		if a.Ran() {
			return fmt.Sprint("exit ", *a.ExitCode)
		}
		return a.Problem
	}
	text := "$ " + commandLine(r.Command) + "  (" + ended(r.Attempt)
	if r.Baseline != nil {
		text += fmt.Sprintf("; on the baseline %.8s, %s", r.Baseline.Commit, ended(r.Baseline.Attempt))
	}
	return text + ")"
}

// commandLine quotes arguments as a POSIX shell reads them.
func commandLine(args []string) string {
	words := make([]string, len(args))
	for i, arg := range args {
		words[i] = arg
		if arg == "" || strings.ContainsAny(arg, " \t\n'\"\\$`&|;<>()*?[]{}#~!") {
			words[i] = "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
		}
	}
	return Line(strings.Join(words, " "))
}

// added tells of a thought or an atom.
func (t *teller) added(n logbook.StoryNode) {
	facts := []string{cmp.Or(n.Kind, string(n.Role))}
	if n.Author != reasoning.ByAgent && n.Author != "" {
		facts = append(facts, "by "+string(n.Author))
	}
	if n.Confidence != nil {
		facts = append(facts, fmt.Sprintf("confidence %.2f", *n.Confidence))
	}
	for _, l := range n.Vertex.Out {
		verb := strings.ReplaceAll(string(l.Kind), "_", " ")
		if l.Kind == reasoning.Verifies && n.Stance != "" {
			verb = string(n.Stance)
		}
		if l.Kind != reasoning.Sequence {
			facts = append(facts, verb+" "+spokenName(l.Vertex))
		}
	}
	if n.Replaced {
		facts = append(facts, "replaced")
	} else if n.Status != reasoning.Open {
		facts = append(facts, "now "+string(n.Status))
	}
	fmt.Fprintf(t, "  %s  %s\n", t.style.Bold(Line(spokenName(n.Vertex))), t.style.Faint(Line(strings.Join(facts, " · "))))
	if n.Text != "" {
		t.WriteString("    " + strings.ReplaceAll(Block(n.Text), "\n", "\n    ") + "\n")
	}
}

// spokenName is what an agent calls a node: a thought's number or an atom's id.
func spokenName(v *reasoning.Vertex) string {
	type thought struct {
		Number float64 `json:"thought_number"`
	}
	switch v.Vocabulary {
	case reasoning.Thoughts:
		return fmt.Sprint("thought ", logbook.Payload[thought](v.Node).Number)
	case reasoning.Atoms:
		return strings.TrimPrefix(v.ID, "a:")
	}
	return v.ID
}
