package forgetest

import (
	"errors"
	"fmt"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/rogpeppe/go-internal/testscript"
)

// Usage lists the commands of [Server.Do].
const Usage = `show                           print the comments, and count the writes since the last show
say ACCOUNT TEXT               comment on the request; ACCOUNT is maintainer, visitor or other-bot
reply ID ACCOUNT TEXT          reply to a comment
draft ACCOUNT TEXT             leave a draft note
resolve ID                     resolve a thread, as a person
delete ID                      delete a comment
fail METHOD SUFFIX KIND [N]    fail the next N such requests; KIND is a status, retry-after, reset, exhausted or lost
pages N                        put at most N items on a page
minimal                        drop GraphQL, /user, permissions, notes and draft notes`

// Do acts as the people on the request, or changes how the server behaves.
func (s *Server) Do(args ...string) (output string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	words := append(args, "", "", "", "", "")
	text := func(from int) string {
		return strings.NewReplacer(`\n`, "\n", `\r`, "\r").Replace(strings.Join(args[min(from, len(args)):], " "))
	}
	switch verb, n := words[0], s.find(words[1]); {
	case verb == "show":
		output, s.writes = s.transcript(), 0
	case (verb == "say" || verb == "draft") && accounts[words[1]].id != 0:
		s.add(note{by: accounts[words[1]], body: text(2), draft: verb == "draft"})
	case verb == "reply" && n != nil && accounts[words[2]].id != 0:
		s.add(note{by: accounts[words[2]], body: text(3), thread: n.thread, inline: n.inline})
	case verb == "resolve" && n != nil:
		n.resolved = true
	case verb == "delete" && n != nil:
		s.notes = slices.DeleteFunc(s.notes, func(other *note) bool { return other == n })
	case verb == "fail" && len(args) >= 4:
		times, _ := strconv.Atoi(words[4])
		s.faults = append(s.faults, &fault{words[1] + " " + words[2], words[3], max(times, 1)})
	case verb == "pages":
		s.pageCap, err = strconv.Atoi(words[1])
	case verb == "minimal":
		s.minimal = true
	default:
		err = errors.New("no such command, comment or account; the commands are:\n" + Usage)
	}
	return output, err
}

// Env gives the CI variables that lead to the server at url, as "github" or "gitlab".
func Env(forge, url string) []string {
	if forge == "gitlab" {
		return []string{"GITLAB_CI=true", "CI_API_V4_URL=" + url + "/api/v4", "CI_MERGE_REQUEST_PROJECT_ID=42", "CI_MERGE_REQUEST_IID=7", "GITLAB_TOKEN=bot"}
	}
	return []string{"GITHUB_API_URL=" + url + "/api/v3", "GITHUB_REPOSITORY=team/app", "GITHUB_REF=refs/pull/7/merge", "GITHUB_TOKEN=bot"}
}

// servers holds each running script's server.
var servers sync.Map

// Command is the testscript command "forge". "forge start NAME" serves the
// current folder's repository afresh and sets [Env]. Other forms are [Server.Do]'s.
func Command(ts *testscript.TestScript, _ bool, args []string) {
	if args[0] == "start" {
		s := &Server{Repo: ts.MkAbs(".")}
		listening := httptest.NewServer(s)
		servers.Store(ts, s)
		ts.Defer(func() { servers.Delete(ts); listening.Close() })
		for _, variable := range Env(args[1], listening.URL) {
			name, value, _ := strings.Cut(variable, "=")
			ts.Setenv(name, value)
		}
		return
	}
	s, _ := servers.Load(ts)
	output, err := s.(*Server).Do(args...)
	ts.Check(err)
	fmt.Fprint(ts.Stdout(), output)
}
