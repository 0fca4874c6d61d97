package collect

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// History is the commits behind one revision. It is safe for concurrent use.
type History struct {
	Head string
	// Commits are the latest first, without merges.
	Commits []Commit
	// Shallow says that the clone lacks earlier commits.
	Shallow bool

	git *installedGit
}

// Commit is one commit that is no merge.
type Commit struct {
	ID string
	// Parent is empty for a first commit, and where a shallow clone stops.
	Parent        string
	Time          time.Time // when it was written
	Subject, Body string
}

// Origin is where a line was last written.
type Origin struct {
	Commit, Path string
	Line         int
}

// History lists up to limit commits behind the revision that name gives. It
// needs the installed git.
func (r *Repository) History(ctx context.Context, name string, limit int) (*History, error) {
	git, ok := r.git.(*installedGit)
	if !ok {
		return nil, errors.New("reading the history needs git, and there is none on PATH; install Git 2.31 or later")
	}
	defer git.release()
	if _, err := git.settings(ctx); err != nil {
		return nil, err
	}
	h := &History{git: git, Shallow: len(shallowCommits(r.CommonDir)) > 0}
	if id, err := git.resolve(ctx, name); name == "HEAD" && id == "" {
		return h, err // there is no commit yet
	}
	var err error
	if h.Head, err = r.commit(ctx, name); err != nil {
		return nil, err
	}
	out, err := git.run(ctx, "rev-list", "--no-merges", "--max-count="+strconv.Itoa(limit), "--encoding=UTF-8", "--format=%P%n%at%n%B%x00", h.Head, "--")
	if err != nil {
		return nil, err
	}
	for record := range records(strings.TrimSuffix(out, "\n")) {
		lines := strings.SplitN(strings.TrimPrefix(record, "\n"), "\n", 4)
		id := strings.TrimPrefix(lines[0], "commit ")
		if len(lines) < 4 || !isObjectID(id) {
			return nil, errGitOutput
		}
		seconds, _ := strconv.ParseInt(lines[2], 10, 64) // a damaged date is only shown wrong
		subject, body, _ := strings.Cut(strings.TrimSpace(strings.ToValidUTF8(lines[3], "")), "\n")
		h.Commits = append(h.Commits, Commit{id, lines[1], time.Unix(seconds, 0).UTC(), strings.TrimSpace(subject), strings.TrimSpace(body)})
	}
	return h, nil
}

// Files returns those of the paths that a commit with a parent changed which pick
// keeps. It is much quicker than [Repository.Collect], because it pairs no renames
// and leaves out only what is binary or too large.
func (h *History) Files(ctx context.Context, c Commit, pick func(paths []string) []string) (files []File, err error) {
	deltas, err := h.git.diff(ctx, c.Parent, target{commit: c.ID}, settings{})
	if err != nil {
		return nil, err
	}
	paths := make([]string, len(deltas))
	for i, d := range deltas {
		paths[i] = d.path
	}
	picked := pick(paths)
	for _, d := range deltas {
		if !slices.Contains(picked, d.path) {
			continue
		}
		f, text := File{Path: d.path, Kind: Modified}, true
		for _, side := range []struct {
			version
			text   *string
			absent Kind
		}{{d.old, &f.Before, Added}, {d.new, &f.After, Deleted}} {
			if !side.mode.regular() {
				f.Kind = side.absent
				continue
			}
			blob, err := readBlob(ctx, h.git, side.version, maxFile)
			if err != nil {
				return nil, fmt.Errorf("cannot read %s as of %.8s: %w", d.path, c.ID, err)
			}
			*side.text, text = decode(blob.data), text && blob.whole() && !blob.binary()
		}
		if text {
			f.Hunks = Diff(f.Before, f.After)
			files = append(files, f)
		}
	}
	return files, nil
}

// Blame says where each of these lines of a commit's file comes from. It looks
// past changes of white space, renames, and blocks that were moved.
func (h *History) Blame(ctx context.Context, commit, path string, lines []int) (map[int]Origin, error) {
	if !isObjectID(commit) {
		return nil, fmt.Errorf("%q is not a commit's id", commit)
	}
	// Without the first two, the repository's settings could name a program or a file.
	args := []string{"blame", "--no-textconv", "--no-ignore-revs-file", "--incremental", "-w", "-M", "-C"}
	for _, line := range lines {
		args = append(args, fmt.Sprintf("-L%d,%d", line, line))
	}
	out, err := h.git.run(ctx, append(args, commit, "--", path)...)
	if err != nil {
		return nil, err
	}
	return parseBlame(out)
}

// parseBlame reads entries that open with "COMMIT FROM TO COUNT" and close with
// "filename PATH".
func parseBlame(out string) (map[int]Origin, error) {
	origins := map[int]Origin{}
	var commit string
	var from, to, count int
	for line := range strings.Lines(out) {
		if commit == "" {
			if _, err := fmt.Sscan(line, &commit, &from, &to, &count); err != nil || !isObjectID(commit) {
				return nil, errGitOutput
			}
		} else if path, ok := strings.CutPrefix(strings.TrimSuffix(line, "\n"), "filename "); ok {
			if unquoted, err := strconv.Unquote(path); err == nil && path[0] == '"' {
				path = unquoted
			}
			for i := range count {
				origins[to+i] = Origin{commit, path, from + i}
			}
			commit = ""
		}
	}
	return origins, nil
}
