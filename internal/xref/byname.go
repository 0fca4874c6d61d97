package xref

import (
	"bytes"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
)

// nameMatcher is the [Resolver] of a language that has only an outline. It
// resolves nothing, so uses are matched by name.
type nameMatcher struct {
	Defaults
	rules Rules
}

func (m *nameMatcher) Rules() *Rules                            { return &m.rules }
func (*nameMatcher) Reach(Def) Reach                            { return Reach{} }
func (*nameMatcher) Home(s *Source, _ bool) string              { return s.Path }
func (*nameMatcher) ModuleName(p string) string                 { return Stem(p) }
func (*nameMatcher) Module(*Query, *Source, *syntax.Expr) Value { return Value{Lost: true} }
func (*nameMatcher) Free(*Query, *Source, *syntax.Expr) Value   { return Value{Lost: true} }

func (*nameMatcher) InModule(*Query, *Source, Module, string, syntax.Space) Value {
	return Value{Lost: true}
}

func (*nameMatcher) Attached(*Query, Def, string, syntax.Space) Value {
	return Value{Kind: Missing, Doubt: onlyName}
}

const onlyName = "only the name matches"

func (s *Source) byName() bool { return s.resolver.Rules().ByName }

// kinOf lists the other resolvers whose files share names with the one at p,
// where only a match by name can join them: Java for Kotlin, and Kotlin for Java.
func (x *Index) kinOf(p string) (kin []Resolver) {
	own := x.resolverOf(p)
	for _, l := range lang.All() {
		other := x.resolvers[l.Family]
		if l.Kin == lang.Of(p).Kin && other != own && (own.Rules().ByName || other.Rules().ByName) &&
			!slices.Contains(kin, other) && len(x.Files(other)) > 0 {
			kin = append(kin, other)
		}
	}
	return kin
}

// probesByName fits the probe of s to matching by name, and adds one for each of its kin.
func (q *Query) probesByName(s *subject, p *probe) []*probe {
	if s.Source.byName() && p.name != "" {
		if p.name = longestWord(p.name); p.name == "" || !s.NameNode.Named() && !s.Is(syntax.Constructor) {
			p.reach = Reach{Prefix: p.from} // an operator or accessor
		}
	}
	probes := []*probe{p}
	if p.reach.Prefix != p.from {
		for _, resolver := range q.kinOf(p.from) {
			probes = append(probes, &probe{name: p.name, resolver: resolver, from: p.from, needs: used, owner: p.owner, module: Stem(p.from)})
		}
	}
	return probes
}

// matchName decides whether ref may be a use of d, going by the name alone.
func matchName(d Def, source *Source, ref syntax.Ref) Use {
	use := Use{Ref: ref, Source: source, Tie: ByName, Doubt: onlyName, Bound: true}
	if d.Is(syntax.Constructor) && (ref.Call == nil || ref.Name != d.ownerName()) ||
		!d.Is(syntax.Constructor) && !mayMean(d, source, ref) || hidden(d, source, ref) || source.Path != d.Source.Path && isPrivate(d) {
		use.Tie = unrelated
	}
	return use.inPlace()
}

// isPrivate reports whether only d's own file can use it. A partial class or a trait spans several.
func isPrivate(d Def) bool {
	if !d.NameNode.Ok() || !d.Node.Contains(d.NameNode) {
		return false
	}
	modifiers, text := d.Node.Text()[:d.NameNode.StartByte()-d.Node.StartByte()], d.Source.File.Text
	return (HasWord(modifiers, "private") || HasWord(modifiers, "fileprivate")) && !HasWord(text, "partial") && !HasWord(text, "trait")
}

// hidden reports whether a bare name has a nearer meaning than d.
func hidden(d Def, source *Source, ref syntax.Ref) bool {
	if ref.Expr.Op != syntax.NameOp {
		return false
	}
	near, ok := inScope(source, ref)
	return ok && !near.Same(d) && near.Kind != syntax.ImportDecl &&
		(near.Local() || source.Path != d.Source.Path && !isPrototype(near) && !d.Is(syntax.Constructor) && !d.IsMember())
}

// inScope finds what the scopes around a name declare it to be.
func inScope(source *Source, ref syntax.Ref) (Def, bool) {
	for scope := source.Symbols.ScopeAt(ref.Node); scope != nil; scope = scope.Parent {
		if decls := scope.Lookup(ref.Name); decls != nil {
			return Def{decls[max(0, slices.IndexFunc(decls, func(d *syntax.Decl) bool { return !d.Is(syntax.Abstract) }))], source}, true
		}
	}
	return Def{}, false
}

