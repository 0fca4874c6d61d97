package rust

import (
	"strings"

	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/xref"
)

var folding = &lang.Folding{
	Before: "fn f()", Seek: seekBody, Declares: declares, Inner: true, RawStrings: true, Lifetimes: true, NestedComments: true,
}

func declares(s *lang.Scanner) bool {
	switch s.Token {
	case "type":
		return s.Previous != "("
	case "enum", "struct", "trait", "impl", "use", "mod", "extern":
		return true
	}
	// Elsewhere these two words are a type and a name.
	return s.Previous == "fn" && lang.IsWordByte(s.Token[0]) || s.Previous == "union" && xref.Capitalised(s.Token)
}

func seekBody(s *lang.Scanner) bool {
	inHeader, inMacro, inCondition := false, false, false
	for s.Next() {
		switch {
		case s.Previous == "fn" && lang.IsWordByte(s.Token[0]):
			inHeader = true
		case s.Token == "!":
			before, after := s.Around()
			inMacro = !inHeader && before != "" && lang.IsWordByte(before[len(before)-1]) && !strings.HasPrefix(after, "=")
		case s.Token == ";":
			inHeader, inMacro, inCondition = false, false, false
		case s.Token == "if" || s.Token == "while":
			inCondition = true
		case s.Token == "=>":
			inCondition = false // it was a guard
		case s.Token == "{" && (inHeader || s.Previous == "=>" || s.Previous == "else" || inCondition && !xref.Capitalised(s.Previous)):
			return true
		case s.Opens() && (inMacro || s.Token != "{"):
			s.SkipGroup()
			inMacro = false
		}
	}
	return false
}
