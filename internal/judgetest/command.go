package judgetest

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"

	"github.com/rogpeppe/go-internal/testscript"
)

// servers holds each running script's server.
var servers sync.Map

// Command is the testscript command "judge". Its first use in a script starts
// a server and sets TYPESAFE_BASE_URL.
//
//	judge                  answer by default; forget earlier requests
//	judge FILE             answer by the rules in FILE; forget earlier requests
//	judge 'RULE'...        the same, with the rules as arguments
//	judge count N          exactly N requests have arrived since; "!" negates
//	judge sent TEXT        some request's body contains TEXT; "!" negates
//	judge bodies FILE      write the bodies to FILE, one on each line
func Command(ts *testscript.TestScript, neg bool, args []string) {
	s := serverOf(ts)
	var bodies strings.Builder
	for _, req := range s.Requests() {
		fmt.Fprintln(&bodies, req.Body)
	}
	if !inspect(ts, neg, args, s.Count(), bodies.String()) {
		ts.Check(s.SetRules(rulesIn(ts, args)))
		s.Reset()
		ts.Setenv("TYPESAFE_BASE_URL", s.URL)
	}
}

// chats holds each running script's chat model.
var chats sync.Map

// ChatCommand is the testscript command "chat". It has the forms of [Command],
// and the rules of [Chat.SetRules]. It sets TRACECHECK_PROPOSER_BASE_URL and
// TRACECHECK_PROPOSER_MODEL. What it searches and writes is each prompt's text.
func ChatCommand(ts *testscript.TestScript, neg bool, args []string) {
	if _, ok := chats.Load(ts); !ok {
		c := startChat()
		chats.Store(ts, c)
		ts.Defer(func() {
			chats.Delete(ts)
			c.close()
		})
	}
	stored, _ := chats.Load(ts)
	c := stored.(*Chat)
	var prompts strings.Builder
	for _, req := range c.Requests() {
		fmt.Fprintf(&prompts, "%s\n%s\n", req.System, req.User)
	}
	if !inspect(ts, neg, args, len(c.Requests()), prompts.String()) {
		ts.Check(c.SetRules(rulesIn(ts, args), ts.ReadFile))
		ts.Setenv("TRACECHECK_PROPOSER_BASE_URL", c.URL)
		ts.Setenv("TRACECHECK_PROPOSER_MODEL", ChatModel)
	}
}

// inspect runs a form that looks at what was received, if args are one.
func inspect(ts *testscript.TestScript, neg bool, args []string, count int, received string) bool {
	if len(args) != 2 {
		return false
	}
	switch args[0] {
	case "count":
		if (strconv.Itoa(count) == args[1]) == neg {
			ts.Fatalf("the model received %d requests", count)
		}
	case "sent":
		if strings.Contains(received, args[1]) == neg {
			ts.Fatalf("the model received:\n%s", received)
		}
	case "bodies":
		ts.Check(os.WriteFile(ts.MkAbs(args[1]), []byte(received), 0o600))
	default:
		return false
	}
	return true
}

func rulesIn(ts *testscript.TestScript, args []string) string {
	rules := strings.Join(args, "\n")
	if len(args) == 1 && !strings.Contains(rules, "->") {
		return ts.ReadFile(rules)
	}
	return rules
}

func serverOf(ts *testscript.TestScript) *Server {
	if s, ok := servers.Load(ts); ok {
		return s.(*Server)
	}
	s := Start(nil)
	servers.Store(ts, s)
	ts.Defer(func() {
		servers.Delete(ts)
		s.Close()
	})
	return s
}
