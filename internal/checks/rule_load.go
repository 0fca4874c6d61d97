package checks

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/tracecheck/tracecheck/internal/glob"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
)

const (
	rulesFolder    = ".tracecheck/rules"
	maxRules       = 100
	maxRuleEntries = 1000
	maxRuleBytes   = 64 << 10
	maxQueryBytes  = 4000
	maxClaimBytes  = 1000
)

// RuleSource is the part of a repository's policy that holds its rules.
type RuleSource interface {
	ReadFile(path string, limit int) ([]byte, error)
	ReadDir(dir string) ([]string, error)
}

// LoadRules reads the YAML files under .tracecheck/rules, each of which holds one
// rule for each YAML document. An error names the file and the line.
func LoadRules(source RuleSource) (rules []Rule, err error) {
	files, err := ruleFiles(source)
	if err != nil {
		return nil, fmt.Errorf("read the rules: %w", err)
	}
	for _, file := range files {
		data, err := source.ReadFile(file, maxRuleBytes)
		if err != nil {
			return nil, fmt.Errorf("read a rule: %w", err)
		}
		if rules, err = appendRules(rules, file, data); err != nil {
			return nil, err
		}
	}
	return rules, nil
}

// ruleFiles lists the YAML files in the rules' folder and its subfolders.
func ruleFiles(source RuleSource) (files []string, err error) {
	paths := []string{rulesFolder}
	for i := 0; i < len(paths); i++ {
		if extension := strings.ToLower(path.Ext(paths[i])); extension == ".yaml" || extension == ".yml" {
			files = append(files, paths[i])
			continue
		}
		names, err := source.ReadDir(paths[i])
		if err != nil && !errors.Is(err, fs.ErrNotExist) { // as a file does not, taken for a folder
			return nil, err
		}
		for _, name := range names {
			paths = append(paths, path.Join(paths[i], path.Base(name)))
		}
		if len(paths) > maxRuleEntries {
			return nil, fmt.Errorf("%s holds over %d files and folders; move out what is not a rule", rulesFolder, maxRuleEntries)
		}
	}
	slices.Sort(files)
	return files, nil
}

func appendRules(rules []Rule, file string, data []byte) ([]Rule, error) {
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return rules, nil
		} else if err != nil {
			line, problem := "1", strings.TrimPrefix(err.Error(), "yaml: ")
			if rest, ok := strings.CutPrefix(problem, "line "); ok {
				line, problem, _ = strings.Cut(rest, ": ")
			}
			return nil, fmt.Errorf("%s:%s: not valid YAML: %s", file, line, problem)
		}
		if len(document.Content) == 0 || document.Content[0].Tag == "!!null" {
			continue
		}
		rule, line, err := readRule(document.Content[0])
		if i := slices.IndexFunc(rules, func(r Rule) bool { return r.ID == rule.ID }); err == nil && i >= 0 {
			err = fmt.Errorf("the id %q is already used in %s", rule.ID, rules[i].File)
		} else if err == nil && len(rules) == maxRules {
			err = fmt.Errorf("a repository may have at most %d rules", maxRules)
		}
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", file, line, err)
		}
		rule.File = file
		rules = append(rules, rule)
	}
}

// readRule also returns the line of the rule, or of its fault.
func readRule(mapping *yaml.Node) (rule Rule, line int, err error) {
	if mapping.Kind != yaml.MappingNode {
		return rule, mapping.Line, errors.New("a rule is a mapping with id, paths and hypothesis; put --- between two rules")
	}
	rule.Line = mapping.Line
	seen := map[string]bool{}
	for pair := range slices.Chunk(mapping.Content, 2) {
		key := strings.ToLower(pair[0].Value)
		if seen[key] {
			return rule, pair[0].Line, fmt.Errorf("%s is given twice; put --- between two rules", key)
		}
		seen[key] = true
		if err := rule.set(key, pair[1]); err != nil {
			return rule, pair[0].Line, err
		}
	}
	switch {
	case rule.ID == "":
		return rule, rule.Line, errors.New("the rule needs an id, such as no-raw-sql")
	case len(rule.Paths) == 0:
		return rule, rule.Line, errors.New(`the rule needs paths, such as ["src/**/*.ts"]`)
	case rule.Hypothesis == "":
		return rule, rule.Line, errors.New("the rule needs a hypothesis: one sentence that is true when the code is wrong")
	}
	rule.compiled = map[*lang.Language]func() (*syntax.Query, error){}
	for _, language := range lang.All() {
		if rule.Query != "" && slices.ContainsFunc(rule.Paths, func(glob string) bool { return canName(glob, language) }) {
			rule.compiled[language] = sync.OnceValues(func() (*syntax.Query, error) { return syntax.NewQuery(language, rule.Query) })
		}
	}
	if rule.Query != "" && len(rule.compiled) == 0 {
		return rule, rule.queryLine, errors.New("the paths name no file that has a grammar, so leave the query out")
	}
	return rule, rule.Line, nil
}

