package collect

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestWorkingTreeIndexAndCommits(t *testing.T) {
	f := newFixture(t, "edit", "a\nb\nc\n", "gone", "x\n", "emptied", "y\n", "same", "s\n", "undone", "u\n", ".gitignore", "*.log\n")
	f.expect(Options{})
	f.write("edit", "a\nB\nc\n", "new.weird", "n\n", "undone", "U\n", "fleeting", "f\n")
	f.sh("git rm -q gone; git add .; rm fleeting; touch same")
	f.write("edit", "a\nB\nc\nd\n", "emptied", "", "undone", "u\n", "loose", "l\n", "x.log", "private\n")

	tracked := []string{"modified edit -2,1+2,1 -4,0+4,1", "modified emptied -1,1+1,0", "deleted gone -1,1+1,0"}
	c := f.expect(Options{}, append(tracked, "untracked loose skipped:untracked", "added new.weird -1,0+1,1")...)
	f.noted(c, "undone in the working tree (review the index with --staged): fleeting, undone.")
	if file := c.Files[0]; file.Before != "a\nb\nc\n" || file.After != "a\nB\nc\nd\n" || c.Root != f.dir || c.Base != c.Head || c.BaseRef != "HEAD" {
		t.Errorf("got %+v", c)
	}
	f.expect(Options{IncludeUntracked: true}, append(tracked, "untracked loose -1,0+1,1", "added new.weird -1,0+1,1")...)

	staged := []string{"modified edit -2,1+2,1", "added fleeting -1,0+1,1", "deleted gone -1,1+1,0", "added new.weird -1,0+1,1", "modified undone -1,1+1,1"}
	f.expect(Options{Staged: true}, staged...)
	f.sh("git branch old; git commit -qm two; git tag -a v2 -m v2; git gc -q")
	short := f.sh("git rev-parse --short=7 HEAD")
	for _, o := range []Options{{Commit: "HEAD"}, {Commit: "v2"}, {Commit: short}, {Base: "v2~1", Head: "@"}, {Base: "old...main"}, {Base: "main^.."}} {
		f.expect(o, staged...)
	}
}

func TestBeforeTheFirstCommit(t *testing.T) {
	f := emptyFixture(t)
	f.sh("git init -q -b main; echo a >a; git add a; echo b >b; git add -N b")
	if c := f.expect(Options{}, "added a -1,0+1,1", "added b -1,0+1,1"); c.Head != "" || len(c.Before.Paths()) != 0 {
		t.Errorf("got %+v", c)
	}
	f.expect(Options{Staged: true}, "added a -1,0+1,1")
	f.refuse(Options{Base: "main"}, "unknown revision")
	f.sh("git commit -qm root")
	f.expect(Options{Commit: "HEAD"}, "added a -1,0+1,1")
}

func TestMergeBase(t *testing.T) {
	f := newFixture(t, "a", "a\n")
	fork := f.sh("git rev-parse HEAD")
	f.sh("git branch topic; echo theirs >b; commit; git checkout -q topic; echo mine >c; commit")
	c := f.expect(Options{Base: "main"}, "added c -1,0+1,1")
	if f.noted(c, "main has moved on"); c.Base != fork || c.BaseRef != "main" {
		t.Errorf("got %+v", c)
	}
	for _, r := range f.backends() {
		if got := r.SuggestBase(t.Context()); got != "main" {
			t.Errorf("%s suggests %q", r.Backend(), got)
		}
	}
	f.sh("git merge -q --no-edit main")
	f.expect(Options{Base: "main"}, "added c -1,0+1,1")
	f.noted(f.expect(Options{Commit: "HEAD"}, "added b -1,0+1,1"), "first parent")
	f.expect(Options{Commit: "HEAD^2"}, "added b -1,0+1,1")
	clone := f.clone("")
	for _, r := range clone.backends() {
		if got := r.SuggestBase(t.Context()); got != "" {
			t.Errorf("%s suggests %q on the default branch", r.Backend(), got)
		}
	}
	clone.refuse(Options{Base: "main"}, "use origin/main")
}