// mayMean reports whether what qualifies a name allows it to be d.
func mayMean(d Def, source *Source, ref syntax.Ref) bool {
	switch {
	case ref.Expr.Op != syntax.MemberOp:
		return true
	case !d.IsMember():
		qualifier := ref.Expr.X.LastName() // a namespace, or the class that Java sees a Kotlin file as
		return qualifier != "" && (isSelf(qualifier) || HasWord(d.Source.File.Text, qualifier) || strings.HasPrefix(qualifier, Stem(d.Source.Path)))
	}
	return plausible(d, source, ref)
}

func isSelf(name string) bool { return WordList("this self Self static $this").Has(name) }

// tied reports whether more than a common name suggests that ref means d.
func tied(d Def, source *Source, ref syntax.Ref) bool {
	if !d.IsMember() || !isCommon(d.Name) {
		return true
	}
	owner, receiver := d.ownerName(), strings.Trim(ref.Expr.X.LastName(), "$@_")
	if ref.Expr.Op != syntax.MemberOp || isSelf(receiver) {
		return source.Path == d.Source.Path || HasWord(source.File.Text, owner)
	}
	return owner != "" && (receiver == owner || len(receiver) > 2 && (related(receiver, owner) || related(owner, receiver)) && HasWord(source.File.Text, owner))
}

// isCommon reports whether libraries are likely to have a member of that name too.
func isCommon(name string) bool {
	const common WordList = `tostring tos toa toh toi tosym tojson toarray tolist hashcode gethashcode gettype getname getvalue getkey getid
		getmessage getcode getpath getclass setvalue setname isempty hasnext hasvalue trygetvalue containskey indexof startswith endswith
		foreach addall addrange removeall pushback cstr compareto getenumerator disposeasync rawvalue respondto`
	words := lang.Words(name)
	return len(words) < 2 || common.Has(strings.Join(words, ""))
}

// isPrototype reports whether d only announces a function or variable that is defined elsewhere.
func isPrototype(d Def) bool {
	if d.Node.Is(lang.Function) || !d.Node.Is(lang.Declarator) {
		return false
	}
	return d.Is(syntax.Abstract) && !HasWord(d.Node.Text(), "virtual") || strings.HasPrefix(d.Node.Text(), "extern ")
}

// seemsDeclared guesses from its line alone whether the name from at to end is declared there.
func seemsDeclared(data []byte, at, end int) bool {
	const (
		reach               = 200
		keywords   WordList = "class struct enum union interface protocol trait module object record def fun func function define typealias let var val const case"
		statements WordList = "return new await throw else in yield try if unless puts is as to and or not do"
	)
	before := data[max(0, at-reach):at]
	before = before[bytes.LastIndexByte(before, '\n')+1:]
	after := bytes.TrimLeft(data[end:], " \t")
	next := func(chars string) bool { return len(after) > 0 && strings.IndexByte(chars, after[0]) >= 0 }
	lead := bytes.TrimSpace(before)
	if bytes.HasSuffix(lead, []byte("::")) || bytes.HasSuffix(lead, []byte(".")) { // void Type::name, or def self.name
		lead = lead[:bytes.LastIndexAny(lead, " \t*&")+1]
		if lead = bytes.TrimSpace(lead); len(lead) == 0 {
			return len(before) > 0 && before[0] > ' ' && next("(")
		}
	}
	if len(lead) == 0 {
		return len(before) == 0 && next("(") || Capitalised(string(data[at:end])) && next("=,")
	}
	last, word := lead[len(lead)-1], ""
	EachWord(lead, func(w []byte) { word = string(w) })
	switch {
	case lead[0] == '/' || lead[0] == '*' || lead[0] == '#' && word != "define":
		return false
	case lang.IsWordByte(last) && keywords.Has(word):
		return true
	case bytes.ContainsAny(lead, `="`) || bytes.Count(lead, []byte("(")) > bytes.Count(lead, []byte(")")) || statements.Has(word):
		return false
	}
	return (lang.IsWordByte(last) || strings.IndexByte("*&>]?}", last) >= 0 && !bytes.HasSuffix(lead, []byte("->"))) && next("({=;[\r\n")
}
