// Package mcpserver assembles `tracecheck mcp`: the chosen sets of tools on one
// MCP server, their stores, and the two transports.
package mcpserver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"path/filepath"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/report"
	"github.com/tracecheck/tracecheck/internal/review"
	"github.com/tracecheck/tracecheck/internal/thinking"
	"github.com/tracecheck/tracecheck/internal/version"
	"github.com/tracecheck/tracecheck/reasoning"
	"github.com/tracecheck/tracecheck/reasoning/atoms"
	"github.com/tracecheck/tracecheck/reasoning/lattice"
	"github.com/tracecheck/tracecheck/reasoning/serve"
)

// The sets of tools.
const (
	Review   = "review"
	Thinking = "thinking"
	Atoms    = "atoms"
)

// Options configure a [Server].
type Options struct {
	Service *review.Service
	// Repo binds the server to the repository around this directory.
	Repo string
	// Tools names the sets to offer. Empty means all that can be offered.
	Tools []string
	// Remote says that clients come over HTTP. They reach no repository, and no
	// log, unless Repo is set.
	Remote bool
	// Atoms is given its stores by the server.
	Atoms  atoms.Options
	Stderr io.Writer
}

// Server is an MCP server and what its tools hold open.
type Server struct {
	mcp      *mcp.Server
	log      *slog.Logger
	root     string          // of the bound repository, or ""
	thinking *lattice.Engine // nil without the thinking tool
	closers  []io.Closer

	service   *review.Service
	logs      *logs // nil for remote clients with no repository
	snapshots recent[struct{}]
	reports   recent[*report.Report]
	sent      recent[*delivery]
	runs      runs
}

// New builds the server. It opens only a configured store, so that a bad one
// stops it from starting; everything else waits for the call that needs it.
func New(ctx context.Context, o Options) (*Server, error) {
	s := &Server{log: slog.New(slog.NewTextHandler(o.Stderr, nil)), service: o.Service}
	if o.Repo != "" {
		repo, err := collect.Open(ctx, o.Repo)
		if err != nil {
			return nil, fmt.Errorf("--repo: %w", err)
		}
		s.root = repo.Root
	}
	switch {
	case !o.Remote || s.root != "":
	case slices.Contains(o.Tools, Review):
		return nil, errors.New("over HTTP the review tools need --repo PATH")
	case len(o.Tools) == 0:
		o.Service.Warn("the review tools are off: over HTTP they need --repo PATH")
		o.Tools = []string{Thinking, Atoms}
	}
	if !o.Remote || s.root != "" {
		s.logs = newLogs(o.Service, s.root)
		s.closers = append(s.closers, s.logs)
	}
	options := &mcp.ServerOptions{Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}}}
	if o.offers(Review) {
		options.Instructions = instructions
	}
	s.mcp = mcp.NewServer(&mcp.Implementation{Name: "tracecheck", Version: version.Number}, options)
	var names []string
	if o.offers(Review) {
		for _, t := range s.reviewTools() {
			s.addTool(t)
			names = append(names, t.name)
		}
	}
	if o.offers(Thinking) || o.offers(Atoms) {
		if err := s.addReasoning(ctx, o, names); err != nil {
			return nil, errors.Join(err, s.Close())
		}
	}
	return s, nil
}

func (o Options) offers(set string) bool { return len(o.Tools) == 0 || slices.Contains(o.Tools, set) }

// addReasoning adds the thinking and atom tools. A thought may call on those in names.
func (s *Server) addReasoning(ctx context.Context, o Options, names []string) error {
	project, err := filepath.Abs(cmp.Or(s.root, "."))
	if err != nil {
		return err
	}
	settings := thinking.Load(project, o.Service.Getenv, o.Service.Warn)
	s.log = settings.Logger(o.Stderr)

	var plain, traces reasoning.Store
	if store, err := settings.OpenStore(ctx); err != nil {
		return &SettingsError{err}
	} else if store != nil {
		plain, s.closers = store, append(s.closers, store)
	}
	if s.logs != nil {
		traces, o.Atoms.Resolve = s.logs, s.logs.rule
	}

	if o.offers(Thinking) {
		options := settings.Options()
		options.Store, options.Traces, options.Logger = plain, traces, s.log
		options.Tools = append(options.Tools, names...)
		s.thinking = lattice.New(options)
		s.closers = append(s.closers, s.thinking)
		serve.AddThinking(s.mcp, s.thinking)
	}
	if o.offers(Atoms) {
		o.Atoms.Store, o.Atoms.Traces = plain, traces
		engine, err := atoms.New(o.Atoms)
		if err != nil {
			return err
		}
		s.closers = append(s.closers, engine)
		serve.AddAtoms(s.mcp, engine)
	}
	return nil
}

// SettingsError is a failure to start on TraceLattice's settings.
type SettingsError struct{ error }

// Close releases the engines, and then the stores that they write to.
func (s *Server) Close() error {
	var failures []error
	for _, closer := range slices.Backward(s.closers) {
		failures = append(failures, closer.Close())
	}
	return errors.Join(failures...)
}