func TestBadRevisions(t *testing.T) {
	f := newFixture(t, "a", "a\n")
	f.sh("git tag tree HEAD^{tree}; git branch alien $(git commit-tree -m alien HEAD^{tree})")
	for name, want := range map[string]string{
		"nope": `unknown revision "nope"`, "HEAD~3": "unknown revision", "--output=x": "unknown revision", "^HEAD": "unknown revision",
		strings.Repeat("1", 40): "unknown revision", "config": "unknown revision", "a": "give it as an argument",
		"tree": "not a commit", "alien": "unrelated histories",
	} {
		f.refuse(Options{Base: name}, want)
	}
	f.refuse(Options{PolicyFrom: "nope"}, "unknown revision")
	f.refuse(Options{Commit: "HEAD", Base: "main"}, "leave out --base")
	f.refuse(Options{Staged: true, Head: "main"}, "leave out --commit and --head")
	f.refuse(Options{Staged: true, IncludeUntracked: true}, "only to the working tree")
	f.refuse(Options{Exclude: []string{"a["}}, "not a valid glob")
}

func TestNotARepository(t *testing.T) {
	f := newFixture(t, "a", "a\n")
	for _, dir := range []string{emptyFixture(t).dir, f.dir + "/.git", f.dir + "/a", f.dir + "/none"} {
		if _, err := Open(t.Context(), dir); !errors.Is(err, ErrNotRepository) {
			t.Errorf("%s: %v", dir, err)
		}
	}
	outside := emptyFixture(t)
	t.Setenv("PATH", "")
	if _, err := Open(t.Context(), outside.dir); !errors.Is(err, ErrNotRepository) {
		t.Errorf("with no git: %v", err)
	}
	if got := f.installed().Backend(); got != "built-in" {
		t.Errorf("with no git the backend is %q", got)
	}
}

func TestRenames(t *testing.T) {
	f := newFixture(t, "pure", numbered("p", 9), "edited", numbered("e", 9), "rewritten", numbered("r", 9), "twice", numbered("t", 9),
		"skip/out", numbered("o", 9), "moved", numbered("m", 9), "img", "\x00\x01", "x/empty", "")
	f.sh(`git mv pure pure2; git mv edited edited2; git mv rewritten rewritten2; git mv twice twice2; git mv skip/out out; git mv img img2
		git mv x/empty void; echo more >>twice2; git add twice2
		echo more >>edited2; echo all new >rewritten2; echo also new >twice2; mv moved moved2`)
	common := func(moved ...string) []string {
		return slices.Concat([]string{"renamed edited>edited2 -10,0+10,1", "renamed img>img2 skipped:binary"}, moved, []string{
			"added out -1,0+1,9", "renamed pure>pure2", "renamed rewritten>rewritten2 -1,9+1,1", "deleted skip/out skipped:excluded",
			"renamed twice>twice2 -1,9+1,1", "added void", "deleted x/empty"})
	}
	f.expect(Options{Exclude: []string{"skip/"}}, common("deleted moved -1,9+1,0", "untracked moved2 skipped:untracked")...)
	f.expect(Options{Exclude: []string{"skip/"}, IncludeUntracked: true}, common("renamed moved>moved2")...)
	f.expect(Options{Paths: []string{"edited2"}}, "renamed edited>edited2 -10,0+10,1")
}

func TestCoverageReasons(t *testing.T) {
	const header = "// Code generated by stringer. DO NOT EDIT.\n"
	huge := strings.Repeat(strings.Repeat("x", 63)+"\n", maxFile/64)
	f := newFixture(t, ".gitattributes", "gen/** linguist-generated\ngen/keep.go -linguist-generated\nthird/** linguist-vendored\n*.dat -diff\n",
		"gen/a.go", "1\n", "gen/keep.go", "1\n", "head.go", header, "go.sum", "1\n", "t.dat", "1\n", "mode", "1\n", "touched.big", huge+"x", "was.bin", "\x00")
	f.sh("ln -s mode link; ln -s mode unlinked; ln -s mode steady; commit; rm link unlinked steady; ln -s t.dat link; ln -s mode steady; chmod +x mode; touch touched.big")
	f.write("gen/a.go", "2\n", "gen/keep.go", "2\n", "head.go", header+"2\n", "go.sum", "2\n", "t.dat", "2\n", "third/x.c", "1\n", "unlinked", "1\n",
		"build/x.go", "1\n", "app/vendor/x.go", "1\n", "vendor/modules.txt", "1\n", "web/node_modules/x.js", "1\n", "a.min.js", "1\n",
		"big", huge+"x", "big.gen", header+huge, "edge", huge, "pic", "\x89PNG\x00", "app/[id]/page.ts", "1\n", "a/b.snap", "1\n", "was.bin", "1\n")
	f.sh("git add -A -- . ':!touched.big' ':!steady'; printf 'b0VIM\\0' >.x.swp; git init -q nested")
	c := f.expect(Options{Exclude: []string{"app/[id]", "*.snap"}},
		"untracked .x.swp skipped:binary", "added a.min.js skipped:generated", "added a/b.snap skipped:excluded", "added app/[id]/page.ts skipped:excluded",
		"added app/vendor/x.go -1,0+1,1", "added big failed:too-large", "added big.gen skipped:generated", "added build/x.go -1,0+1,1", "added edge -1,0+1,32768",
		"modified gen/a.go skipped:generated", "modified gen/keep.go -1,1+1,1", "modified go.sum skipped:lockfile", "modified head.go skipped:generated",
		"modified link skipped:symlink", "modified mode", "untracked nested skipped:submodule", "added pic skipped:binary", "modified t.dat -1,1+1,1",
		"added third/x.c skipped:vendored", "modified unlinked -1,0+1,1", "added vendor/modules.txt skipped:vendored", "modified was.bin -1,0+1,1",
		"added web/node_modules/x.js skipped:vendored")
	f.noted(c, "Only the file mode changed: mode.")
	f.noted(c, "not a text file: unlinked, was.bin.")
}

