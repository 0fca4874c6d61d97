package logbook

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tracecheck/tracecheck/judge"
	"github.com/tracecheck/tracecheck/reasoning"
)

const sharedSession = "shared"

// TestMain turns this program into a writer when a test starts it as one.
func TestMain(m *testing.M) {
	if dir := os.Getenv("LOGBOOK_WRITER"); dir != "" {
		writeAndAcknowledge(dir, must(strconv.Atoi(os.Args[1])))
		return
	}
	os.Exit(m.Run())
}

// writeAndAcknowledge opens the log afresh for each run, as the CLI does, and
// prints each trace's id once all of that run's writes have returned.
func writeAndAcknowledge(dir string, runs int) {
	for range runs {
		b := Open(dir, Options{Warn: func(message string) { fmt.Fprintln(os.Stderr, message) }})
		id := reasoning.NewTraceID()[3:]
		trace := logged(b, judged(id, strings.Repeat("x = 1\n", 2000), 0.9)).Trace
		if trace == "" {
			return
		}
		b.Cache(judge.Info{}).Put(trace, judge.Reply{})
		f := must(b.Find(context.Background(), Lookup{ID: id}))
		must(b.Resolve(f, Real, reasoning.ByPerson, ""))
		must(b.Store().Append(context.Background(), sharedSession, reasoning.Add(reasoning.Node{ID: trace})))
		fmt.Println(trace)
		b.Close()
	}
}

func writer(t *testing.T, dir string, runs int) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), must(os.Executable()), strconv.Itoa(runs))
	cmd.Env = append(os.Environ(), "LOGBOOK_WRITER="+dir, "GORACE=atexit_sleep_ms=0")
	return cmd
}

// checkLog fails unless the log is sound, holds no partial trace, and has all
// that was acknowledged.
func checkLog(t *testing.T, dir string, acknowledged []string) {
	t.Helper()
	b := Open(dir, Options{Warn: func(message string) { t.Error(message) }})
	defer b.Close()
	var verdict string
	if err := must(b.open(false)).DB().QueryRow(`PRAGMA integrity_check`).Scan(&verdict); err != nil || verdict != "ok" {
		t.Fatalf("integrity: %s, %v", verdict, err)
	}
	for _, e := range must(b.List(t.Context())) {
		if e.ID != sharedSession && must(b.Trace(t.Context(), e.ID)).Vertex(statusNode) == nil {
			t.Errorf("%s is incomplete", e.ID)
		}
	}
	shared := must(b.Trace(t.Context(), sharedSession))
	for i, v := range shared.Vertices() {
		if v.Seq != int64(i+1) {
			t.Fatalf("record %d of the shared session has number %d", i+1, v.Seq)
		}
	}
	for _, trace := range acknowledged {
		_, cached := b.Cache(judge.Info{}).Get(trace)
		if story, err := b.Story(t.Context(), trace); err != nil || len(story.Outcomes) != 1 || !cached || shared.Vertex(trace) == nil {
			t.Errorf("part of %s is lost: %v", trace, err)
		}
	}
}

func TestEightProcessesWriteAtOnce(t *testing.T) {
	const writers, runs = 8, 15
	dir := t.TempDir() // they also race to create the log
	var cmds [writers]*exec.Cmd
	var stdout, stderr [writers]bytes.Buffer
	for i := range cmds {
		cmds[i] = writer(t, dir, runs)
		cmds[i].Stdout, cmds[i].Stderr = &stdout[i], &stderr[i]
		if err := cmds[i].Start(); err != nil {
			t.Fatal(err)
		}
	}
	var acknowledged []string
	for i, cmd := range cmds {
		if err := cmd.Wait(); err != nil || stderr[i].Len() > 0 {
			t.Errorf("writer %d: %v: %s", i, err, &stderr[i])
		}
		acknowledged = append(acknowledged, strings.Fields(stdout[i].String())...)
	}
	if len(acknowledged) != writers*runs {
		t.Errorf("%d runs were acknowledged, want %d", len(acknowledged), writers*runs)
	}
	checkLog(t, dir, acknowledged)
}

