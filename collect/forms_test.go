package collect

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestNothingRunsAndNothingIsWritten(t *testing.T) {
	f := newFixture(t, "a", "1\n", "b.enc", "1\n", "c", "1\n", ".gitattributes", "* diff=x\n*.enc filter=a=b.c\n")
	f.sh(`mkdir .git/hooks; printf '#!/bin/sh\ntouch "%s/.git/ran"; cat\n' "$PWD" >.git/hooks/post-index-change; chmod +x .git/hooks/*
		for key in core.fsmonitor diff.external diff.x.textconv filter.a=b.c.clean filter.a=b.c.process; do git config $key "$PWD/.git/hooks/post-index-change"; done
		git config filter.a=b.c.required true; git config color.ui always; git config diff.noprefix true; git config diff.renames copies
		git config diff.ignoreSubmodules all; git config core.abbrev 5
		echo 2 >a; echo 2 >b.enc; touch c; cp .git/index .git/index.before`)
	for name, value := range map[string]string{"GIT_DIR": "/none", "GIT_WORK_TREE": "/none", "GIT_INDEX_FILE": "/none", "GIT_OBJECT_DIRECTORY": "/none"} {
		t.Setenv(name, value)
	}
	f.noted(f.expect(Options{}, "modified a -1,1+1,1", "modified b.enc failed:unreadable"), "Git filter")
	f.expect(Options{Staged: true})
	f.sh("test ! -e .git/ran; cmp .git/index .git/index.before")
}

func TestStagedHonoursTheIndexOfAHook(t *testing.T) {
	f := newFixture(t, "a", "1\n")
	outside := filepath.Join(emptyFixture(t).dir, "index")
	f.sh("echo 2 >a; cp .git/index .git/next; GIT_INDEX_FILE=.git/next git add a; cp .git/next '" + outside + "'")
	t.Setenv("GIT_INDEX_FILE", ".git/next")
	f.expect(Options{Staged: true}, "modified a -1,1+1,1")
	t.Setenv("GIT_INDEX_FILE", outside)
	f.expect(Options{Staged: true})
}

func TestConvertedCheckouts(t *testing.T) {
	object := "large\n"
	pointer := fmt.Sprintf("version https://git-lfs.github.com/spec/v1\noid sha256:%x\nsize 6\n", sha256.Sum256([]byte(object)))
	origin := newFixture(t, "a", "1\n2\n", "b", "1\n", "id", "$Id$\n", "same.lfs", pointer, "edit.lfs", pointer, ".gitattributes", "id ident\n*.lfs filter=lfs -text\n")
	f := origin.clone("-c core.autocrlf=true -c core.fileMode=false")
	f.sh("git config filter.lfs.clean false; touch -t 200001010000 b id; chmod +x b")
	f.write("a", "1\r\n3\r\n", "same.lfs", object, "edit.lfs", "other\n")
	f.expect(Options{}, "modified a -2,1+2,1", "modified edit.lfs skipped:binary")
}

func TestIgnoredFilesStayPrivate(t *testing.T) {
	f := newFixture(t, ".gitignore", "/top\nlogs/**\n!logs/keep\ndir/\n**/deep/*.o\n{a,b}\r\n", "sub/.gitignore", "!*.global\n", "settings", "1\n")
	for _, name := range []string{"top", "sub/top", "logs/x", "logs/keep", "dir/x", "sub/dir", "x/deep/a.o", "{a,b}", "a", "x.global", "sub/x.global", "x.local"} {
		f.write(name, "1\n")
	}
	f.write(".git/info/exclude", "*.local\n", ".git/personal", "*.global\n", ".git/included", "[core]\nexcludesFile = "+f.dir+"/.git/personal\n")
	f.sh("git config include.path included; git update-index --assume-unchanged settings; echo private >settings")
	var want []string
	for _, name := range []string{"a", "logs/keep", "sub/dir", "sub/top", "sub/x.global"} {
		want = append(want, "untracked "+name+" skipped:untracked")
	}
	for _, version := range []string{"2", "4"} {
		f.sh("git update-index --index-version " + version)
		if text, _ := f.expect(Options{}, want...).After.Read("settings"); text != "1\n" {
			t.Errorf("an edit that Git is told to overlook was read: %q", text)
		}
	}
}

