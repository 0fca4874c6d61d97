// Package lang describes languages as data, so that no other package needs to
// know a grammar.
//
// Each folder below this one holds all that is known of one language, and
// registers it when imported; package all imports them. A [Language] is read at
// one of three depths:
//
//   - [Text] needs only its extensions.
//   - [Outline] adds a grammar, and a table that gives its node kinds a [Role]
//     and finds each [Slot] in them. Functions are then the unit of review,
//     callers are found by name, and a check runs once it has a fixture.
//   - [Resolved] adds a syntax.Reader and an xref.Resolver, which proofs need.
package lang

import (
	"path"
	"slices"
	"strings"

	sitter "github.com/smacker/go-tree-sitter"
)

// Language is all that is known of one language, bar its reader and resolver.
type Language struct {
	Name string
	// Family joins the languages that share a table, a reader, a resolver and
	// fixtures. It is Name if left empty.
	Family Family
	// Kin joins the families that can use one another's names. It is Family if left empty.
	Kin Family
	// Extensions are in lower case, with their dot. An entry with none is a whole file name.
	Extensions []string
	Traits     Traits
	Tests      Tests

	// Grammar is nil for a language that is read as text. A fault in a grammar's
	// C code ends the process, so fuzz one before adding it.
	Grammar func() *sitter.Language
	// Mask, if set, rewrites what the grammar must never see. It moves no byte
	// and no line break.
	Mask func(text string) string
	// Retries are other masks, which are tried in order on a text that has errors.
	// Most come from [Rewriter], for syntax that is newer than the grammar.
	Retries []func(text string) string
	// Variant, if set, picks by a file's text the language to parse it as.
	Variant func(text string) *Language
	// Roles lists the node kinds of each role, with white space between them.
	Roles map[Role]string
	// Slots says where the kinds that each key lists keep their parts, if not in
	// the conventional field. The key "*" stands for every other kind.
	Slots map[string]Slots
	// Nulls are the ways to write a missing value.
	Nulls []string
	// Folding, if set, puts off parsing function bodies. It only saves time.
	Folding *Folding
	// Resolved says that the folder registers a reader and a resolver.
	Resolved bool
}

// Family names a group of languages.
type Family string

// The families whose libraries and idioms some checks know. Any other needs no constant.
const (
	Go     Family = "go"
	Java   Family = "java"
	Python Family = "python"
	Rust   Family = "rust"
	Script Family = "javascript" // and all that compiles to it
)

// Traits are facts about a language.
type Traits uint16

// The traits.
const (
	Data      Traits = 1 << iota // it is not source code
	Prose                        // it is written for people
	Indented                     // indentation gives its nesting
	LineBased                    // a line break ends a command or a setting
	Tabbed                       // a leading tab differs from spaces
	Truthy                       // any value can be tested, so || may only pick a default
	Unbuilt                      // nothing compiles it before it runs
	Untyped                      // a call takes any number of arguments, and a missing member is no error
)

// Has reports whether l has any of the traits.
func (l *Language) Has(traits Traits) bool { return l.Traits&traits != 0 }

// Parsed reports whether l has a grammar.
func (l *Language) Parsed() bool { return l.Grammar != nil }

// IsSource reports whether l is source code, and not data or prose.
func (l *Language) IsSource() bool { return !l.Has(Data | Prose) }

// Known reports whether l is any language or format of text that is listed here.
func (l *Language) Known() bool { return l != unknown }

func (l *Language) String() string { return l.Name }

// Depth is how closely a file is read.
type Depth string

// The depths, which the package comment describes.
const (
	Text     Depth = "text"
	Outline  Depth = "outline"
	Resolved Depth = "resolved"
)

// Depth is how closely l's files are read when they parse.
func (l *Language) Depth() Depth {
	switch {
	case l.Resolved:
		return Resolved
	case l.Parsed():
		return Outline
	}
	return Text
}

var (
	parsed      []*Language
	byExtension = indexUnparsed()
	unknown     = &Language{Name: "text", Family: "text", Traits: Data}
)

// Register adds languages, in place of any that were read as text under the
// same extensions. Only an init function may call it.
func Register(languages ...*Language) {
	for _, l := range languages {
		l.index(byExtension)
		parsed = append(parsed, l)
	}
	slices.SortFunc(parsed, func(a, b *Language) int { return strings.Compare(a.Name, b.Name) })
}

func (l *Language) index(byExtension map[string]*Language) {
	if l.Family == "" {
		l.Family = Family(l.Name)
	}
	if l.Kin == "" {
		l.Kin = l.Family
	}
	for _, extension := range l.Extensions {
		byExtension[extension] = l
	}
}

// All lists the languages that have a grammar, by name. Callers must not modify it.
func All() []*Language { return parsed }

// Of picks a file's language by its name, in any letter case. It is never nil.
func Of(name string) *Language {
	key := path.Ext(name)
	if key == "" {
		key = path.Base(name)
	}
	if l := byExtension[strings.ToLower(key)]; l != nil {
		return l
	}
	return unknown
}
