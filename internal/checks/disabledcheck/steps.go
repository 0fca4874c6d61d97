package disabledcheck

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/checks/code"
	"github.com/tracecheck/tracecheck/internal/lang"
)

var (
	testCommand = code.Pattern(`(?:^|[\s"'/\[])(pytest|tox|nox|jest|vitest|mocha|rspec|phpunit|ctest|gotestsum|unittest|mypy|pyright|tsc|` +
		`(?:npm|pnpm|yarn|bun|deno|go|cargo|dotnet|swift|mix|make|just|rake|rails|composer|bazel|flutter|node|playwright|manage\.py|gradlew?|mvnw?)` +
		`(?: +(?:run|-[\w=.:-]+|clean))* +(?:--)?(?:test|tests|nextest|check|verify|typecheck))(?:$|[\s"':,\]}])`)
	notCommand = code.Pattern(`^\W*(?:name|description|id|key|needs|uses|image|stage)\W*:|\binstall\b|^\s*"[^"]+": *"[\^~<>=]*\d|\becho\b|^[\s-]*[\w.-]+:\s*$`)
	forgiven   = code.Pattern(`\|\| *(?:true\b|:(?:\s|$)|exit 0|echo\b)|; *(?:true\b|exit 0)|^\t-|-DskipTests|-Dmaven\.test\.(?:skip|failure\.ignore)|-x test\b|` +
		`--(?:ignore|deselect|skip|exclude|testPathIgnorePatterns)\b| -skip\b|-[km] ["']not `)
	optional = code.Pattern(`\b(?:continue-on-error|allow_failure|continueOnError)["']?: *true|\bif: *(?:\$\{\{ *)?false\b|\bwhen: *(?:never|manual)`)
	skipping = code.Pattern(`<(?:skipTests|maven\.test\.skip|testFailureIgnore)>true|\bignoreFailures *= *true|\btest\.enabled *= *false|` +
		`\baddopts.*--(?:ignore|deselect)\b|^collect_ignore|\b(?:testPathIgnorePatterns|exclude)\b.*\w\.(?:test|spec)\.`)
	coverage = code.Pattern(`(?i)\b(fail[_-]under|minimum_coverage|branches|statements|lines|functions)["']?[\s:=]+(\d+)`)
)

func isCI(name string) bool {
	return (strings.HasPrefix(name, ".github/workflows/") || strings.HasPrefix(name, ".circleci/") || strings.HasPrefix(name, ".buildkite/")) && code.OneOf(path.Ext(name), ".yml .yaml") ||
		code.OneOf(path.Base(name), ".gitlab-ci.yml .travis.yml azure-pipelines.yml bitbucket-pipelines.yml .drone.yml Jenkinsfile")
}

func isScript(name string) bool {
	base := path.Base(name)
	return code.OneOf(base, "package.json Makefile justfile tox.ini Taskfile.yml action.yml") || path.Ext(base) == ".sh" || strings.HasPrefix(name, ".ci/")
}

func isSettings(name string) bool {
	base := path.Base(name)
	return code.OneOf(base, "pom.xml build.gradle build.gradle.kts pyproject.toml pytest.ini setup.cfg .coveragerc .nycrc conftest.py") ||
		strings.HasPrefix(base, "jest.config") || strings.HasPrefix(base, "vitest.config")
}

// command returns the test runner or type checker that a line runs, or "".
func command(line string) string {
	if code.IsCommentLine(line) {
		return ""
	}
	match := testCommand().FindStringSubmatchIndex(line)
	if match == nil || notCommand().MatchString(line[strings.LastIndexAny(line[:match[2]], "&;{,")+1:]) && !forgiven().MatchString(line) {
		return ""
	}
	return line[match[2]:match[3]]
}

func runsTests(line string) bool { return command(line) != "" && !checksTypes(command(line)) }

func checksTypes(command string) bool { return code.HasWord(command, "mypy pyright tsc typecheck") }

func reportSteps(p *checks.Pass) {
	gained := map[bool]bool{} // by whether it checks types
	for _, file := range p.Files {
		if isCI(file.Path) || isScript(file.Path) {
			for _, line := range changed(file.New, func(line string) bool { return command(line) != "" }) {
				gained[checksTypes(command(file.New.Line(line)))] = true
			}
		}
	}
	for _, file := range p.Files {
		switch {
		case file.Before == "" || lang.IsFixture(file.Path):
		case isCI(file.BasePath()) || isScript(file.Path):
			if !reportForgiven(p, file) && !reportCoverage(p, file) && !reportUntriggered(p, file) {
				reportLost(p, file, gained)
			}
		case isSettings(file.Path):
			if added := changed(file.New, skipping().MatchString); len(added) > len(changed(file.Old, skipping().MatchString)) {
				raise(p, file, added[0], "This setting leaves tests out or lets them fail, so the build may pass on broken code.")
			}
			reportCoverage(p, file)
		}
	}
}

