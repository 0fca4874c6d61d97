// Package c is all that is known of C and C++, which share a table.
package c

import (
	"github.com/smacker/go-tree-sitter/c"
	"github.com/smacker/go-tree-sitter/cpp"

	"github.com/tracecheck/tracecheck/internal/lang"
)

func init() {
	plain := lang.Language{
		Name: "c", Family: "c", Extensions: []string{".c"}, Traits: lang.Truthy, Nulls: []string{"NULL", "nullptr"},
		Tests:   lang.Tests{Folders: []string{"unittest", "unittests"}, Endings: []string{"_unittest.c", "_unittest.cc", "_unittest.cpp"}},
		Grammar: c.GetLanguage, Roles: roles, Slots: slots, Mask: mask, Retries: []func(string) string{retry},
	}
	// A header may be in either language, and the grammar of C++ extends that of C.
	plus := plain
	plus.Name, plus.Grammar = "cpp", cpp.GetLanguage
	plus.Extensions = []string{".cc", ".cpp", ".cxx", ".c++", ".h", ".hh", ".hpp", ".hxx", ".ipp", ".tpp"}
	lang.Register(&plain, &plus)
}
