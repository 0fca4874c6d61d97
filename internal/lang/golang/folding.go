package golang

import "github.com/tracecheck/tracecheck/internal/lang"

var folding = &lang.Folding{
	Before: "func f()", After: "\n", Seek: seekBody, Backticks: true,
	Declares: func(s *lang.Scanner) bool { return s.Token == "type" && s.Previous != "(" },
}

func seekBody(s *lang.Scanner) bool {
	inHeader := false
	for s.Next() {
		switch before, _ := s.Around(); {
		case before == "" || before[len(before)-1] == '\n':
			inHeader = s.Token == "func"
		case s.Token == "{" && inHeader && s.Previous != "struct" && s.Previous != "interface":
			return true
		case s.Opens():
			s.SkipGroup()
		}
	}
	return false
}
