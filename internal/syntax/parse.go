package syntax

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	sitter "github.com/smacker/go-tree-sitter"

	"github.com/tracecheck/tracecheck/internal/lang"
)

const (
	maxBytes = 2 << 20
	// maxTokens bounds the parser's memory, which is some hundreds of bytes for each.
	maxTokens    = 700_000
	maxDepth     = 1000
	parseTimeout = 10 * time.Second
	// A file is minified when it is past minifiedBytes and its lines average
	// more than minifiedLine.
	minifiedBytes = 4096
	minifiedLine  = 500
)

// The reasons why a file has no tree.
var (
	ErrNoGrammar = errors.New("its language has no grammar")
	ErrTooLarge  = errors.New("it is larger than 2 MiB")
	ErrTooDense  = errors.New("it has more than 700,000 tokens")
	ErrMinified  = errors.New("it looks minified")
	ErrTooDeep   = errors.New("it nests more than 1000 levels deep")
	ErrTimeout   = errors.New("parsing it took more than 10 s")
)

// Cache parses each text once for each language. It is safe for concurrent
// use, and keeps every tree until it is itself dropped.
type Cache struct {
	mu      sync.Mutex
	entries map[cacheKey]*cacheEntry
}

type cacheKey struct {
	language *lang.Language
	text     string
}

type cacheEntry struct {
	bodies func() []lang.Extent
	once   sync.Once
	file   *File
	err    error
}

// NewCache returns an empty cache.
func NewCache() *Cache {
	if len(lang.All()) == 0 {
		panic("syntax: no language is registered; import internal/lang/all")
	}
	return &Cache{entries: map[cacheKey]*cacheEntry{}}
}

// Parse returns the tree of a file, or nil if it has none.
func (c *Cache) Parse(path, text string) *File {
	file, _ := c.Try(path, text)
	return file
}

// Try is like [Cache.Parse] and also says why a file has no tree.
func (c *Cache) Try(path, text string) (*File, error) {
	return c.load(lang.Of(path), text, parseOptions{})
}

// parseOptions apply only if a text is not yet in the cache.
type parseOptions struct {
	// inspect is called while the C tree is open. Nothing is folded then.
	inspect func(*File, *sitter.Node)
	last    *lastTree
	bodies  []lang.Extent // those to fold
}

func (c *Cache) load(language *lang.Language, text string, o parseOptions) (*File, error) {
	if !language.Parsed() {
		return nil, ErrNoGrammar
	}
	entry := c.entry(language, text)
	entry.once.Do(func() {
		o.bodies = entry.bodies()
		entry.file, entry.err = parse(language, text, o)
	})
	return entry.file, entry.err
}

func (c *Cache) entry(language *lang.Language, text string) *cacheEntry {
	key := cacheKey{language, text}
	c.mu.Lock()
	defer c.mu.Unlock()
	entry := c.entries[key]
	if entry == nil {
		entry = &cacheEntry{bodies: sync.OnceValue(func() []lang.Extent {
			if len(text) < minFolded || len(text) > maxBytes {
				return nil
			}
			return foldable(language, text, minFoldedBody)
		})}
		c.entries[key] = entry
	}
	return entry
}

func parse(language *lang.Language, text string, o parseOptions) (*File, error) {
	lines := strings.Count(text, "\n") + 1
	switch {
	case len(text) > maxBytes:
		return nil, ErrTooLarge
	case len(text) > minifiedBytes && len(text)/lines > minifiedLine:
		return nil, ErrMinified
	}
	if language.Variant != nil {
		language = language.Variant(text)
	}
	file := &File{Language: language, Text: text, grammar: grammarOf(language), lineStarts: lineStarts(text, lines)}
	if o.inspect == nil && file.parseFolded(o.bodies, o) {
		return file, nil
	}
	if err := file.parseText(text, parseTimeout, o); err != nil {
		return nil, err
	}
	if file.hasErrors && o.inspect == nil {
		// Folding keeps an error within its body.
		folded := &File{Language: language, Text: text, grammar: file.grammar, lineStarts: file.lineStarts}
		if folded.parseFolded(foldable(language, text, 0), parseOptions{}) && !folded.hasErrors {
			return folded, nil
		}
	}
	return file, nil
}

// parseText gives f the nodes of text.
func (f *File) parseText(text string, limit time.Duration, o parseOptions) error {
	source, deadline := text, time.Now().Add(limit)
	if f.Language.Mask != nil {
		source = f.Language.Mask(text)
	}
	if len(source) > maxTokens && countTokens(source) > maxTokens {
		return ErrTooDense
	}
	earlier := o.last.editedTo(source)
	tree, err := f.grammar.parse(source, earlier, limit)
	if err == nil && earlier != nil && tree.RootNode().HasError() {
		// How the parser recovers from an error depends on what it reused.
		tree.Close()
		tree, err = f.grammar.parse(source, nil, limit)
	}
	if o.last != nil {
		o.last.keep(nil, "")
	}
	if err != nil {
		return ErrTimeout
	}
	f.nodes, f.hasErrors = flatten(tree.RootNode()), tree.RootNode().HasError()
	for _, retry := range f.Language.Retries {
		if !f.hasErrors || len(f.nodes) == 0 {
			break
		}
		if other := retry(text); other != source {
			if better := f.improve(other, time.Until(deadline)); better != nil {
				tree.Close()
				tree, source = better, other
			}
		}
	}
	root := tree.RootNode()
	if o.last != nil && !f.hasErrors {
		o.last.keep(tree, source)
	} else {
		defer tree.Close()
	}
	if len(f.nodes) == 0 {
		return ErrTooDeep
	}
	if o.inspect != nil {
		o.inspect(f, root)
	}
	return nil
}

// improve gives f the nodes of source, and returns their tree, if they have fewer errors than its own.
func (f *File) improve(source string, limit time.Duration) *sitter.Tree {
	tree, err := f.grammar.parse(source, nil, max(limit, time.Millisecond))
	if err != nil {
		return nil
	}
	nodes, hasErrors := flatten(tree.RootNode()), tree.RootNode().HasError()
	if len(nodes) == 0 || hasErrors && damage(nodes) >= damage(f.nodes) {
		tree.Close()
		return nil
	}
	f.nodes, f.hasErrors = nodes, hasErrors
	return tree
}

func (g *grammar) parse(source string, earlier *sitter.Tree, limit time.Duration) (*sitter.Tree, error) {
	// A parser is cheap to make, and one that has failed spoils its next tree.
	parser := sitter.NewParser()
	defer parser.Close()
	parser.SetLanguage(g.language)
	parser.SetOperationLimit(int(limit.Microseconds()))
	// With a context that can be cancelled, the binding races with its own goroutine.
	return parser.ParseCtx(context.Background(), earlier, []byte(source))
}

// countTokens counts the words, marks and line ends in text.
func countTokens(text string) (tokens int) {
	for i := range len(text) {
		if c := text[i]; c == '\n' || c > ' ' && (i == 0 || !lang.IsWordByte(c) || !lang.IsWordByte(text[i-1])) {
			tokens++
		}
	}
	return tokens
}

func lineStarts(text string, lines int) []int32 {
	starts := make([]int32, 1, lines)
	for at := 0; len(starts) < lines; {
		at += strings.IndexByte(text[at:], '\n') + 1
		starts = append(starts, int32(at))
	}
	return starts
}
