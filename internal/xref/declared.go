package xref

import (
	"bytes"
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/packets"
)

// Declaration is where a name is declared.
type Declaration struct {
	packets.Place
	Qualified string
	Test      bool
}

var beforeDeclaredName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(\b(class|struct|interface|enum|trait|type|record|module|object|protocol|const|let|var|val|static|def|fn|fun|func|function)\*?|^func \(.*\)) +$`)
})

// Declarations finds what a name, which may be qualified, could stand for in a
// file or, if within is empty, in the repository. complete is false if files that
// seem to declare it went unread.
func (x *Index) Declarations(ctx context.Context, name, within string) (found []Declaration, complete bool) {
	const likely = 2
	q := x.newQuery(ctx, 2*usesBudget)
	owner, last := splitName(name)
	paths := []string{within}
	if within == "" {
		paths = slices.DeleteFunc(slices.Clone(q.Tree.Paths()), func(p string) bool { return ThirdParty(p) || !lang.Of(p).IsSource() })
	}
	var mu sync.Mutex
	var hits []hit
	complete = last != "" && q.read(paths, func(p string, data []byte) {
		if owner != "" && !bytes.Contains(data, []byte(owner)) && !strings.Contains(strings.ToLower(p), strings.ToLower(owner)) {
			return
		}
		if score := declaring(data, last); score > 0 {
			mu.Lock()
			defer mu.Unlock()
			hits = append(hits, hit{p, len(data), score})
		}
	})
	slices.SortFunc(hits, func(a, b hit) int { return cmp.Or(b.score-a.score, strings.Compare(a.path, b.path)) })
	var byPath []Declaration // the owner names only their file or folder
	for _, h := range hits {
		declared, read := q.declaredIn(h.path, last)
		complete = complete && (read || h.score < likely)
		for _, d := range declared {
			if holder, _ := splitName(d.Qualified); holder == owner {
				found = append(found, d)
			} else if owner == "" || holder == "" && HasWord(strings.ToLower(d.Path), strings.ToLower(owner)) {
				byPath = append(byPath, d)
			}
		}
	}
	if owner == "" || found == nil {
		found = append(found, byPath...)
	}
	return found, complete
}

// declaring scores how much a file looks as if it declared name: 0 if it only
// selects it from something, and 2 if a line has the shape of a declaration.
func declaring(data []byte, name string) (score int) {
	const reach = 200
	for at := range WordOffsets(data, name) {
		before := data[max(0, at-reach):at]
		before = before[bytes.LastIndexByte(before, '\n')+1:]
		rest, _, _ := bytes.Cut(data[at:min(len(data), at+reach)], []byte("\n"))
		switch {
		case beforeDeclaredName().Match(before), definedAt(string(before)+string(rest)) == name:
			return 2
		case !bytes.HasSuffix(before, []byte(".")), bytes.HasPrefix(rest, []byte(name+" =")):
			score = 1
		}
	}
	return score
}

// declaredIn goes by the shape of lines in a language that has no grammar.
func (q *Query) declaredIn(path, name string) (found []Declaration, read bool) {
	if q.resolverOf(path) == nil {
		text, err := q.Text(path)
		for i, line := range strings.Split(text, "\n") {
			if strings.Contains(line, name) && definedAt(line) == name {
				found = append(found, Declaration{packets.Place{Path: path, Line: i + 1}, name, lang.IsTest(path)})
			}
		}
		return found, err == nil
	}
	source := q.Load(path)
	if source == nil {
		return nil, false
	}
	for _, d := range source.Symbols.Decls {
		if d.Name == name && nameable(d) {
			line := d.Node.Line()
			if d.NameNode.Ok() {
				line = d.NameNode.Line()
			}
			found = append(found, Declaration{packets.Place{Path: path, Line: line}, d.Qualified(), inTest(source, d.Node)})
		}
	}
	return found, true
}
