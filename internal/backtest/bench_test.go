package backtest

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/tracecheck/tracecheck/internal/review"
)

// BenchmarkChoose picks 20 bugs and 10 ordinary commits from 10,000 commits to
// 50 files. A quarter of them say that they are fixes, and one such in ten can be traced.
func BenchmarkChoose(b *testing.B) {
	const commits, files = 10_000, 50
	var stream strings.Builder
	texts := make([]string, files)
	for n := range commits {
		file, round := n%files, n/files
		subject := fmt.Sprint("Add step ", n)
		switch {
		case round%4 != 3:
			texts[file] += fmt.Sprintf("function step%d(items) {\n  const at = items.length;\n  log(%d);\n  return items[at];\n}\n\n", n, n)
		case (file+round/4)%10 == 0:
			at := strings.LastIndex(texts[file], "[at]")
			subject, texts[file] = "Fix reading past the end", texts[file][:at]+"[at - 1]"+texts[file][at+len("[at]"):]
		default: // two commits wrote these lines, which only blame can tell
			subject, texts[file] = "Fix the log", strings.Replace(texts[file], " log(", " log.info(", 2)
		}
		fmt.Fprintf(&stream, "commit refs/heads/main\ncommitter test <test@example.com> %d +0000\ndata %d\n%s\nM 100644 inline src/%d.js\ndata %d\n%s\n",
			1_600_000_000+n, len(subject), subject, file, len(texts[file]), texts[file])
	}
	dir := b.TempDir()
	setup := exec.Command("sh", "-ec", "git init -q -b main; git fast-import --quiet")
	if setup.Dir, setup.Stdin = dir, strings.NewReader(stream.String()); setup.Run() != nil {
		b.Skip("git and sh are needed to build the repository")
	}
	service := review.Service{Getenv: func(string) string { return "" }}
	for b.Loop() {
		plan, err := Choose(b.Context(), service, Options{Repo: dir, Seed: 1, Bugs: 20, Ordinary: 10})
		if err != nil || len(plan.Sample().Cases) != 30 {
			b.Fatal("the sample is incomplete: ", err)
		}
	}
}
