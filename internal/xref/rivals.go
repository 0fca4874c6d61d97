package xref

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
)

// Rivals is everything in the repository that gives a name a meaning.
type Rivals struct {
	Defs []Def
	// writes are the assignments to a member of that name.
	writes []Use
	// unseen says why there may be more.
	unseen string
}

// Rivals finds the declarations of c's name, and the assignments to it.
func (q *Query) Rivals(c *Claim) *Rivals {
	key := searchKey{resolver: c.Source.resolver, word: c.Word}
	if known := q.rivals[key]; known != nil {
		return known
	}
	r := &Rivals{}
	q.rivals[key] = r
	paths, all := q.sought(c.Source, c.Word, given)
	if !all {
		r.unseen = "a file that was not searched may provide it"
	}
	q.loadAll(paths)
	for _, p := range paths {
		s := q.Load(p)
		if s == nil {
			r.unseen = cmp.Or(r.unseen, p+" was not parsed, and may provide it")
			continue
		}
		for _, d := range s.Symbols.Decls {
			if d.Name == c.Word {
				r.Defs = append(r.Defs, Def{d, s})
			}
		}
		if !s.resolver.Rules().Dynamic {
			continue
		}
		for _, ref := range s.Symbols.RefsTo(c.Word) {
			if ref.Write && ref.Expr.Op == syntax.MemberOp {
				r.writes = append(r.writes, Use{Ref: ref, Source: s})
			}
		}
	}
	return r
}

// rivalSupplier looks for code elsewhere that may give the name to what lacks it,
// or put something else in its place.
func (q *Query) rivalSupplier(c *Claim) string {
	rules := c.Source.resolver.Rules()
	if c.OfModule() || !c.OfMember() && !rules.Dynamic || rules.Overloads || c.Value.Kind == Definition && checked(c) && rules.Dynamic {
		return ""
	}
	rivals := q.Rivals(c)
	why := rivals.unseen
	for _, write := range rivals.writes {
		if lang.IsTest(write.Source.Path) && !c.Test && !c.New {
			continue
		}
		v := q.meaning(write.Source, write.Expr)
		switch same := c.Absent() && c.Break.explains(v); {
		case same && c.New:
			return Works
		case same, v.Kind == Foreign && !c.OfMember() && c.Absent(), v.Kind == Definition && !c.Absent() && v.holds(c.Value.Defs[0]),
			(v.Kind == Unknown || v.Kind == Null) && c.OfMember():
			why = cmp.Or(why, write.Source.Path+" assigns to a member of that name")
		}
	}
	for _, rival := range rivals.Defs {
		if !c.OfMember() || !rival.IsMember() || c.Value.holds(rival) {
			continue
		}
		if rules.Dynamic {
			why = cmp.Or(why, q.duckTyped(c, rival))
		} else {
			why = cmp.Or(why, q.attachedElsewhere(c, rival))
		}
	}
	return why
}

// checked reports whether a compiler holds the use to what is declared.
func checked(c *Claim) bool {
	const unchecked = lang.Untyped | lang.Unbuilt
	return !c.Source.File.Language.Has(unchecked) && !lang.Of(c.Home()).Has(unchecked)
}

// duckTyped weighs a member of another type against a receiver that nothing holds to its own.
func (q *Query) duckTyped(c *Claim, rival Def) string {
	owner := rival.Owner()
	switch {
	case owner == nil:
	case !c.Absent():
		assigned := rival.Kind == syntax.VarDecl && rival.Source.File.Outline().Enclosing(rival.Node.Line()) != nil
		if assigned && q.derives(c.Value.On.Defs[0], Def{owner, rival.Source}) {
			return "a method of " + owner.Name + " assigns to a member of that name"
		}
	case owner.Is(syntax.Abstract) && owner.Name == c.Value.On.Defs[0].Name:
		return "another declaration of " + owner.Name + " may add it"
	case c.New && !checked(c) && owner.Kind == syntax.TypeDecl && c.Value.On.Kind == Instance && !q.constructed(c) && !onSelf(c):
		return "the receiver may be of another type, such as " + cmp.Or(owner.Name, "one in "+rival.Source.Path)
	}
	return ""
}

// attachedElsewhere weighs a method that is declared apart from its type.
func (q *Query) attachedElsewhere(c *Claim, rival Def) string {
	receiver, owner := rival.Receiver, rival.Owner()
	if owner != nil && owner.Receiver != nil {
		receiver = owner.Receiver
	}
	if receiver == nil {
		if owner != nil && owner.Is(syntax.Abstract) && rival.Source.resolver.Rules().SealedModules && !c.OfPledge() {
			return "the trait " + owner.Name + " may provide it"
		}
		return ""
	}
	if receiver.Op == syntax.IndexOp {
		receiver = receiver.X
	}
	switch v := q.meaning(rival.Source, receiver); {
	case v.Kind == Unknown, v.Kind == Definition && (v.Defs[0].Kind == syntax.AliasDecl || v.Defs[0].Kind == syntax.TypeParamDecl):
		return "a method of that name is declared for an alias or a type parameter"
	case v.holds(c.Value.On.Defs[0]):
		return rival.Source.Path + " declares another method of that name for the type"
	}
	return ""
}

