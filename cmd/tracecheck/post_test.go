package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/tracecheck/tracecheck/internal/forge/forgetest"
	"github.com/tracecheck/tracecheck/internal/judgetest"
)

// TestPost runs testdata/post/*.txtar once for each forge, which $FORGE and the
// conditions [github] and [gitlab] name. Beside commands of [TestScripts] there are
//
//	forge ...     a loopback forge; see [forgetest.Command]
//	push FLAG...  commit everything, and save its review in $WORK/report.json
func TestPost(t *testing.T) {
	for _, forge := range []string{"github", "gitlab"} {
		t.Run(forge, func(t *testing.T) {
			t.Parallel()
			testscript.Run(t, testscript.Params{
				Dir: "../../testdata/post",
				Setup: func(env *testscript.Env) error {
					home := filepath.Join(env.WorkDir, ".tmp", "home")
					env.Vars = append(append(env.Vars, isolatedEnv(home)...), "FORGE="+forge, "REPORT="+filepath.Join(env.WorkDir, "report.json"))
					return os.MkdirAll(home, 0o777)
				},
				Condition: func(name string) (bool, error) { return name == forge, nil },
				Cmds: map[string]func(*testscript.TestScript, bool, []string){
					"repo": repoCommand, "commit": commitCommand, "exits": exitsCommand, "field": fieldCommand, "capture": captureCommand,
					"chat": judgetest.ChatCommand, "forge": forgetest.Command, "push": pushCommand,
				},
			})
		})
	}
}

func pushCommand(ts *testscript.TestScript, _ bool, args []string) {
	commitCommand(ts, false, nil)
	review := []string{"review", "--base", "main", "--head", "HEAD", "--no-quality", "--fail-on", "never", "-q", "--out", ts.Getenv("REPORT")}
	ts.Check(ts.Exec("tracecheck", append(review, args...)...))
}
