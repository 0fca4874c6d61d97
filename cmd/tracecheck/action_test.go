package main

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/tracecheck/tracecheck/internal/forge/forgetest"
	"github.com/tracecheck/tracecheck/internal/judgetest"
)

const (
	guarded   = "def rate(hits, total):\n    if total == 0:\n        return 0\n    return hits / total\n"
	unguarded = "def rate(hits, total):\n    return hits / total\n"
)

type actionFile struct {
	Inputs map[string]struct{ Default string }
	Runs   struct {
		Steps []struct {
			ID, Run string
			Env     map[string]string
		}
	}
}

// job stands in for a runner: it runs steps of action.yml, with the variables
// that the file gives them, in a shallow clone of origin.
type job struct {
	t                 *testing.T
	action            actionFile
	root, origin, dir string
	// context holds the values of expressions, such as inputs.judge.
	context map[string]string
	env     []string
}

// newJob makes a pull request that drops a guard. It left main 60 commits ago,
// and main has since gained a defect of its own.
func newJob(t *testing.T) *job {
	if _, err := exec.LookPath("bash"); err != nil || runtime.GOOS == "windows" {
		t.Skip("needs Bash on Unix")
	}
	t.Parallel()
	tmp := t.TempDir()
	j := &job{t: t, origin: filepath.Join(tmp, "origin"), dir: filepath.Join(tmp, "checkout")}
	j.root, _ = filepath.Abs("../..")
	data, err := os.ReadFile(filepath.Join(j.root, "action.yml"))
	if err := cmp.Or(err, yaml.Unmarshal(data, &j.action), os.Mkdir(j.origin, 0o777)); err != nil {
		t.Fatal(err)
	}
	j.env = append(isolatedEnv(tmp), "GITHUB_ACTIONS=true", "GITHUB_ACTION_PATH="+j.root, "RUNNER_TEMP="+tmp,
		"RUNNER_OS=Linux", "RUNNER_ARCH=X64", "GITHUB_OUTPUT="+tmp+"/output", "GITHUB_STEP_SUMMARY="+tmp+"/summary",
		"GITHUB_SERVER_URL=http://127.0.0.1", "GITHUB_REPOSITORY=team/app", "GITHUB_EVENT_NAME=pull_request",
		"GITHUB_ACTOR=member", "GITHUB_SHA=unused", "GUARDED="+guarded, "UNGUARDED="+unguarded)
	head := j.shell(j.origin, `git init -q -b main
		printf %s "$GUARDED" | tee rate.py >other.py; git add -A; git commit -qm start
		git checkout -qb topic; printf %s "$UNGUARDED" >rate.py; git commit -qam simplify
		for i in $(seq 60); do printf 'commit refs/heads/main\ncommitter t <t@example.com> %d +0000\ndata 0\n' $((1700000000+i))
			[ $i = 1 ] && echo 'from refs/heads/main^0'; done | git fast-import --quiet
		git checkout -q main; printf %s "$UNGUARDED" >other.py; git commit -qam "someone else"
		git clone -q --depth=1 -b topic "file://$PWD" ../checkout; git rev-parse topic`)
	j.context = map[string]string{
		"github.event.pull_request.base.ref": "main", "github.event.pull_request.head.sha": head,
		"github.event.pull_request.number": "7", "github.event.pull_request.head.repo.full_name": "team/app",
	}
	for name, input := range j.action.Inputs {
		j.context["inputs."+name] = input.Default
	}
	j.context["inputs.binary"], j.context["inputs.token"] = "tracecheck", "token-for-a-test"
	return j
}

