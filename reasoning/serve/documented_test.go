package serve_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tracecheck/tracecheck/reasoning"
	"github.com/tracecheck/tracecheck/reasoning/atoms"
	"github.com/tracecheck/tracecheck/reasoning/lattice"
	"github.com/tracecheck/tracecheck/reasoning/serve"
)

// This file is a program written from the docs of version 1. It must go on
// compiling and working as it is.

// The manual's example, compiled but not run, since it takes a fixed port.
//
//nolint:errcheck // as printed
func _(store reasoning.Store) {
	engine := lattice.New(lattice.Options{Store: store}) // any reasoning.Store; you close it
	defer engine.Close()

	server := mcp.NewServer(&mcp.Implementation{Name: "mine", Version: "1"}, nil)
	serve.AddThinking(server, engine)
	http.ListenAndServe("localhost:9108", serve.NewHandler(server, serve.HTTPOptions{Thinking: engine}))
}

func TestTheManualsExampleIsTheOneCompiled(t *testing.T) {
	page, err := os.ReadFile("../../docs/thinking.md")
	self, selfErr := os.ReadFile("documented_test.go")
	if err = errors.Join(err, selfErr); err != nil {
		t.Fatal(err)
	}
	_, example, found := strings.Cut(string(page), "```go")
	example, _, _ = strings.Cut(example, "```")
	squeeze := func(code string) string { return strings.Join(strings.Fields(code), " ") }
	if !found || !strings.Contains(squeeze(string(self)), squeeze(example)) {
		t.Errorf("add the manual's example to this file, and keep the earlier one:\n%s", example)
	}
}

// ownStore spells out each method that a user's store has.
type ownStore struct{ kept *reasoning.SQLite }

func (s ownStore) Append(ctx context.Context, session string, records ...reasoning.Record) (int64, error) {
	return s.kept.Append(ctx, session, records...)
}

func (s ownStore) Read(ctx context.Context, session string, after int64) ([]reasoning.Record, error) {
	return s.kept.Read(ctx, session, after)
}

func (s ownStore) List(ctx context.Context) ([]reasoning.SessionInfo, error) { return s.kept.List(ctx) }

func (s ownStore) Delete(ctx context.Context, session string) error {
	return s.kept.Delete(ctx, session)
}

type ownStrategy struct{}

func (ownStrategy) Advise(p lattice.Position) lattice.Advice {
	return lattice.Advice{Action: "continue", Reason: fmt.Sprint("my own, after thought ", p.Number)}
}

func TestAProgramWrittenFromTheManualWorks(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	kept, err := reasoning.OpenSQLite(filepath.Join(t.TempDir(), "mine.db"))
	must(err)
	defer kept.Close()
	engine := lattice.New(lattice.Options{Store: ownStore{kept}, Strategy: ownStrategy{}})
	atomEngine, err := atoms.New(atoms.Options{Store: new(reasoning.Memory)})
	must(err)
	defer atomEngine.Close()

	server := mcp.NewServer(&mcp.Implementation{Name: "mine", Version: "1"}, nil)
	serve.AddThinking(server, engine)
	serve.AddAtoms(server, atomEngine)
	site := httptest.NewServer(serve.NewHandler(server, serve.HTTPOptions{Thinking: engine}))
	defer site.Close()

	client := mcp.NewClient(&mcp.Implementation{Name: "agent", Version: "1"}, nil)
	session, err := client.Connect(t.Context(), &mcp.StreamableClientTransport{Endpoint: site.URL + "/mcp"}, nil)
	must(err)
	defer session.Close()
	for _, call := range []struct{ tool, arguments, want string }{
		{lattice.ToolName, `{"session_id":"s","thought":"Look.","thought_number":1,"total_thoughts":2}`, "my own, after thought 1"},
		{"AoT-fast", `{"atomId":"P1","content":"It leaks.","atomType":"premise"}`, `"atomsCount":1`},
	} {
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: call.tool, Arguments: json.RawMessage(call.arguments)})
		must(err)
		if reply := result.Content[0].(*mcp.TextContent).Text; !strings.Contains(reply, call.want) {
			t.Errorf("%s replied %s", call.tool, reply)
		}
	}
	must(engine.Close())
	if stored, err := kept.List(t.Context()); err != nil || len(stored) != 1 {
		t.Errorf("the store has %v, %v", stored, err)
	}
}
