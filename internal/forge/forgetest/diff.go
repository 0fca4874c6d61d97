package forgetest

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
)

// git returns a command's output, which is empty if it fails.
func (s *Server) git(args ...string) string {
	out, _ := exec.Command("git", append([]string{"-C", s.Repo, "--literal-pathspecs"}, args...)...).Output()
	return string(out)
}

func (s *Server) commit(name string) string { return strings.TrimSpace(s.git("rev-parse", name)) }

func (s *Server) mergeBase() string { return strings.TrimSpace(s.git("merge-base", "main", "HEAD")) }

type changedFile struct{ status, oldPath, path, patch string }

func (s *Server) changedFiles() (files []changedFile) {
	fields := strings.Split(s.git("diff", "--name-status", "-z", "-M", "main...HEAD"), "\x00")
	for len(fields) > 2 {
		f := changedFile{status: fields[0][:1], oldPath: fields[1], path: fields[1]}
		if fields = fields[2:]; f.status == "R" {
			f.path, fields = fields[0], fields[1:]
		}
		if _, hunks, ok := strings.Cut(s.git("diff", "-M", "-U3", "main...HEAD", "--", f.oldPath, f.path), "\n@@"); ok {
			f.patch = "@@" + hunks
		}
		files = append(files, f)
	}
	return files
}

func (s *Server) changedFile(path string) (changedFile, bool) {
	files := s.changedFiles()
	if i := slices.IndexFunc(files, func(f changedFile) bool { return f.path == path }); i >= 0 {
		return files[i], true
	}
	return changedFile{}, false
}

// hunkOf returns the number, from 1, of the hunk that has a line which match
// accepts, or 0. An added line's old number is 0, as is a removed line's new one.
func (f changedFile) hunkOf(match func(before, after int) bool) int {
	hunk, before, after := 0, 0, 0
	for text := range strings.Lines(f.patch) {
		b, a := 0, 0
		if text[0] == '@' {
			ranges := strings.Fields(text)
			_, _ = fmt.Sscanf(ranges[1], "-%d", &before)
			_, _ = fmt.Sscanf(ranges[2], "+%d", &after)
			hunk++
		}
		if text[0] == ' ' || text[0] == '-' {
			b, before = before, before+1
		}
		if text[0] == ' ' || text[0] == '+' {
			a, after = after, after+1
		}
		if a+b > 0 && match(b, a) {
			return hunk
		}
	}
	return 0
}
