package evidence

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/digest"
	"github.com/tracecheck/tracecheck/internal/secrets"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/internal/xref"
	"github.com/tracecheck/tracecheck/packets"
	"github.com/tracecheck/tracecheck/verify"
)

// Finder quotes what cross-references find. It is a [verify.Gatherer].
type Finder struct {
	*Files
	Index  *xref.Index
	Parses *syntax.Cache
}

// rolesFor says where each kind of missing evidence is found. A value is checked,
// or a failure handled, either in what the code calls or in what calls it.
var rolesFor = map[verify.Missing][]packets.Role{
	verify.MissingCaller:   {packets.Caller},
	verify.MissingTest:     {packets.Test},
	verify.MissingContract: {packets.Contract, packets.Dependency},
	verify.MissingHandling: {packets.Dependency, packets.Caller},
}

// Gather implements [verify.Gatherer].
func (f *Finder) Gather(ctx context.Context, claim verify.Claim, want verify.Missing) []packets.Evidence {
	have := slices.Clone(claim.Evidence)
	for _, role := range rolesFor[want] {
		for _, e := range f.Quote(f.Index.More(ctx, claim.Candidate.Path, claim.Candidate.Range, role, have).Evidence) {
			e.Tier = packets.Core // it was asked for
			have = append(have, e)
		}
	}
	return have[len(claim.Evidence):]
}

// maxNames is how many of a claim's names are looked up.
const maxNames = 6

// Named quotes the code behind the names that a claim about some lines uses,
// less what have shows already. See [xref.Index.Named].
func (f *Finder) Named(ctx context.Context, path string, lines collect.Range, names []string, have []packets.Evidence) (found []packets.Evidence) {
	for _, e := range f.Quote(f.Index.Named(ctx, path, lines, names[:min(len(names), maxNames)])) {
		if !Shows(slices.Concat(have, found), e) {
			found = append(found, e)
		}
	}
	return found
}

// Shows reports whether an excerpt that is sent holds e: all of a definition, or
// the line that a use is there for.
func Shows(have []packets.Evidence, e packets.Evidence) bool {
	lines := e.Range()
	if e.Line > 0 && e.Role != packets.Dependency {
		lines = collect.Range{Start: e.Line, End: e.Line}
	}
	return slices.ContainsFunc(have, func(h packets.Evidence) bool {
		return h.Tier != packets.Aside && h.Path == e.Path && h.Range().Contains(lines.Start) && h.Range().Contains(lines.End)
	})
}

var namePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("(`?)([A-Za-z_$][\\w$]*(?:(?:\\.|::)[A-Za-z_$][\\w$]*)*)([(`]?)")
})

// NamesIn lists the words of a sentence that are written as code: in backticks,
// called, qualified, or with an inner capital or underscore.
func NamesIn(sentence string) (names []string) {
	for _, m := range namePattern().FindAllStringSubmatch(sentence, -1) {
		name := m[2]
		shaped := strings.ContainsAny(name, "_.:") || strings.ToLower(name[1:]) != name[1:] && strings.ToUpper(name) != name
		if (m[1] != "" || m[3] != "" || shaped) && len(name) > 2 && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// Function returns the function that a reader would say holds a line: the
// innermost with a name, else the outermost. It is nil if there is none.
func (f *Finder) Function(path string, line int) *syntax.Function {
	file, err := f.File(path)
	if err != nil {
		return nil
	}
	parsed := f.Parses.Parse(path, file.whole)
	if parsed == nil {
		return nil
	}
	fn := parsed.Outline().Enclosing(line)
	for fn != nil && fn.Name == "" && fn.Parent != nil {
		fn = fn.Parent
	}
	return fn
}

// Digest identifies the code of the function that holds a line, or else the line
// itself. Comments and the amount of white space do not affect it.
func (f *Finder) Digest(path string, line int) string {
	var code strings.Builder
	if fn := f.Function(path, line); fn != nil {
		text, from := fn.Node.File().Text, fn.Node.StartByte()
		fn.Node.Walk(func(n syntax.Node) bool {
			if n.IsComment() {
				code.WriteString(text[from:n.StartByte()])
				from = n.EndByte()
			}
			return !n.IsComment()
		})
		code.WriteString(text[min(from, fn.Node.EndByte()):fn.Node.EndByte()])
	} else if file, err := f.File(path); err == nil && file.PastEnd(line) == nil {
		code.WriteString(file.Raw[line-1])
	}
	return "v1:" + digest.Of(strings.Fields(secrets.File(path, code.String()).String()))[:32]
}