func (j *job) shell(dir, script string) string {
	j.t.Helper()
	cmd := exec.Command("bash", "-ec", script)
	cmd.Dir, cmd.Env = dir, j.env
	out, err := cmd.CombinedOutput()
	if err != nil {
		j.t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

// step runs one step, and keeps its outputs for the later ones.
func (j *job) step(id string) (log string, code int) {
	for _, step := range j.action.Runs.Steps {
		if step.ID != id {
			continue
		}
		cmd := exec.Command("bash", "-ec", `: >"$GITHUB_OUTPUT"; `+step.Run)
		cmd.Dir, cmd.Env = j.dir, j.env
		for name, expression := range step.Env {
			value := ""
			for term := range strings.SplitSeq(strings.Trim(expression, "${} "), " || ") {
				value = cmp.Or(value, j.context[term])
			}
			cmd.Env = append(cmd.Env, name+"="+value)
		}
		out, _ := cmd.CombinedOutput()
		prefix := "steps." + id + ".outputs."
		maps.DeleteFunc(j.context, func(name, _ string) bool { return strings.HasPrefix(name, prefix) })
		for line := range strings.Lines(j.shell(j.dir, `cat "$GITHUB_OUTPUT"`)) {
			name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
			j.context[prefix+name] = value
		}
		return string(out), cmd.ProcessState.ExitCode()
	}
	j.t.Fatalf("action.yml has no step %s", id)
	return "", 0
}

// run runs the action until a step fails, and expects an exit code and words in the log.
func (j *job) run(wantCode int, want ...string) (log string) {
	j.t.Helper()
	code := 0
	for _, id := range []string{"install", "locate", "review"} {
		if code == 0 && (id != "locate" || j.context["inputs.merge"] == "") {
			var out string
			out, code = j.step(id)
			log += out
		}
	}
	if code != wantCode {
		j.t.Fatalf("exit code %d, want %d\n%s", code, wantCode, log)
	}
	for _, words := range want {
		if !strings.Contains(log, words) {
			j.t.Fatalf("the log lacks %q\n%s", words, log)
		}
	}
	return log
}

func (j *job) judge() *judgetest.Server {
	server := judgetest.New(j.t, nil).With("*_assessment -> supported")
	j.env = append(j.env, "TYPESAFE_BASE_URL="+server.URL)
	j.context["inputs.api-key"] = "key-for-a-test"
	return server
}

func TestActionReviewsOnlyThePullRequest(t *testing.T) {
	j := newJob(t)
	server := j.judge()
	j.context["inputs.task"] = `$(touch pwned) "quoted"`
	j.context["inputs.args"] = "--max-requests 9\r\n--partial"
	log := j.run(1, "::warning file=rate.py,line=2,")
	if strings.Contains(log, "other.py") || strings.Contains(log, "key-for-a-test") {
		t.Errorf("the log has main's defect, or the key:\n%s", log)
	}
	if got, want := j.context["steps.locate.outputs.policy"], j.shell(j.origin, "git rev-parse main"); got != want {
		t.Errorf("the policy comes from %s, want main's tip %s", got, want)
	}
	if got := j.context["steps.review.outputs.status"]; got != "needs_attention" {
		t.Errorf("status %q", got)
	}
	j.shell(j.dir, `test ! -e pwned; grep -q zero-divisor "$GITHUB_STEP_SUMMARY"; grep -q ruleId `+j.context["steps.review.outputs.sarif"])
	if body := server.Requests()[0].Body; !strings.Contains(body, "$(touch pwned)") {
		t.Errorf("the task did not arrive as typed: %s", body)
	}

	// A push that tries to exempt itself gets a fresh clone and the cached log.
	j.context["github.event.pull_request.head.sha"] = j.shell(j.origin, `git checkout -q topic
		echo '{"exclude":["*.py"]}' >.tracecheck.json; git add -A; git commit -qm exempt
		mv ../checkout ../old; git clone -q --depth=1 -b topic "file://$PWD" ../checkout
		mv ../old/.git/tracecheck ../checkout/.git/; git rev-parse topic`)
	server.Reset()
	j.run(1, "::warning file=rate.py,line=2,")
	for _, request := range server.Requests() {
		if strings.Contains(request.Body, "hits / total") {
			t.Error("the push paid again for code that it did not change")
		}
	}
}

func TestActionFallsBackOnlyWhereSecretsAreWithheld(t *testing.T) {
	j := newJob(t)
	j.run(0, "proofs only::No proposer or key is set", "· proofs only ·")
	j.context["inputs.proposer"] = "anthropic"
	j.run(2, "the anthropic proposer needs a key")
	j.context["github.event.pull_request.head.repo.full_name"] = "stranger/app"
	j.run(0, "proofs only::A run for a fork")
	j.context["github.event.pull_request.head.repo.full_name"] = "team/app"
	j.context["inputs.proposer"], j.context["inputs.judge"] = "", "jev"
	j.run(2, "::error", "no key is set")
	j.context["github.event.pull_request.head.repo.full_name"] = "stranger/app"
	j.run(0, "::warning title=Tracecheck%3A proofs only", "· proofs only ·")
	honest := j.context["github.event.pull_request.head.sha"]
	j.context["github.event.pull_request.head.sha"] = j.shell(j.origin, `git checkout -qb broken topic
		echo 'from rate import rate' >use.py; git add -A; git commit -qm use; git branch -f main
		git rm -q rate.py; git commit -qm remove; git rev-parse HEAD`)
	j.run(1, "::error file=use.py,line=1,")
	j.context["github.event.pull_request.head.sha"] = honest
	j.shell(j.origin, `git branch -f main topic^`)
	j.env = append(j.env, "GITHUB_EVENT_NAME=pull_request_target")
	j.run(2, "no key is set")
	j.context["github.event.pull_request.head.repo.full_name"] = "team/app"
	j.env = append(j.env, "GITHUB_EVENT_NAME=pull_request", "GITHUB_ACTOR=dependabot[bot]")
	j.run(0, "proofs only")
	server := j.judge()
	j.run(1, "file=rate.py")

	server.With("* -> status 401")
	j.context["inputs.args"] = "--no-cache"
	j.run(2, "nothing was judged")
	if sarif := j.context["steps.review.outputs.sarif"]; sarif != "" {
		t.Errorf("a review that did not run offers %s for upload", sarif)
	}
}

func TestActionJudgesAForkWithoutCheckingItOut(t *testing.T) {
	j := newJob(t)
	j.judge()
	j.shell(j.origin, `git update-ref refs/pull/7/head topic; git branch -qD topic
		rm -rf ../checkout; git clone -q --depth=1 "file://$PWD" ../checkout`)
	head := j.context["github.event.pull_request.head.sha"]
	maps.DeleteFunc(j.context, func(name, _ string) bool { return strings.HasPrefix(name, "github.event.") })
	j.env = append(j.env, "GITHUB_EVENT_NAME=workflow_dispatch")
	j.run(2, "set the base input")
	j.context["inputs.base"] = "main\n::add-mask::x"
	j.run(2, "main ::add-mask::x, is not the name of a branch")
	j.context["inputs.base"], j.context["inputs.head"] = "absent", head
	j.run(2, "cannot fetch absent")
	j.context["inputs.base"] = "main"
	j.run(1, "file=rate.py")
	j.shell(j.dir, `grep -q 'total == 0' rate.py; test -z "$(git status --porcelain)"`)
}

func TestActionMergesShards(t *testing.T) {
	j := newJob(t)
	j.judge()
	shards := t.TempDir()
	merge := func(code int, want string) {
		t.Helper()
		j.context["inputs.merge"], j.context["inputs.report"] = shards, ""
		j.run(code, want)
		j.context["inputs.merge"] = ""
	}
	merge(2, "holds no report")
	j.context["inputs.shard"], j.context["inputs.report"] = "2/2", shards+"/b/report.json"
	j.run(0)
	merge(3, "No report was given for shard 1 of 2")
	j.context["inputs.shard"], j.context["inputs.report"] = "1/2", shards+"/a/report.json"
	j.run(1)
	merge(1, "file=rate.py")
}

func TestActionCommentsWhenItMay(t *testing.T) {
	j := newJob(t)
	// The request renames a function, and main has since gained a caller.
	j.context["github.event.pull_request.head.sha"] = j.shell(j.origin, `echo 'from rate import rate' >use.py; git add -A; git commit -qm use
		git checkout -q topic; sed 's/def rate/def ratio/' rate.py >new; mv new rate.py; git commit -qam rename; git rev-parse HEAD`)
	forge := &forgetest.Server{Repo: j.origin}
	server := httptest.NewServer(forge)
	defer server.Close()
	j.env = append(j.env, "GITHUB_API_URL="+server.URL+"/api/v3")

	j.context["inputs.token"] = "read-only"
	j.run(1, "::error file=rate.py,line=1,", "may not comment")
	j.context["inputs.token"] = "expired"
	j.run(1, "::error file=rate.py,line=1,", "no comments")
	j.context["inputs.token"], j.context["inputs.comment"] = "bot", "false"
	j.run(1, "::error file=rate.py,line=1,")
	j.context["inputs.comment"] = "true"
	if log := j.run(1, "1 new"); strings.Contains(log, "::error") {
		t.Errorf("a comment is repeated as an annotation:\n%s", log)
	}
	if _, err := forge.Do("reply", "1", "maintainer", "/tracecheck dismiss use.py goes too"); err != nil {
		t.Fatal(err)
	}
	j.run(0, "1 dismissed")
	if got := j.context["steps.review.outputs.status"]; got != "no_findings" {
		t.Errorf("status %q", got)
	}
	j.shell(j.dir, `test "$(grep -c '^# Tracecheck' "$GITHUB_STEP_SUMMARY")" = 5; grep -qF '"results": []' `+j.context["steps.review.outputs.sarif"])
}

func TestActionTakesAProposer(t *testing.T) {
	j := newJob(t)
	keys := make(chan string, 16)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		keys <- r.Header.Get("X-Api-Key")
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer server.Close()
	j.env = append(j.env, "ANTHROPIC_BASE_URL="+server.URL)
	j.context["inputs.proposer"], j.context["inputs.proposer-api-key"] = "anthropic", "key-for-a-test"
	j.run(2, "nothing was judged")
	if len(keys) == 0 || <-keys != "key-for-a-test" {
		t.Error("the proposer did not get its key")
	}
}

func TestActionReadsAnyCheckout(t *testing.T) {
	for _, filter := range []string{"blob:none", "tree:0"} {
		t.Run(filter, func(t *testing.T) {
			j := newJob(t)
			j.shell(j.origin, `git config uploadpack.allowFilter true; git config uploadpack.allowAnySHA1InWant true
				rm -rf ../checkout; git clone -q --depth=1 --no-checkout --filter=`+filter+` "file://$PWD" ../checkout`)
			j.run(0, "1 of 1 file checked")
		})
	}
	t.Run("of another user", func(t *testing.T) {
		if os.Getuid() != 0 {
			t.Skip("only root can give a folder away")
		}
		j := newJob(t)
		j.shell(j.dir, `chown -R 12345 .; ! git status`)
		j.run(0, "1 of 1 file checked")
	})
}

func TestActionInstallsARelease(t *testing.T) {
	j := newJob(t)
	site := t.TempDir()
	const name, folder = "tracecheck_1.2.3_linux_amd64", "team/tracecheck/releases/download/v1.2.3"
	j.shell(site, `mkdir -p `+folder+` `+name+`; echo released >`+name+`/tracecheck; tar -czf `+folder+`/`+name+`.tar.gz `+name)
	archive := filepath.Join(site, folder, name+".tar.gz")
	data, err := os.ReadFile(archive)
	if err := cmp.Or(err, os.WriteFile(archive+".sha256", fmt.Appendf(nil, "%x  %s.tar.gz\n", sha256.Sum256(data), name), 0o666)); err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(http.FileServer(http.Dir(site)))
	defer server.Close()
	j.env = append(j.env, "GITHUB_SERVER_URL="+server.URL)
	j.context["inputs.binary"], j.context["github.action_repository"] = "", "team/tracecheck"

	j.context["github.action_ref"] = "main"
	if log, _ := j.step("install"); j.context["steps.install.outputs.build"] != "true" {
		t.Errorf("a branch is not built from source:\n%s", log)
	}
	j.context["github.action_ref"] = "v1.2.3"
	if log, code := j.step("install"); code != 0 || j.shell(site, "cat "+j.context["steps.install.outputs.binary"]) != "released" {
		t.Errorf("the release is not installed:\n%s", log)
	}
	j.shell(site, "echo damage >>"+archive)
	j.run(2, "does not match its checksum")
	j.context["inputs.version"] = "9.9.9"
	j.run(2, "cannot download")

	for _, step := range j.action.Runs.Steps {
		if strings.Contains(step.Run, "${{") {
			t.Errorf("an expression becomes shell code in: %s", step.Run)
		}
	}
}
