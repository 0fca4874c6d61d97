package forge

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/tracecheck/tracecheck/internal/provider"
)

// Name is a kind of forge.
type Name string

// The forges.
const (
	GitHub Name = "GitHub"
	GitLab Name = "GitLab"
)

// ErrNotSetUp is wrapped by the error for a variable or a number that is missing.
var ErrNotSetUp = errors.New("cannot comment")

// Target is a pull request or a merge request, and the way to reach it.
type Target struct {
	Forge   Name
	Project string
	Number  int

	api, graphQL, token string
}

func (t Target) String() string {
	if t.Forge == GitLab {
		return fmt.Sprintf("merge request %d of project %s", t.Number, t.Project)
	}
	return fmt.Sprintf("pull request %d of %s", t.Number, t.Project)
}

var (
	repositoryName = regexp.MustCompile(`^[\w.-]+/[\w.-]+$`)
	pullRef        = regexp.MustCompile(`^refs/pull/(\d+)/`)
)

// Locate reads a forge's CI variables. A number of 0 means the job's own request.
// It sends nothing, and sets Forge even when it fails.
func Locate(getenv func(string) string, number int) (Target, error) {
	env := func(name string) string { return strings.TrimSpace(getenv(name)) }
	t, urlVariable := Target{Forge: GitHub, Number: number}, "GITHUB_API_URL"
	var err error
	if env("GITLAB_CI") != "" || env("GITHUB_REPOSITORY") == "" && env("CI_API_V4_URL")+env("GITLAB_TOKEN") != "" {
		t.Forge, urlVariable = GitLab, "CI_API_V4_URL"
		err = t.readGitLab(env)
	} else {
		err = t.readGitHub(env)
	}
	if err != nil {
		return t, err
	}
	if u, err := url.Parse(t.api); err != nil || u.Host == "" || u.User != nil || u.Scheme != "https" && (u.Scheme != "http" || !provider.OnLoopback(t.api)) {
		return t, fmt.Errorf("%s must be the address of %s's API, starting with https:// and with no password in it", urlVariable, t.Forge)
	}
	if strings.ContainsFunc(t.token, func(r rune) bool { return r <= ' ' || r > unicode.MaxASCII }) {
		return t, fmt.Errorf("the %s token holds a space or a character that no token has; copy it again", t.Forge)
	}
	return t, nil
}

func (t *Target) readGitHub(env func(string) string) error {
	t.api = strings.TrimRight(cmp.Or(env("GITHUB_API_URL"), "https://api.github.com"), "/")
	// An Enterprise server has REST at /api/v3 and GraphQL at /api/graphql.
	t.graphQL = strings.TrimSuffix(t.api, "/v3") + "/graphql"
	t.Project, t.token = env("GITHUB_REPOSITORY"), cmp.Or(env("GITHUB_TOKEN"), env("GH_TOKEN"))
	t.Number = cmp.Or(t.Number, eventNumber(env("GITHUB_EVENT_PATH")))
	if m := pullRef.FindStringSubmatch(env("GITHUB_REF")); m != nil && t.Number == 0 {
		t.Number, _ = strconv.Atoi(m[1]) // too many digits name no request
	}
	switch {
	case t.Project == "":
		return fmt.Errorf("%w: set GITHUB_REPOSITORY and GITHUB_TOKEN, or CI_API_V4_URL, CI_PROJECT_ID and GITLAB_TOKEN; "+
			"--dry-run prints the comments without them", ErrNotSetUp)
	case !repositoryName.MatchString(t.Project):
		return fmt.Errorf("GITHUB_REPOSITORY is %.80q; it must be OWNER/NAME", t.Project)
	case t.Number <= 0:
		return fmt.Errorf("%w: this job is for no pull request; name one with --pr", ErrNotSetUp)
	case t.token == "":
		return fmt.Errorf("%w: set GITHUB_TOKEN; in a workflow, give the step env GITHUB_TOKEN: ${{ github.token }}", ErrNotSetUp)
	}
	return nil
}

// eventNumber is the pull request of a workflow's event, or 0.
func eventNumber(path string) int {
	var event struct {
		Pull  struct{ Number int } `json:"pull_request"`
		Issue struct{ Number int }
	}
	if data, err := os.ReadFile(path); err != nil || json.Unmarshal(data, &event) != nil {
		return 0
	}
	return cmp.Or(event.Pull.Number, event.Issue.Number)
}

func (t *Target) readGitLab(env func(string) string) error {
	t.api, t.token = env("CI_API_V4_URL"), env("GITLAB_TOKEN")
	// A fork's pipeline runs in the fork, and its request is in the parent.
	t.Project = cmp.Or(env("CI_MERGE_REQUEST_PROJECT_ID"), env("CI_PROJECT_ID"))
	if t.Number == 0 {
		t.Number, _ = strconv.Atoi(env("CI_MERGE_REQUEST_IID")) // as if it were unset
	}
	switch {
	case t.api == "" || t.Project == "":
		return fmt.Errorf("%w: set CI_API_V4_URL, such as https://gitlab.com/api/v4, and CI_PROJECT_ID", ErrNotSetUp)
	case t.Number <= 0:
		return fmt.Errorf("%w: this job is for no merge request; name one with --pr", ErrNotSetUp)
	case t.token == "" && env("CI_JOB_TOKEN") != "":
		return fmt.Errorf("%w: a job's own token cannot; set GITLAB_TOKEN to one with the api scope", ErrReadOnly)
	case t.token == "":
		return fmt.Errorf("%w: set GITLAB_TOKEN to a token with the api scope", ErrNotSetUp)
	}
	return nil
}

// advice says what to do about a token that may not write.
func (t Target) advice() string {
	if t.Forge == GitLab {
		return "GITLAB_TOKEN needs the api scope and the Developer role"
	}
	return "the job needs pull-requests: write, which a fork or Dependabot never gets"
}
