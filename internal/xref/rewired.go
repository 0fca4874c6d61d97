package xref

import (
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
)

// rewired asks whether running code assigns to one of the special members that
// say what c's type inherits, or what its function takes.
func (q *Query) rewired(c *Claim) string {
	if c.OfModule() || c.Absent() && !c.OfMember() || checked(c) {
		return ""
	}
	names := []string{c.Word}
	if c.OfMember() {
		types, _ := q.Ancestry(c.Value.On.Defs[0])
		for _, t := range types {
			names = append(names, t.Name)
		}
	}
	for _, special := range strings.Fields(string(c.Source.resolver.Rules().Rewiring)) {
		paths, _ := q.Naming(c, special)
		for _, p := range paths {
			text, _ := q.Text(p) // the scan has read it
			for line := range strings.Lines(text) {
				target, rest, _ := strings.Cut(line, "."+special)
				assigns := strings.HasPrefix(strings.TrimLeft(rest, " +|"), "=") && !strings.HasPrefix(strings.TrimSpace(rest), "==")
				if assigns && slices.ContainsFunc(lang.Names(target), func(name string) bool { return name == "cls" || slices.Contains(names, name) }) {
					return p + " assigns to " + special
				}
			}
		}
	}
	return ""
}

// lent asks whether the method that holds the use is taken from its type, to run
// on an object of another.
func (q *Query) lent(c *Claim) string {
	method := c.Source.File.Outline().Enclosing(c.Line())
	rules := c.Source.resolver.Rules()
	if checked(c) || !onSelf(c) || c.Value.On.Kind != Instance || method == nil || method.Name == "" || method.Name == rules.Constructor {
		return ""
	}
	owner := c.Value.On.Defs[0].Name
	paths, _ := q.Naming(c, owner)
	for _, p := range paths {
		if text, _ := q.Text(p); HasWord(text, owner+"."+method.Name) || HasWord(text, owner+".prototype."+method.Name) { // the scan has read it
			if s := q.Load(p); s == nil || slices.ContainsFunc(s.Symbols.RefsTo(method.Name), func(ref syntax.Ref) bool {
				object := ref.Node.Parent().Slot(lang.Object).Text()
				return !ref.Write && (object == owner || object == owner+".prototype")
			}) {
				return p + " may run " + method.Name + " on an object of another type"
			}
		}
	}
	return ""
}