func TestUnreadableFiles(t *testing.T) {
	f := newFixture(t, "locked", "1\n", "pipe", "1\n")
	f.sh("rm pipe; mkfifo pipe")
	f.noted(f.expect(Options{}, "modified pipe failed:unreadable"), "not a regular file")
	if os.Getuid() != 0 {
		f.sh("echo 22 >locked; chmod 0 locked")
		f.expect(Options{}, "modified locked failed:unreadable", "modified pipe failed:unreadable")
	}
}

func TestAChangeCannotExemptItself(t *testing.T) {
	const header = "# @generated\n"
	f := newFixture(t, "a.py", "1\n", "b.py", "1\n", "c.py", numbered("c", 9), "real.py", header)
	f.write(".gitattributes", "b.py linguist-generated\nv.py linguist-vendored\n", "a.py", header+"1\n", "b.py", "2\n",
		"d.py", header+numbered("c", 9), "new.py", header, "v.py", "1\n", "real.py", header+"1\n")
	f.sh("rm c.py; commit")
	existing := []string{"added .gitattributes -1,0+1,2", "modified a.py -1,0+1,1", "modified b.py -1,1+1,1", "renamed c.py>d.py -1,0+1,1"}
	c := f.expect(Options{Base: "HEAD~1"},
		append(existing, "added new.py skipped:generated", "modified real.py skipped:generated", "added v.py -1,0+1,1")...)
	f.noted(c, "newly marked as generated or vendored: a.py, b.py, d.py, v.py.")
	c = f.expect(Options{Commit: "HEAD", PolicyFrom: "HEAD~1"},
		append(existing, "added new.py -1,0+1,1", "modified real.py skipped:generated", "added v.py -1,0+1,1")...)
	f.noted(c, "the policy comes from HEAD~1: .gitattributes.")
}

func TestGeneratedHeader(t *testing.T) {
	for text, want := range map[string]bool{
		"// Copyright\n\n// Code generated by protoc-gen-go. DO NOT EDIT.\npackage x":    true,
		"# -*- coding: utf-8 -*-\n# Generated by the compiler.  DO NOT EDIT!\nimport x":  true,
		"/* eslint-disable */\n/**\n * This file was automatically generated by x.\n */": true,
		"<?xml version=\"1.0\"?>\n<!-- WARNING: This file is auto-generated (x). -->\n":  true,
		"// <auto-generated>\n":                                                           true,
		"# Generated by Django 5.0\nfrom django import db":                                false,
		"// Package x finds files marked \"generated, DO NOT EDIT\".\npackage x":          false,
		"package x\n\nconst header = `\n// Code generated by x. DO NOT EDIT.\n`":          false,
		"\"\"\"Auto-generated ids for users.\"\"\"\nx = 1\n# Code generated. DO NOT EDIT": false,
	} {
		if got := generatedHeader(text); got != want {
			t.Errorf("%q: got %t", text, got)
		}
	}
}

