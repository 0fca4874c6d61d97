package rust

import (
	"bytes"
	"slices"
	"sync"

	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/internal/xref"
)

// implFiles indexes the crate that holds p. A macro is listed as "!name".
func (r *resolver) implFiles(q *xref.Query, p string) map[string][]string {
	dir := xref.Folder(r.root(p))
	return r.impls.Get(dir, func() map[string][]string {
		files := map[string][]string{}
		var mu sync.Mutex
		// A file that cannot be read is reported by the scan for uses.
		_, _ = r.x.Tree.Scan(q.Ctx, xref.WithPrefix(r.x.Files(r), dir), func(p string, data []byte) {
			words := implWords(data)
			mu.Lock()
			defer mu.Unlock()
			for word := range words {
				files[word] = append(files[word], p)
			}
		})
		for _, list := range files {
			slices.Sort(list)
		}
		return files
	})
}

// implWords returns the capitalised words in the headers of impl blocks, and the macros defined.
func implWords(data []byte) map[string]bool {
	const maxHeader = 300
	words := map[string]bool{}
	for at := range xref.WordOffsets(data, "impl") {
		header, _, _ := bytes.Cut(data[at:min(at+maxHeader, len(data))], []byte("{"))
		if before := bytes.TrimRight(data[:at], " \t"); len(before) == 0 || before[len(before)-1] == '\n' || bytes.HasSuffix(before, []byte("unsafe")) {
			xref.EachWord(header, func(word []byte) {
				if 'A' <= word[0] && word[0] <= 'Z' {
					words[string(word)] = true
				}
			})
		}
	}
	for at := range xref.WordOffsets(data, "macro_rules! ") {
		words["!"+xref.LeadingWord(string(data[at+len("macro_rules! "):min(at+maxHeader, len(data))]))] = true
	}
	return words
}

func (r *resolver) Attached(q *xref.Query, t xref.Def, name string, space syntax.Space) xref.Value {
	absent := xref.Value{Kind: xref.Missing}
	if t.Is(syntax.Abstract) {
		return absent.Doubting("another trait may provide it")
	}
	if t.Node.Is(lang.Variant) && space != syntax.FieldSpace && t.Owner() != nil {
		return q.InType(t.Source, xref.Value{Kind: xref.Instance, Defs: []xref.Def{{Decl: t.Owner(), Source: t.Source}}}, name, space)
	}
	if rustCommonMethods.Has(name) {
		absent.Doubt = "a derive or a blanket impl may provide it"
	}
	// Traits and Deref targets are resolved last, as each may cost a parse.
	type source struct {
		value func() xref.Value
		deref bool
	}
	var traits []source
	search := func(p string) xref.Value {
		s := q.Load(p)
		if s == nil {
			absent.Doubt, absent.Lost = p+" was not parsed", true
			return absent
		}
		var found []*syntax.Decl
		for _, impl := range s.Symbols.Methods("") {
			if impl.Kind != syntax.ImplDecl || impl.Receiver.LastName() != t.Name {
				continue
			}
			if of := q.Instantiate(s, impl.Receiver, nil); of.Kind == xref.Instance && !of.Defs[0].Same(t) {
				continue
			}
			found = append(found, xref.Visible(impl.Members.Lookup(name), &syntax.Expr{Space: space})...)
			if impl.Members.Open || impl.Is(syntax.Decorated) || impl.Node.HasError() {
				absent = absent.Doubting("a macro may add methods to " + t.Name)
			}
			for _, target := range impl.Members.Lookup("Target") {
				traits = append(traits, source{func() xref.Value { return q.Instantiate(s, target.Type, nil) }, true})
			}
			if impl.Bases != nil && space != syntax.FieldSpace && !rustPlainTraits.Has(impl.Bases[0].LastName()) && (q.Thorough || p == t.Source.Path) {
				traits = append(traits, source{func() xref.Value { return q.Instantiate(s, impl.Bases[0], nil) }, false})
			}
		}
		if s.Symbols.Top.Open && xref.HasWord(s.File.Text, "fn "+name) {
			absent = absent.Doubting("a macro may add methods to " + t.Name)
		}
		if found == nil {
			return absent
		}
		return q.Declared(s, found)
	}
	if v := search(t.Source.Path); v.Found() {
		return v
	}
	if space != syntax.FieldSpace {
		for _, p := range r.implFiles(q, t.Source.Path)[t.Name] {
			if p != t.Source.Path && (q.Thorough || q.Mentions(p, "fn "+name)) {
				if v := search(p); v.Found() {
					return v
				}
			}
		}
	}
	for _, trait := range traits {
		v := q.Member(t.Source, trait.value(), name, space)
		if v.Found() {
			return v
		}
		if v.Kind != xref.Missing || trait.deref && v.Doubt != "" {
			absent = absent.Doubting("a trait or Deref may provide it")
		}
	}
	return absent
}
