package all

import (
	"maps"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/memtree"
	"github.com/tracecheck/tracecheck/internal/syntax"
)

// ruleFiles is the content of a rules folder.
type ruleFiles map[string]string

func (r ruleFiles) ReadDir(dir string) ([]string, error) {
	if path.Base(dir) != "rules" {
		return nil, nil
	}
	return slices.Collect(maps.Keys(r)), nil
}

func (r ruleFiles) ReadFile(name string, _ int) ([]byte, error) {
	return []byte(r[path.Base(name)]), nil
}

func TestRuleFormsGiveOneResult(t *testing.T) {
	const rule = "id: no-eval\npaths: [\"src/**/*.js\"]\nquery: |\n  ((call_expression function: (_) @f) @site (#eq? @f \"eval\"))\nhypothesis: \"{site} runs input\"\n"
	before := memtree.Tree{"src/a/b.js": "eval(old);\n"}
	after := memtree.Tree{"src/a/b.js": "eval(old);\neval(x / y);\n", "other.js": "eval(x);\n", "src/c.py": "eval(x)\n"}
	for name, text := range map[string]string{
		"plain.yaml":     rule,
		"windows.YML":    "\ufeff" + strings.ReplaceAll(rule, "\n", "\r\n"),
		"padded.yaml":    "---\n# ours\n\n" + strings.Replace(rule, "id: no-eval", "ID: No-Eval", 1) + "\n---\n",
		"backslash.yaml": strings.Replace(rule, `["src/**/*.js"]`, `.\src\**\*.js`, 1),
		"folder.yaml":    strings.Replace(rule, `["src/**/*.js"]`, `src/`, 1),
	} {
		t.Run(name, func(t *testing.T) {
			rules, err := checks.LoadRules(ruleFiles{name: text, "README.md": "not a rule"})
			if err != nil {
				t.Fatal(err)
			}
			// The rule adds its lead, and does not displace the built-in one.
			result := review(t, before, after, checks.Input{Rules: rules, Only: []string{"no-eval", "zero-divisor"}})
			expect(t, result, "no-eval src/a/b.js:2-2", "zero-divisor src/a/b.js:2-2")
		})
	}
}

func TestBadRulesNameTheirLine(t *testing.T) {
	const head = "id: a\npaths: '*.py'\nhypothesis: h\n"
	for text, want := range map[string]string{
		"id: a\n  paths: x\n":                              ":2: not valid YAML",
		"- id: a\n":                                        ":1: a rule is a mapping",
		"paths: x\nhypothesis: h\n":                        ":1: the rule needs an id",
		"id: a\nhypothesis: h\n":                           ":1: the rule needs paths",
		"id: a\npaths: x\n":                                ":1: the rule needs a hypothesis",
		"id: a b\n":                                        ":1: an id is",
		"id: a\npaths: '[x'\n":                             ":2: paths holds",
		"id: a\npaths: x\nhypothesis: {function}\n":        ":3: hypothesis must be text",
		head + "severity: high\n":                          `:4: unknown key "severity"`,
		head + "id: b\n":                                   ":4: id is given twice",
		head + "---\n" + head:                              `:5: the id "a" is already used`,
		head + "query: |\n  (call\n    (nope)) @x\n":       ":6: query for python: unknown node type",
		head + "query: (call)\n":                           ":4: the query captures nothing",
		head + "query: " + strings.Repeat("x", 4001):       ":4: query is longer",
		"id: a\npaths: '*.lua'\nhypothesis: h\nquery: x\n": ":4: the paths name no file that has a grammar",
		"id: screen\npaths: x\nhypothesis: h\n":            `:1: the id "screen" belongs to a built-in check`,
	} {
		rules, err := checks.LoadRules(ruleFiles{"a.yaml": text})
		if err == nil {
			_, err = Run(t.Context(), checks.Input{Change: memtree.Change(memtree.Tree{}, memtree.Tree{"a.py": "f()\n"}), Cache: syntax.NewCache(), Rules: rules})
		}
		if err == nil || !strings.HasPrefix(err.Error(), ".tracecheck/rules/a.yaml"+want) {
			t.Errorf("%.80q: got %v, want %s", text, err, want)
		}
	}
}