func TestAKillLosesNothingAcknowledged(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	for range 5 {
		dir := t.TempDir()
		var acknowledged []string
		for round := range 6 {
			cmd := writer(t, dir, 1000)
			var stderr bytes.Buffer
			cmd.Stderr = &stderr
			lines := bufio.NewScanner(must(cmd.StdoutPipe()))
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			// The first writer dies around the time that it creates the log.
			for _, err := os.Stat(filepath.Join(dir, "tracecheck")); err != nil && t.Context().Err() == nil; _, err = os.Stat(filepath.Join(dir, "tracecheck")) {
				time.Sleep(100 * time.Microsecond)
			}
			if round > 0 && lines.Scan() {
				acknowledged = append(acknowledged, lines.Text())
			}
			time.Sleep(time.Duration(random.IntN(8000)) * time.Microsecond)
			if err := cmd.Process.Kill(); err != nil {
				t.Fatal(err)
			}
			for lines.Scan() {
				acknowledged = append(acknowledged, lines.Text())
			}
			if err := cmd.Wait(); err == nil || stderr.Len() > 0 {
				t.Fatalf("the writer was not running when killed: %s", &stderr)
			}
		}
		checkLog(t, dir, acknowledged)
	}
}

func TestAnUnusableLogWarnsOnceAndIsLeftAlone(t *testing.T) {
	for name, spoil := range map[string]func(t *testing.T, b *Book){
		"not a database": func(t *testing.T, b *Book) { overwrite(t, b.Path(), 0) },
		"damaged pages":  func(t *testing.T, b *Book) { overwrite(t, b.Path(), 4096) },
		"cut short": func(t *testing.T, b *Book) {
			if err := os.Truncate(b.Path(), 6000); err != nil {
				t.Fatal(err)
			}
		},
		"newer tables": func(_ *testing.T, b *Book) {
			must(must(b.open(false)).DB().Exec(`UPDATE logbook SET version = version + 1`))
			b.Close()
		},
		"read-only": func(t *testing.T, b *Book) {
			if os.Geteuid() == 0 {
				t.Skip("root can write to any file")
			}
			if err := os.Chmod(b.Path(), 0o400); err != nil {
				t.Fatal(err)
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			first := tempBook(t)
			logged(first, judged("aa", broken, 0.9))
			first.Close()
			spoil(t, first)
			before := must(os.ReadFile(first.Path()))

			var warnings []string
			b := Open(filepath.Dir(filepath.Dir(first.Path())), Options{Warn: func(message string) { warnings = append(warnings, message) }})
			b.Cache(judge.Info{}).Get("key")
			b.Cache(judge.Info{}).Put("key", judge.Reply{})
			trace := logged(b, annotated(b, judged("bb", broken, 0.9), nil)).Trace
			b.Close()
			if trace != "" || len(warnings) != 1 || !strings.Contains(warnings[0], b.Path()) {
				t.Errorf("trace %q, warnings %q", trace, warnings)
			}
			if !bytes.Equal(before, must(os.ReadFile(b.Path()))) {
				t.Error("the file was changed")
			}
		})
	}
}

func overwrite(t *testing.T, path string, from int) {
	data := must(os.ReadFile(path))
	copy(data[from:], bytes.Repeat([]byte{0xa5}, len(data)))
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestAFullDiskLosesNothingAcknowledged(t *testing.T) {
	shell, err := exec.LookPath("sh")
	if err != nil {
		t.Skip("it needs sh to limit the size of files")
	}
	dir := t.TempDir()
	cmd := writer(t, dir, 200)
	cmd.Path, cmd.Args = shell, append([]string{"sh", "-c", `ulimit -f 1000 && exec "$0" "$@"`}, cmd.Args...)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, _ := cmd.Output() // it may also fail in a write that has to be reported
	acknowledged := strings.Fields(string(stdout))
	if n := len(acknowledged); n == 0 || n == 200 || !strings.Contains(stderr.String(), "the disk is full") {
		t.Fatalf("%d runs were acknowledged: %s", n, &stderr)
	}
	checkLog(t, dir, acknowledged)
}
