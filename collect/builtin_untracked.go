package collect

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// ignoreRule is one line of an ignore file in the folder dir.
type ignoreRule struct {
	pattern
	dir                  string
	negated, foldersOnly bool
}

// untrackedWalk finds the files that are neither tracked nor ignored.
type untrackedWalk struct {
	root    string
	fold    func(string) string // the form in which Git compares names here
	tracked map[string]mode     // files, and folders with a final slash
	instead map[string][]byte   // what stands in for some ignore files on the disk
	found   []string
}

const ignoreFile = ".gitignore"

func newUntrackedWalk(root string, entries []entry, fold func(string) string) *untrackedWalk {
	w := &untrackedWalk{root: root, fold: fold, tracked: make(map[string]mode, len(entries))}
	for _, e := range entries {
		name := fold(e.path)
		w.tracked[name] = e.mode
		for i := range len(name) {
			if name[i] == '/' {
				w.tracked[name[:i+1]] = modeTree
			}
		}
	}
	return w
}

func (b *builtinGit) untracked(ctx context.Context) ([]string, error) {
	c, err := b.config()
	if err != nil {
		return nil, err
	}
	entries, err := b.list(ctx, target{})
	if err != nil {
		return nil, err
	}
	ignoreCase, precompose := c.is("core.ignorecase", false), c.is("core.precomposeunicode", false)
	w := newUntrackedWalk(b.root, entries, func(name string) string {
		if precompose {
			name = norm.NFC.String(name)
		}
		if ignoreCase {
			name = strings.ToLower(name)
		}
		return name
	})
	var rules []ignoreRule
	personal := resolveFrom(b.root, cmp.Or(c.values["core.excludesfile"], filepath.Join(userConfigDir(), "ignore")))
	for _, file := range [...]string{personal, filepath.Join(b.commonDir, "info", "exclude")} {
		data, _ := readRegular(file)
		if rules, err = w.addRules(rules, "", data); err != nil {
			return nil, err
		}
	}
	err = w.walk(ctx, "", rules)
	slices.Sort(w.found)
	return w.found, err
}

func (w *untrackedWalk) addRules(rules []ignoreRule, dir string, data []byte) ([]ignoreRule, error) {
	rules = slices.Clip(rules)
	for line := range strings.SplitSeq(w.fold(decode(data)), "\n") {
		if !strings.HasSuffix(line, `\ `) {
			line = strings.TrimRight(line, " ")
		}
		if line == "" || line[0] == '#' {
			continue
		}
		if strings.Contains(line, "[:") && strings.Contains(line, ":]") {
			return nil, unsupported("named character classes in ignore files, such as " + line)
		}
		rule := ignoreRule{dir: w.fold(dir)}
		line, rule.negated = strings.CutPrefix(line, "!")
		line, rule.foldersOnly = strings.CutSuffix(line, "/")
		var valid bool
		if rule.pattern, valid = parsePattern(line); valid {
			rules = append(rules, rule)
		}
	}
	return rules, nil
}

func ignored(rules []ignoreRule, path string, folder bool) bool {
	for _, rule := range slices.Backward(rules) {
		if (folder || !rule.foldersOnly) && rule.matches(path[len(rule.dir):]) {
			return !rule.negated
		}
	}
	return false
}

// walk passes over a folder that it cannot read, as Git does.
func (w *untrackedWalk) walk(ctx context.Context, dir string, rules []ignoreRule) (err error) {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	children, _ := os.ReadDir(filepath.Join(w.root, dir))
	data, replaced := w.instead[dir+ignoreFile]
	if !replaced && slices.ContainsFunc(children, func(child fs.DirEntry) bool { return child.Name() == ignoreFile }) {
		file, _ := diskFiles{w.root}.file(dir+ignoreFile, maxFile)
		data = file.data
	}
	if rules, err = w.addRules(rules, dir, data); err != nil {
		return err
	}
	for _, child := range children {
		path := dir + child.Name()
		name := w.fold(path)
		switch tracked := w.tracked[name]; {
		case child.Name() == ".git", tracked == modeSubmodule, tracked != 0 && !child.IsDir(), ignored(rules, name, child.IsDir()):
		case child.Type().IsRegular(), child.Type()&fs.ModeSymlink != 0:
			w.found = append(w.found, path)
		case !child.IsDir():
		case w.tracked[name+"/"] == 0 && builtinAt(filepath.Join(w.root, path)) != nil:
			w.found = append(w.found, path+"/")
		default:
			if err := w.walk(ctx, path+"/", rules); err != nil {
				return err
			}
		}
	}
	return nil
}