var ruleID = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[a-z0-9][a-z0-9_.-]{0,63}$`) })

func (r *Rule) set(key string, value *yaml.Node) (err error) {
	text := func(limit int) string {
		if value.Kind != yaml.ScalarNode {
			err = fmt.Errorf("%s must be text; quote it if it starts with { or [", key)
		} else if len(value.Value) > limit {
			err = fmt.Errorf("%s is longer than %d bytes", key, limit)
		} else if value.Tag == "!!null" || strings.TrimSpace(value.Value) == "" {
			return ""
		}
		return value.Value
	}
	switch key {
	case "id":
		if r.ID = strings.ToLower(strings.TrimSpace(text(maxClaimBytes))); err == nil && !ruleID().MatchString(r.ID) {
			err = errors.New("an id is up to 64 letters, digits and hyphens, such as no-raw-sql")
		}
	case "hypothesis":
		r.Hypothesis = collapse(text(maxClaimBytes))
	case "reproduce":
		r.Reproduce = collapse(text(maxClaimBytes))
	case "query":
		r.Query, r.queryLine = text(maxQueryBytes), value.Line
		if value.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 {
			r.queryLine++
		}
	case "blocking":
		if value.Decode(&r.Blocking) != nil {
			err = errors.New("blocking must be true or false")
		}
	case "paths":
		r.Paths, err = readGlobs(value)
	default:
		err = fmt.Errorf("unknown key %q; a rule has id, paths, query, hypothesis, reproduce and blocking", key)
	}
	return err
}

// readGlobs accepts one glob or a list. As in .gitignore, a glob with no slash
// matches at any depth, and one that names a folder matches all that it holds.
func readGlobs(value *yaml.Node) (globs []string, err error) {
	items := []*yaml.Node{value}
	if value.Kind == yaml.SequenceNode {
		items = value.Content
	}
	for _, item := range items {
		pattern := strings.ReplaceAll(strings.TrimSpace(item.Value), `\`, "/")
		if item.Kind != yaml.ScalarNode || pattern == "" || pattern[0] == '!' {
			return nil, fmt.Errorf(`paths holds %q, which is not a glob such as "src/**/*.ts"`, item.Value)
		}
		if err := glob.Check(pattern); err != nil {
			return nil, fmt.Errorf("paths holds %.80q, which %w", item.Value, err)
		}
		if pattern = strings.TrimSuffix(pattern, "/"); !strings.Contains(pattern, "/") && pattern != "**" {
			pattern = "**/" + pattern
		}
		pattern = strings.TrimPrefix(strings.TrimPrefix(pattern, "./"), "/")
		if !strings.ContainsAny(path.Base(pattern), "*.") {
			pattern += "/**"
		}
		globs = append(globs, pattern)
	}
	return globs, nil
}

// canName reports whether a glob can match a file of the language.
func canName(glob string, language *lang.Language) bool {
	base := path.Base(glob)
	if !strings.Contains(base, ".") || strings.ContainsAny(path.Ext(base), "*?[") {
		return true
	}
	return slices.ContainsFunc(strings.FieldsFunc(base, func(r rune) bool { return strings.ContainsRune(".,{}", r) }),
		func(extension string) bool { return lang.Of("."+extension) == language })
}