func TestNamesAndEncodings(t *testing.T) {
	names := []string{" space ", "(group)/[id].ts", "-dash", "..valid.ts", ":(glob)*", "a\tb", "a\nb", `a"b\c`, "é/ü.py"}
	f := newFixture(t, "latin", "caf\xe9\n", "wide", "\xff\xfea\x00\r\x00\n\x00", "bom", "\ufeffa\r\n", "eol", "a\n")
	var want []string
	for _, name := range names {
		f.write(name, name+"\n")
	}
	f.sh("commit")
	lookalike := strings.Repeat("1", 40) + " missing\n:100644 100644\n@@ -1 +1 @@\n"
	for _, name := range names {
		f.write(name, lookalike)
		want = append(want, name)
	}
	f.sh("commit")
	for _, r := range f.backends() {
		for _, o := range []Options{{Base: "HEAD~1"}, {Commit: "HEAD"}, {Base: "HEAD~1", Paths: names}} {
			var got []string
			for _, file := range f.collect(r, o).Files {
				if file.Before == file.Path+"\n" && file.After == lookalike {
					got = append(got, file.Path)
				}
			}
			if !slices.Equal(got, want) {
				t.Errorf("%s, %+v: got %q", r.Backend(), o, got)
			}
		}
	}
	f.write("latin", "caf\xe9\nb\n", "wide", "\xff\xfea\x00\r\x00\n\x00b\x00", "bom", "\ufeffa\r\n\xff\r\n", "eol", "a\r\n")
	c := f.expect(Options{}, "modified bom -2,0+2,1", "modified eol", "modified latin -2,0+2,1", "modified wide -2,0+2,1")
	f.noted(c, "Only line endings or the encoding changed: eol.")
	for i, want := range []string{"a\n\ufffd\n", "a\n", "caf\ufffd\nb\n", "a\nb"} {
		if c.Files[i].After != want {
			t.Errorf("%s: got %q", c.Files[i].Path, c.Files[i].After)
		}
	}
}

func TestLoneCarriageReturnsAreNoted(t *testing.T) {
	f := newFixture(t, "a.py", "1\n", "b.py", "1\n")
	f.write("a.py", "# one\rtwo()\r", "b.py", "1\r\n2\r\n")
	f.noted(f.expect(Options{}, "modified a.py -1,1+1,1", "modified b.py -2,0+2,1"), "(save with LF or CRLF): a.py.")
}

func TestPathArguments(t *testing.T) {
	f := newFixture(t, "src/a", "1\n", "src/deep/b", "1\n", "src2/c", "1\n", "src/gone", "g\n", "same", "1\n", ".gitignore", "ignored\n")
	f.write("src/a", "2\n", "src/deep/b", "2\n", "src2/c", "2\n", "ignored", "1\n")
	alias := emptyFixture(t)
	alias.sh("ln -s '" + f.dir + "' link")
	f.sh("rm src/gone")
	f.expect(Options{Paths: []string{"./src/", "same"}}, "modified src/a -1,1+1,1", "modified src/deep/b -1,1+1,1", "deleted src/gone -1,1+1,0")
	for _, typed := range []string{"deep", `deep\b`, "../src/deep/b", f.dir + "/src/deep", alias.dir + "/link/src/deep/b"} {
		f.in("src").expect(Options{Paths: []string{typed}}, "modified src/deep/b -1,1+1,1")
	}
	f.in("src").expect(Options{Paths: []string{"gone"}}, "deleted src/gone -1,1+1,0")
	for typed, want := range map[string]string{"sr": "matches no file", "src/*": "literal", "SRC/a": `spells it "src/a"`, "..": "outside", "ignored": "ignored by Git", "": "empty"} {
		f.refuse(Options{Paths: []string{typed}}, want)
	}
}

func scanAll(t *testing.T, tree Tree, paths []string) (texts map[string]string, unread []string) {
	t.Helper()
	var mu sync.Mutex
	texts = map[string]string{}
	unread, err := tree.Scan(t.Context(), paths, func(path string, data []byte) {
		_, _ = tree.Read(path) // a visitor may read too
		mu.Lock()
		defer mu.Unlock()
		texts[path] = string(data)
	})
	if err != nil {
		t.Fatal(err)
	}
	return texts, unread
}

