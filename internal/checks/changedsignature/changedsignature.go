// Package changedsignature proves that a call no longer fits its function.
package changedsignature

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/checks/code"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/internal/xref"
	"github.com/tracecheck/tracecheck/packets"
)

// Check finds the calls that fitted a function's old parameters and do not fit its new ones.
var Check = &checks.Check{
	ID:      "changed-signature",
	Kind:    packets.Proven,
	Summary: "A call fitted a function's parameters before the change, and no longer does.",
	Doc: "It compares the number of arguments, Python's keywords and the number of Go's results. It does not compare types. " +
		"A field that is added to a dataclass or a record, and a class's first constructor, count too. " +
		"There is one finding for each function, with all such calls in `related`.\n\n" +
		"It is a lead when the function is decorated or exists in several builds. " +
		"JavaScript allows any number of arguments, so there it is a lead too, and only for a call whose arguments have shifted " +
		"or that lacks one which the function dereferences. It stays quiet for a call that spreads its arguments, " +
		"or that an override or an inherited overload may take.",
	Tests: true,
	Needs: []lang.Role{lang.Call},
	Rank:  0.65,
	Run:   run,
}

func run(p *checks.Pass) {
	var changed []xref.Revision
	var defs []xref.Def
	for _, f := range p.Files {
		for _, r := range p.After.Revisions(f.File) {
			if narrowed(r) {
				changed, defs = append(changed, r), append(defs, r.After[0])
			}
		}
	}
	if defs == nil {
		return
	}
	for i, uses := range p.After.Calls(p.Context, defs, p.Paths(), func(i int, call *syntax.Call) bool {
		return breaks(changed[i], call, true) || breaks(changed[i], call, false)
	}) {
		r := changed[i]
		uses = slices.DeleteFunc(uses, func(u xref.Use) bool {
			return u.Tie != xref.Direct || u.Excused || !breaks(r, u.Call, u.Bound) || harmless(r, u)
		})
		if uses = p.After.CertifyCalls(p.Context, uses, p.Change.Files); len(uses) == 0 {
			continue
		}
		d := r.After[0]
		name := strings.TrimSuffix(d.Qualified(), "."+syntax.Initializer)
		p.ReportUses(uses, func(uses []xref.Use) checks.Finding {
			return checks.Finding{
				Hypothesis: fmt.Sprintf("The signature of `%s` changed in %s, and it is still called in the old way here%s: this call %s.",
					name, d.Source.Path, checks.Elsewhere(uses), xref.Misfit(d.Decl, uses[0].Call, uses[0].Bound)),
				Reproduce: checks.Exercise(uses[0], name),
				Detail:    name,
				Cause:     p.CauseAt(r.Before[0].Source.Path, r.Before[0].Node.Line()),
			}
		})
	}
}

// breaks reports whether a call fits some old overload and no new one.
func breaks(r xref.Revision, call *syntax.Call, bound bool) bool {
	fits := func(d xref.Def) bool { return xref.Misfit(d.Decl, call, bound) == "" }
	return call != nil && slices.ContainsFunc(r.Before, fits) && !slices.ContainsFunc(r.After, fits)
}

// narrowed reports whether any call could break, by trying the extreme ones.
func narrowed(r xref.Revision) bool {
	if d := r.After[0]; d.Is(syntax.Decorated) && d.Source.File.Language.Family == lang.Script {
		return false // callers see its declared type
	}
	for _, old := range r.Before {
		if old.Is(syntax.Property) || garbled(old) || garbled(r.After[0]) {
			return false
		}
		var calls []*syntax.Call
		for args := range len(old.Params) + 2 {
			required := &syntax.Call{Args: args, Takes: old.Results}
			every := *required
			for _, param := range old.Params[min(args, len(old.Params)):] {
				if old.Source.File.Language.Family != lang.Python || param.Rest || param.Self {
					continue
				}
				if every.Keywords = append(every.Keywords, param.Name); !param.Optional {
					required.Keywords = append(required.Keywords, param.Name)
				}
			}
			unknown := every
			unknown.Keywords = append(slices.Clone(every.Keywords), "*")
			calls = append(calls, required, &every, &unknown)
		}
		if slices.ContainsFunc(calls, func(call *syntax.Call) bool { return breaks(r, call, false) }) {
			return true
		}
	}
	return false
}

// garbled reports whether a syntax error lies in a function outside its body.
func garbled(d xref.Def) bool {
	function := d.Node
	if !code.IsFunction(function) {
		function = cmp.Or(function.Slot(lang.Value, lang.Right), function)
	}
	// Recovery may leave the start of a broken body between the signature and what it takes for the body.
	signature := function.Slot(lang.Result, lang.Parameters, lang.OnlyParameter)
	for child := range function.AllChildren() {
		if child.HasError() && !child.Fills(lang.Body) && (!signature.Ok() || child.StartByte() < signature.EndByte() || function.Language().Folding != nil) {
			return true
		}
	}
	return false
}

func untyped(r xref.Revision, u xref.Use) bool {
	return u.Source.File.Language.Has(lang.Untyped) || r.After[0].Source.File.Language.Has(lang.Untyped)
}

// harmless reports whether a JavaScript call only passes something that is now
// ignored, or leaves out something that the function can do without.
func harmless(r xref.Revision, u xref.Use) bool {
	if !untyped(r, u) {
		return false
	}
	before, after := r.Before[0].Params, r.After[0].Params
	for i := range min(u.Call.Args, len(before), len(after)) {
		shifted := func(p syntax.Param) bool { return p.Name == before[i].Name }
		if before[i].Name != after[i].Name && (slices.ContainsFunc(after, shifted) || len(after) < len(before)) {
			return false
		}
	}
	if u.Call.Args >= len(after) {
		return true
	}
	name, body := after[u.Call.Args].Name, r.After[0].Node.Text()
	has := func(forms ...string) bool {
		return slices.ContainsFunc(forms, func(form string) bool { return strings.Contains(body, strings.Replace(form, "_", name, 1)) })
	}
	return !has(" _.", "(_.", " _[", " _(") || has("if (_)", "!_", "_ ?", "_?.", "_ ||", "_ &&", "_ ==", "_ !=", "typeof _")
}