func TestWorktreesAndSubmodules(t *testing.T) {
	module := newFixture(t, "m", "1\n")
	f := newFixture(t, "a", "1\n")
	tree := emptyFixture(t).in("line\nbreak")
	f.sh("git submodule -q add 'file://" + module.dir + "' sub; commit; git worktree add -q -b topic '" + tree.dir + "'")
	tree.expect(Options{})
	tree.sh("git submodule -q update --init; echo 2 >a; echo 2 >sub/m")
	tree.expect(Options{Base: "main"}, "modified a -1,1+1,1", "modified sub skipped:submodule")
	tree.in("sub").expect(Options{}, "modified m -1,1+1,1")
	tree.in("sub").sh("commit")
	tree.expect(Options{}, "modified a -1,1+1,1", "modified sub skipped:submodule")
	for _, r := range tree.backends() {
		if r.Root != tree.dir || r.CommonDir != filepath.Join(f.dir, ".git") {
			t.Errorf("%s: got %q and %q", r.Backend(), r.Root, r.CommonDir)
		}
	}
}

func TestConflict(t *testing.T) {
	f := newFixture(t, "a", "1\n")
	f.sh("git branch side; echo 2 >a; commit; git checkout -q side; echo 3 >a; commit; git merge -q main || true")
	f.expect(Options{}, "modified a -1,0+1,1 -2,0+3,3")
	f.refuse(Options{Staged: true}, "a has an unresolved conflict")
}

func TestShallowClones(t *testing.T) {
	// The topic merged main at "late", but also reaches the root by a short way.
	origin := newFixture(t, "a", "1\n")
	origin.sh(`git branch topic; git branch side; echo theirs >b; commit late
		git checkout -q topic; git merge -q --no-ff --no-edit main; for i in 1 2 3 4; do commit; done
		git checkout -q side; echo mine >c; commit; git checkout -q topic; git merge -q --no-edit side
		git checkout -q main; commit; git checkout -q topic`)
	origin.expect(Options{Base: "main"}, "added c -1,0+1,1")

	f := origin.clone("--depth 3 --no-single-branch")
	if got, root := f.sh("git merge-base origin/main HEAD"), origin.sh("git rev-list --max-parents=0 HEAD"); got != root {
		t.Fatal("Git no longer finds the wrong merge base here")
	}
	f.refuse(Options{Base: "origin/main"}, "git fetch --unshallow")
	f.expect(Options{Base: "HEAD^"}, "added c -1,0+1,1")
	origin.clone("--depth 20 --no-single-branch").expect(Options{Base: "origin/main"}, "added c -1,0+1,1")

	f = origin.clone("--depth 1")
	f.expect(Options{})
	for _, o := range []Options{{Base: "origin/main"}, {Base: "HEAD~1"}, {Commit: "HEAD"}} {
		f.refuse(o, "git fetch --unshallow")
	}
	origin.clone("--depth 1 --no-single-branch").refuse(Options{Base: "origin/main"}, "too little history")
}

func TestSparseAndSharedClones(t *testing.T) {
	origin := newFixture(t, "in/a", "1\n", "out/b", "1\n", "out/c", "caller\n")
	origin.sh("echo 2 >out/b; commit")
	f := emptyFixture(t)
	f.sh("git clone -q --shared '" + origin.dir + "' .; git sparse-checkout set in; echo 2 >in/a")
	want := []string{"modified in/a -1,1+1,1", "modified out/b -1,1+1,1"}
	if text, err := f.expect(Options{Base: "HEAD~1"}, want...).After.Read("out/c"); text != "caller\n" {
		t.Errorf("outside the cone: %q, %v", text, err)
	}
	f.sh("git sparse-checkout set --sparse-index in")
	f.expectFrom(f.installed(), Options{Base: "HEAD~1"}, want...)
	f.builtinRefuses(Options{}, "split or sparse index")
}

func TestPartialClone(t *testing.T) {
	origin := newFixture(t, "kept", "k\n")
	var want []string
	for _, generation := range []string{"old", "new"} {
		want = nil
		for c := 'a'; c < 'a'+maxRestarts+2; c++ {
			origin.write(string(c), generation+string(c))
			want = append(want, fmt.Sprintf("modified %c failed:unreadable", c))
		}
		origin.sh("commit; git config uploadpack.allowFilter true")
	}
	origin.sh("echo 1 >z; commit")
	f := origin.clone("--filter=blob:none")
	objects := f.sh("git count-objects -v")
	c := f.expect(Options{Base: "HEAD~2"}, append(want, "added z -1,0+1,1")...)
	f.noted(c, "partial clone")
	if texts, unread := scanAll(t, c.Before, c.Before.Paths()); texts["kept"] != "k\n" || len(unread) != len(want) {
		t.Errorf("read %q, and not %q", texts, unread)
	}
	if f.sh("git count-objects -v") != objects {
		t.Error("objects were fetched")
	}
}

func (f fixture) builtinRefuses(o Options, form string) {
	f.Helper()
	r, err := openBuiltin(f.dir)
	if err == nil {
		_, err = r.Collect(f.Context(), o)
	}
	if err == nil || !strings.Contains(err.Error(), form) || !strings.HasSuffix(err.Error(), "install git") {
		f.Errorf("got %v, want a refusal of %s", err, form)
	}
}

