package java

import "github.com/tracecheck/tracecheck/internal/lang"

var folding = &lang.Folding{
	Before: "class C{void f()", After: "}", Seek: seekBody, TextBlocks: true, AnonymousClasses: true,
	Declares: func(s *lang.Scanner) bool {
		return s.Token == "class" || s.Token == "interface" || s.Token == "record" || s.Token == "enum"
	},
}

// seekBody passes over constructors, whose variables share their parameters' scope.
func seekBody(s *lang.Scanner) bool {
	isMethod, isType := false, false
	for s.Next() {
		switch s.Token {
		case "class", "interface", "enum", "record":
			isType = true
		case "=":
			for s.Next() && s.Token != ";" {
				if s.Opens() {
					s.SkipGroup()
				}
			}
			isMethod, isType = false, false
		case ";", "}":
			isMethod, isType = false, false
		case "(":
			isMethod = s.Previous != "" && 'a' <= s.Previous[0] && s.Previous[0] <= 'z'
			s.SkipGroup()
		case "{":
			if isMethod && !isType {
				return true
			}
			if !isType {
				s.SkipGroup()
			}
			isMethod, isType = false, false
		}
	}
	return false
}
