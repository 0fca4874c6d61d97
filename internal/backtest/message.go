package backtest

import (
	"regexp"
	"strings"
	"sync"

	"github.com/tracecheck/tracecheck/collect"
)

// words matches any of the patterns, which white space separates, as a whole word.
func words(patterns string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)\b(` + strings.Join(strings.Fields(patterns), "|") + `)\b`)
	})
}

var (
	fixWords = words(`(bug|hot)?fix(e[sd]|ing)? bugs? regression crash(es|ing)? panic(s|king)? deadlock leak(s|ing)? race
		incorrect(ly)? wrong(ly)? broken off.by.one`)
	// choreWords mark work that leaves behaviour alone, or that follows the outside world.
	choreWords = words(`typos? spelling grammar wording docs? docstrings? documentation javadocs? godoc jsdoc comments? readme changelog
		examples? lint(s|ers?|ing)? [a-z]+lint flake8 pep.?8 clippy vet staticcheck warnings? style formatting (re|go|rust)fmt reformat(ted)? prettier
		whitespace indent(ation)? typings? types type.(hints?|annotations?|errors?|check(s|ing)?) mypy pyright compil(e[sr]?|ation|ing) ci
		^build build$ fix(e[sd])?.([a-z]+.)?(build|tests?|specs?) ^tests? flaky coverage bench(marks?)? deprecat[a-z]+ compat[a-z]* perf performance
		optimi[sz][a-z]+ speed unused clean.?up cosmetic nits? chore deps bump imports? msrv nightly`)
	// betterWords mark a fix of what was not wrong.
	betterWords = words(`^feat ^refactor improve[sd]? simplif(y|ie[sd]) allow support expose`)
	moveWords   = words(`mov(e[sd]?|ing) renam(e[sd]?|ing) extract(s|ed)? split reorgani[sz]e[sd]? revert(s|ed)? vendor(ed)? reformat(ted)?`)
)

// saysFix reports whether a commit's author calls it a repair of behaviour. Weaker
// signs, such as "prevent" or a closed issue, mark a defect less than half the time.
func saysFix(c collect.Commit) bool {
	return fixWords().MatchString(c.Subject) && !choreWords().MatchString(c.Subject) && !betterWords().MatchString(c.Subject)
}

// saysOrdinary reports whether a commit is everyday work on code, and no repair.
func saysOrdinary(c collect.Commit) bool {
	return !fixWords().MatchString(c.Subject+"\n"+c.Body) && !choreWords().MatchString(c.Subject) && !strings.HasPrefix(c.Subject, "Revert")
}

// saysMove reports whether a commit's author says that its code comes from elsewhere.
func saysMove(c collect.Commit) bool { return moveWords().MatchString(c.Subject) }
