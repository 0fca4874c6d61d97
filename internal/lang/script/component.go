package script

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	sitter "github.com/smacker/go-tree-sitter"
	"github.com/smacker/go-tree-sitter/javascript"
	"github.com/smacker/go-tree-sitter/typescript/tsx"
	"github.com/smacker/go-tree-sitter/typescript/typescript"

	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/internal/xref"
)

// component is a format that holds scripts and a template. Its mask leaves the
// scripts, and each expression of the template as a statement.
type component struct {
	name string
	// attribute exposes an attribute that starts at an offset, whose name and value
	// have the given ends. The value includes its quotes, and may be empty.
	attribute func(m *masker, start, nameEnd, valueStart, valueEnd int)
	// braces exposes what starts with the brace at an offset, and returns its end.
	braces func(m *masker, at int) int
}

var (
	vue    = &component{"vue", vueAttribute, vueBraces}
	svelte = &component{"svelte", svelteAttribute, svelteBraces}
)

var (
	scriptBlock = pattern(`(?is)<!--.*?-->|<script(\s(?:[^>"']|"[^"]*"|'[^']*')*)?>(.*?)</script\s*>`)
	scriptLang  = pattern(`\blang=["']?(tsx?|typescript)\b`)
)

func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// block is where a script element, its attributes and its code are.
type block struct {
	attributes           string
	start, from, to, end int
}

func scriptBlocks(text string) (blocks []block) {
	const maxScripts = 64
	scripts := slices.DeleteFunc(scriptBlock().FindAllStringSubmatchIndex(text, -1), func(m []int) bool { return m[4] < 0 })
	for _, m := range scripts[:min(len(scripts), maxScripts)] {
		b := block{attributes: text[max(m[2], 0):max(m[3], 0)], start: m[0], from: m[4], to: m[5], end: m[1]}
		// An element that holds data, or that lies in the page's head, is not the component's own.
		inHead := strings.LastIndex(text[:b.start], "<svelte:head") > strings.LastIndex(text[:b.start], "</svelte:head")
		if !inHead && !strings.Contains(b.attributes, "json") {
			blocks = append(blocks, b)
		}
	}
	return blocks
}

func (c *component) language() *lang.Language {
	variant := func(grammar func() *sitter.Language, traits lang.Traits) *lang.Language {
		l := dialect(c.name, grammar, traits, "."+c.name)
		l.Kin, l.Mask = lang.Script, func(text string) string { return c.mask(text, true) }
		l.Retries = []func(string) string{
			func(text string) string { return newer(c.mask(text, true)) },
			func(text string) string { return newer(c.mask(text, false)) },
		}
		return l
	}
	plain := variant(javascript.GetLanguage, lang.Unbuilt|lang.Untyped)
	typed, tagged := variant(typescript.GetLanguage, 0), variant(tsx.GetLanguage, 0)
	typed.Variant = func(text string) *lang.Language {
		for _, b := range scriptBlocks(text) {
			if m := scriptLang().FindStringSubmatch(b.attributes); m != nil && m[1] == "tsx" {
				return tagged
			} else if m != nil {
				return typed
			}
		}
		return plain
	}
	return typed
}

func (c *component) mask(text string, template bool) string {
	m := &masker{component: c, text: text, bytes: []byte(text), out: []byte(text), template: template}
	lang.Blank(m.out)
	at := 0
	for _, b := range scriptBlocks(text) {
		m.markup(at, b.start)
		copy(m.out[b.from:], text[b.from:b.to])
		m.out[b.start], m.out[b.to], m.used, at = ';', ';', b.to+1, b.end
	}
	m.markup(at, len(text))
	return string(m.out)
}

func isComponent(l *lang.Language) bool { return l.Name == vue.name || l.Name == svelte.name }

var (
	// binders match the parts of a template that give it names of its own.
	binders = pattern(`(?:v-for|v-slot[^\s=]*|slot-scope|\s#[^\s=]+)=(?:"[^"]*"|'[^']*')|\slet:[^>]*|` +
		`\{\s*(?:#each|#await|#snippet|:then|:catch|@const)\b.*`)
	// reactive matches what a Svelte statement assigns to, and so declares.
	reactive = pattern(`(?m)^\s*\$:[^=;]*=`)
)

// suppliedByComponent reports whether a component may have a name that its script does not declare.
func suppliedByComponent(s *xref.Source, n syntax.Node, name string) bool {
	text := s.File.Text
	holds := func(part string) bool { return xref.HasWord(part, name) }
	declared := s.Symbols.Top.Lookup(name) != nil
	if !declared && slices.ContainsFunc(reactive().FindAllString(text, -1), holds) {
		return true
	}
	setup := s.File.Language.Name == svelte.name
	for _, b := range scriptBlocks(text) {
		if b.from <= n.StartByte() && n.StartByte() < b.to {
			return false
		}
		setup = setup || xref.HasWord(b.attributes, "setup")
	}
	if !setup || slices.ContainsFunc(binders().FindAllString(text, -1), holds) {
		return true
	}
	// A Vue template also sees the props, and the components that the app registers.
	isTag := n.StartByte() > 0 && text[n.StartByte()-1] == '<'
	return !declared && s.File.Language.Name == vue.name && (isTag || xref.HasWord(text, "defineProps") || xref.HasWord(text, "props"))
}
