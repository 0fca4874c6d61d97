package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/tracecheck/tracecheck/internal/judgetest"
)

// TestMain puts this program on PATH as "tracecheck", for scripts and for
// tests that start it themselves.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"tracecheck": main})
}

// TestScripts runs testdata/*.txtar. Beside testscript's own commands there are
//
//	repo [DIR]             make DIR a Git repository and commit what it holds
//	commit [MESSAGE]       commit everything
//	exits N COMMAND...     run a command that must exit with N
//	field FILE PATH REGEXP the JSON value at PATH, such as decisions.0.status, must match whole
//	capture VAR FILE PATH  set a variable to that value
//	judge ...              script a loopback judge; see [judgetest.Command]
//	chat ...               script a loopback proposer; see [judgetest.ChatCommand]
//
// FILE may be "stdout". In a PATH, a quoted "#" is an array's length and "*" every item,
// joined with commas. $RELEASED is testdata/released. The condition [mount] holds
// where a script can mount a file system under unshare.
func TestScripts(t *testing.T) {
	released, err := filepath.Abs("../../testdata/released")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: "../../testdata",
		Setup: func(env *testscript.Env) error {
			home := filepath.Join(env.WorkDir, ".tmp", "home")
			env.Vars = append(env.Vars, isolatedEnv(home)...)
			env.Setenv("RELEASED", released)
			return os.MkdirAll(home, 0o777)
		},
		Condition: func(name string) (bool, error) {
			if name != "mount" {
				return false, fmt.Errorf("unknown condition %q", name)
			}
			return exec.Command("unshare", "-rm", "mount", "-t", "tmpfs", "none", t.TempDir()).Run() == nil, nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"repo": repoCommand, "commit": commitCommand, "exits": exitsCommand,
			"field": fieldCommand, "capture": captureCommand, "judge": judgetest.Command, "chat": judgetest.ChatCommand,
		},
	})
}

// isolatedEnv has no key, no personal Git settings and no earlier log.
func isolatedEnv(home string) []string {
	return []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + home, "USERPROFILE=" + home, "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com",
		"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com",
		"GORACE=atexit_sleep_ms=0",
	}
}

func repoCommand(ts *testscript.TestScript, _ bool, args []string) {
	dir := append(args, ".")[0]
	ts.Check(ts.Exec("git", "init", "-q", "-b", "main", dir))
	ts.Check(os.WriteFile(ts.MkAbs(filepath.Join(dir, ".git", "info", "exclude")), []byte("/.tmp/\n"), 0o666))
	ts.Check(ts.Exec("git", "-C", dir, "add", "-A"))
	ts.Check(ts.Exec("git", "-C", dir, "commit", "-q", "--allow-empty", "-m", "baseline"))
}

func commitCommand(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(ts.Exec("git", "add", "-A"))
	ts.Check(ts.Exec("git", "commit", "-q", "--allow-empty", "-m", append(args, "change")[0]))
}

func exitsCommand(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit code %d, want %s", got, args[0])
	}
}

func fieldCommand(ts *testscript.TestScript, negated bool, args []string) {
	got := jsonField(ts, args[0], args[1])
	if regexp.MustCompile(`^(?s:`+args[2]+`)$`).MatchString(got) == negated {
		ts.Fatalf("%s is %q", args[1], got)
	}
}

func captureCommand(ts *testscript.TestScript, _ bool, args []string) {
	ts.Setenv(args[0], jsonField(ts, args[1], args[2]))
}

func jsonField(ts *testscript.TestScript, file, path string) string {
	var value any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile(file)), &value))
	return lookUp(value, strings.Split(path, "."))
}

// lookUp gives a string as it is, an absent value as "null" and others as JSON.
func lookUp(value any, path []string) string {
	if len(path) == 0 {
		if text, ok := value.(string); ok {
			return text
		}
		data, _ := json.Marshal(value)
		return string(data)
	}
	switch v := value.(type) {
	case map[string]any:
		return lookUp(v[path[0]], path[1:])
	case []any:
		if path[0] == "#" {
			return fmt.Sprint(len(v))
		}
		var found []string
		for i, item := range v {
			if path[0] == "*" || path[0] == strconv.Itoa(i) {
				found = append(found, lookUp(item, path[1:]))
			}
		}
		if path[0] == "*" || found != nil {
			return strings.Join(found, ",")
		}
	}
	return "null"
}