// widened looks for code that gives members to the type, object or module as it
// runs, without writing their names as members.
func (q *Query) widened(c *Claim) string {
	marks := c.Source.resolver.Rules().Widening
	if marks == nil || !c.Absent() || c.OfModule() || checked(c) || !q.Exists(c.Home()) {
		return ""
	}
	owner := c.Source.resolver.ModuleName(c.Home())
	if c.OfMember() {
		owner = c.Value.On.Defs[0].Name
	}
	naming, _ := q.Naming(c, longestWord(owner))
	quoting, _ := q.sought(c.Source, c.Word, given)
	for _, p := range slices.Concat([]string{c.Home(), c.Source.Path}, naming, quoting) {
		if text, _ := q.Text(p); !ContainsAny(text, marks...) || q.Load(p) == nil { // Rivals minds unreadable files
			continue
		}
		s := q.Load(p)
		for _, e := range s.Symbols.Widened {
			if e.Name != "" && e.Name != c.Word {
				continue
			}
			q.steps = 0
			target := q.evaluate(s, e.X)
			vague := e.Op == syntax.MemberOp && (e.Name != "" || c.New && c.OfMember() && (p == c.Home() || p == c.Source.Path))
			if q.mayBe(target, c) || vague && target.Kind == Unknown {
				return p + " adds members as it runs"
			}
		}
	}
	return ""
}

// mayBe reports whether v is the module that c is about, or a type or object in its family.
func (q *Query) mayBe(v Value, c *Claim) bool {
	switch {
	case v.Kind == Either:
		return slices.ContainsFunc(v.Args, func(arm Value) bool { return q.mayBe(arm, c) })
	case v.Kind == IsModule:
		return v.Module.Path == c.Home()
	case len(v.Defs) == 0:
		return false
	case c.OfMember():
		return q.derives(v.Defs[0], c.Value.On.Defs[0]) || q.derives(c.Value.On.Defs[0], v.Defs[0])
	}
	return q.Content(q.Whole(ModuleAt(c.Home()))).isInstanceOf(v.Defs[0])
}

// heirs returns the types that derive from t, even through others. all says that none was missed.
func (q *Query) heirs(t Def) (found []Def, all bool) {
	const maxHeirs = 64
	if known, ok := q.descendants[t.Decl]; ok {
		return known.types, known.all
	}
	found, all = []Def{t}, true
	for i := 0; i < len(found) && i < maxHeirs; i++ {
		if found[i].Name == "" {
			continue
		}
		paths, complete := q.sought(t.Source, found[i].Name, 0)
		all = all && complete
		for _, p := range paths {
			if text, _ := q.Text(p); !seemsToExtend(text, found[i].Name) { // the scan has read it
				continue
			}
			s := q.Load(p)
			if s == nil {
				all = false
				continue
			}
			for _, d := range s.Symbols.Decls {
				if heir := (Def{d, s}); len(d.Bases) > 0 && !slices.ContainsFunc(found, heir.Same) && q.derives(heir, t) {
					found = append(found, heir)
				}
			}
		}
	}
	q.descendants[t.Decl] = family{found[1:], all && len(found) <= maxHeirs}
	return q.heirs(t)
}

type family struct {
	types []Def
	all   bool
}

// seemsToExtend reports whether name stands in the header of a type, or is given another name.
func seemsToExtend(text, name string) bool {
	const maxHeader = 400
	for at := range WordOffsets(text, name) {
		before := text[max(0, at-maxHeader):at]
		for _, end := range []string{"{", ":\n", ":\r", ";"} {
			if i := strings.LastIndex(before, end); i >= 0 {
				before = before[i:]
			}
		}
		if ContainsAny(before, "class ", "extends", "implements", "impl ", "impl<") || strings.HasPrefix(text[at+len(name):], " as ") {
			return true
		}
	}
	return false
}

// Ancestry returns t and the types that it derives from. all says that no base
// is out of sight.
func (q *Query) Ancestry(t Def) (types []Def, all bool) {
	types, all = []Def{t}, true
	for i := 0; i < len(types) && i < maxDepth; i++ {
		q.steps = 0
		for _, base := range q.bases(Value{Defs: types[i : i+1]}) {
			all = all && base.Kind == Instance && base.Doubt == "" && len(base.Defs) == 1
			if base.Kind == Instance && !slices.ContainsFunc(types, base.Defs[0].Same) {
				types = append(types, base.Defs...)
			}
		}
	}
	return types, all && len(types) < maxDepth
}

// HasHeirs reports whether a type may derive from t.
func (q *Query) HasHeirs(t Def) bool {
	heirs, all := q.heirs(t)
	return len(heirs) > 0 || !all
}

// Means reports whether e in s certainly stands for d.
func (q *Query) Means(s *Source, e *syntax.Expr, d Def) bool {
	v := q.meaning(s, e)
	return v.holds(d) && v.Doubt == "" && len(v.Defs) == 1
}