// reportForgiven reports a step that used to have to pass.
func reportForgiven(p *checks.Pass, file *checks.File) bool {
	for _, hunk := range file.Hunks {
		before := file.Old.Text(hunk.Before)
		for line := hunk.After.Start; line <= hunk.After.End; line++ {
			text := file.New.Line(line)
			mark := forgiven().FindString(text)
			if mark == "" || command(text) == "" || !strings.Contains(before, command(text)) {
				if mark = optional().FindString(text); code.IsCommentLine(text) || mark != "" && !governsOldStep(file, line) {
					continue
				}
			}
			if mark != "" && !strings.Contains(before, mark) {
				raise(p, file, line, fmt.Sprintf("`%s` leaves tests out or lets them fail, so the build may pass on broken code.", strings.TrimSpace(mark)))
				return true
			}
		}
	}
	return false
}

// governsOldStep reports whether the YAML mapping that holds a line ran tests before the change.
func governsOldStep(file *checks.File, line int) bool {
	depth := func(line int) (indent int, item bool) {
		text := file.New.Line(line)
		if strings.TrimSpace(text) == "" {
			return len(file.After), false
		}
		return len(text) - len(strings.TrimLeft(text, " -")), strings.HasPrefix(strings.TrimSpace(text), "- ")
	}
	own, _ := depth(line)
	start, end := line, line
	for ; start > 1; start-- {
		if indent, item := depth(start); indent < own || indent == own && item {
			break
		}
	}
	for ; end < file.New.Len(); end++ {
		if indent, item := depth(end + 1); indent < own || indent == own && item {
			break
		}
	}
	return slices.ContainsFunc(strings.Split(file.New.Text(collect.Range{Start: start, End: end}), "\n"), func(text string) bool {
		return command(text) != "" && strings.Contains(file.Before, strings.TrimLeft(text, " -"))
	})
}

// reportLost reports a step that is gone, unless the change writes another of its sort.
func reportLost(p *checks.Pass, file *checks.File, gained map[bool]bool) {
	ci := isCI(file.BasePath())
	if ci && !isCI(file.Path) && slices.ContainsFunc(strings.Split(file.Before, "\n"), runsTests) {
		raise(p, file, 1, "Under this name the file no longer runs in CI, so failing tests may go unnoticed.")
		return
	}
	for _, hunk := range file.Hunks {
		now := file.New.Text(hunk.After)
		emptied := code.HasWord(now, "echo true exit") && hunk.After.Len() == hunk.Before.Len()
		// A step may now run under a name that is not known here.
		renamed := !emptied && slices.ContainsFunc(strings.Split(now, "\n"), func(line string) bool {
			return !code.IsCommentLine(line) && code.HasWord(line, "test tests check ci uses")
		})
		for line := hunk.Before.Start; line <= hunk.Before.End; line++ {
			lost := command(file.Old.Line(line))
			if lost == "" || gained[checksTypes(lost)] || renamed || !ci && !emptied || slices.ContainsFunc(strings.Split(file.After, "\n"), func(line string) bool {
				return command(line) == lost
			}) {
				continue
			}
			raise(p, file, hunk.After.Start, fmt.Sprintf("This file no longer runs `%s`, so what that would catch may go unnoticed.", lost))
			return
		}
	}
}

func reportCoverage(p *checks.Pass, file *checks.File) bool {
	for _, hunk := range file.Hunks {
		was := map[string]int{}
		for _, match := range coverage().FindAllStringSubmatch(file.Old.Text(hunk.Before), -1) {
			was[match[1]], _ = strconv.Atoi(match[2]) // one that overflows is no percentage
		}
		for line := hunk.After.Start; line <= hunk.After.End; line++ {
			for _, match := range coverage().FindAllStringSubmatch(file.New.Line(line), -1) {
				if now, err := strconv.Atoi(match[2]); err == nil && now < was[match[1]] && was[match[1]] <= 100 {
					raise(p, file, line, fmt.Sprintf("The coverage that `%s` demands falls from %d to %d, which may hide untested code.", match[1], was[match[1]], now))
					return true
				}
			}
		}
	}
	return false
}