func TestTrees(t *testing.T) {
	f := newFixture(t, "a/b/c", "1\r\n", "a/d", "2\n", "e/f", "3\n", "big", strings.Repeat("x", maxFile+1), ".gitignore", "private\n")
	f.write("private/f", "secret\n", "a/d", "4\n", "new", "5\n")
	f.sh("rm -r e; ln -s private e; ln -s private/f link")
	for _, r := range f.backends() {
		c := f.collect(r, Options{IncludeUntracked: true})
		working, err := r.WorkingTree(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		before := map[string]string{".gitignore": "private\n", "a/b/c": "1\r\n", "a/d": "2\n", "e/f": "3\n"}
		after := map[string]string{".gitignore": "private\n", "a/b/c": "1\r\n", "a/d": "4\n", "new": "5\n"}
		for tree, want := range map[Tree]map[string]string{c.Before: before, c.After: after, working: after} {
			texts, unread := scanAll(t, tree, append(slices.Clone(tree.Paths()), "private/f"))
			if diff := cmp.Diff(want, texts); diff != "" || !slices.Equal(unread, []string{"big", "private/f"}) {
				t.Errorf("%s: unread %q\n%s", r.Backend(), unread, diff)
			}
			if text, err := tree.Read("a/b/c"); text != "1\n" || err != nil {
				t.Errorf("got %q, %v", text, err)
			}
			for _, path := range []string{"private/f", "../x", ".git/config", "a"} {
				if _, err := tree.Read(path); !errors.Is(err, fs.ErrNotExist) {
					t.Errorf("%s: %v", path, err)
				}
			}
			for _, path := range []string{"link", "big"} {
				if _, err := tree.Read(path); err == nil {
					t.Errorf("%s was read", path)
				}
			}
		}
		if !c.After.Untracked("new") || c.After.Untracked("a/d") || c.Before.Untracked("new") {
			t.Error("only new is untracked, and only after")
		}
	}
}

func TestPolicy(t *testing.T) {
	f := newFixture(t, "p.json", "committed", "rules/b", "", "rules/a/x", "")
	f.sh("ln -s p.json link; ln -s rules linked; commit; printf staged >p.json; git add p.json; printf working >p.json")
	for _, r := range f.backends() {
		for want, o := range map[string]Options{"working": {}, "staged": {Staged: true}, "committed": {PolicyFrom: "HEAD"}, "committed ": {Commit: "HEAD"}} {
			p, err := r.Policy(t.Context(), o)
			if err != nil {
				t.Fatal(err)
			}
			if data, err := p.ReadFile("p.json", 9); string(data) != strings.TrimSpace(want) || err != nil {
				t.Errorf("%s: got %q, %v", want, data, err)
			}
			if names, err := p.ReadDir("rules"); !slices.Equal(names, []string{"a", "b"}) || err != nil {
				t.Errorf("%s: got %q, %v", want, names, err)
			}
			for path, cause := range map[string]error{"p.json": errTooLarge, "link": errSymlink, "none/x": fs.ErrNotExist} {
				if _, err := p.ReadFile(path, 3); !errors.Is(err, cause) {
					t.Errorf("%s, %s: %v", want, path, err)
				}
			}
			for dir, cause := range map[string]error{"linked": errSymlink, "none": fs.ErrNotExist} {
				if _, err := p.ReadDir(dir); !errors.Is(err, cause) {
					t.Errorf("%s, %s: %v", want, dir, err)
				}
			}
		}
	}
}

func TestStale(t *testing.T) {
	f := newFixture(t, "changed", "1\n", "gone", "g\n", "read", "1\n", "scanned", "1\n", "steady", "1\n", "other", "1\n")
	f.sh("echo 2 >changed; git rm -q gone; git add changed; echo 1 >swap")
	relied := []string{"read", "scanned", "steady"}
	var working, staged, committed []*Change
	for _, r := range f.backends() {
		c := f.collect(r, Options{})
		_, _ = c.After.Read("read")
		scanAll(t, c.After, relied[1:])
		working, staged = append(working, c), append(staged, f.collect(r, Options{Staged: true}))
		committed = append(committed, f.collect(r, Options{Commit: "HEAD"}))
	}
	check := func(changes []*Change, want ...string) {
		t.Helper()
		for _, c := range changes {
			if got, err := c.Stale(t.Context(), relied); !slices.Equal(got, want) || err != nil {
				t.Errorf("got %q, %v; want %q", got, err, want)
			}
		}
	}
	f.sh("echo 2 >other; echo 2 >swap; echo 1 >steady")
	check(working)
	f.sh("echo 3 >changed; echo 3 >read; rm scanned; echo g >gone")
	check(working, "changed", "gone", "read", "scanned")
	check(staged)
	if text, _ := working[0].After.Read("changed"); text != "2\n" {
		t.Errorf("the change now reads %q", text)
	}
	f.sh("git add changed; git commit -qm next")
	check(staged, "HEAD", "changed")
	check(committed)
}