func TestFormsThatNeedGit(t *testing.T) {
	for form, tc := range map[string]struct{ init, then, base string }{
		"SHA-256":               {init: "--object-format=sha256", then: "touch -t 200001010000 b"},
		"split or sparse index": {then: "git update-index --split-index"},
		"loose-*.pack":          {then: "git maintenance run --quiet --task=loose-objects"},
		`"HEAD@{0}"`:            {base: "HEAD@{0}"},
		"character classes":     {then: "echo '[[:digit:]]' >.git/info/exclude"},
		"includeIf":             {then: "git config -f .git/more core.autocrlf input; git config includeIf.onbranch:x.path more"},
	} {
		f := emptyFixture(t)
		f.sh("git init -q " + tc.init + "; echo 1 >a; echo 1 >b; commit; echo 2 >a\n" + tc.then)
		f.expectFrom(f.installed(), Options{Base: tc.base}, "modified a -1,1+1,1")
		f.builtinRefuses(Options{Base: tc.base}, form)
	}
}

// A Git that hangs is ended by cancellation, and nothing is left running.
func TestCancelLeavesNoProcess(t *testing.T) {
	for _, command := range []string{"diff-index", "cat-file"} {
		f := newFixture(t, "a", "1\n")
		f.write("a", "2\n")
		r := f.through("echo $$ >>.git/pids; if [ $1 = " + command + " ]; then : >.git/hung; exec sleep 60; fi")
		ctx, cancel := context.WithCancel(t.Context())
		go func() {
			defer cancel()
			for ; ctx.Err() == nil; time.Sleep(5 * time.Millisecond) {
				if _, err := os.Stat(filepath.Join(f.dir, ".git", "hung")); err == nil {
					return
				}
			}
		}()
		if _, err := r.Collect(ctx, Options{}); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v", command, err)
		}
		f.sh(`for pid in $(cat .git/pids); do if kill -0 $pid 2>/dev/null; then echo "$pid is left"; exit 1; fi; done`)
	}
}

func TestChangeOutlivesItsContext(t *testing.T) {
	f := newFixture(t, "a", "1\n")
	r := f.installed()
	ctx, cancel := context.WithCancel(t.Context())
	c, err := r.Collect(ctx, Options{})
	if cancel(); err != nil {
		t.Fatal(err)
	}
	if text, err := c.Before.Read("a"); text != "1\n" {
		t.Errorf("got %q, %v", text, err)
	}
	if err := c.Close(); err != nil || r.git.(*installedGit).reader.cmd != nil {
		t.Errorf("cat-file still runs after Close: %v", err)
	}
}

// through makes the installed Git run script first, with the command in $1.
func (f fixture) through(script string) *Repository {
	r := f.installed()
	git := r.git.(*installedGit)
	f.write(".git/wrapper", fmt.Sprintf("#!/bin/sh\n%s\nexec '%s' \"$@\"\n", script, git.program))
	f.sh("chmod +x .git/wrapper")
	git.program = filepath.Join(f.dir, ".git", "wrapper")
	return r
}

// The paths come to more than the 128 KiB that one argument or buffer may hold.
func TestManyFilesTakeFewProcesses(t *testing.T) {
	var paths, before, after []string
	for i := range 600 {
		path := fmt.Sprint(strings.Repeat("n", 240), i)
		paths, before, after = append(paths, path), append(before, path, path+"\n"), append(after, path, path+"\nmore\n")
	}
	f := newFixture(t, before...)
	f.write(after...)
	if c := f.collect(f.through("echo $1 >>.git/calls"), Options{Paths: paths}); len(c.Files) != len(paths) {
		t.Errorf("%d files of %d", len(c.Files), len(paths))
	}
	if calls := strings.Fields(f.sh("cat .git/calls")); len(calls) > 20 {
		t.Errorf("Git ran %d times", len(calls))
	}
}

func TestAnEditBetweenListingAndReading(t *testing.T) {
	f := newFixture(t, "a", "1\n2\n3\n")
	afterListing := func(edit string) *Repository {
		f.write("a", "one\n2\n3\n")
		return f.through(`if [ $1 = diff-index ]; then case "$*" in *--cached*) ;; *) git "$@"; ` + edit + `; exit;; esac; fi`)
	}
	f.expectFrom(afterListing(`printf '1\n2\nthree\n' >a`), Options{}, "modified a -3,1+3,1")
	if _, err := afterListing("rm a").Collect(t.Context(), Options{}); err == nil || !strings.Contains(err.Error(), "run the command again") {
		t.Errorf("got %v", err)
	}
}
