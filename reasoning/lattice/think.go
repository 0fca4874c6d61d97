package lattice

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/tracecheck/tracecheck/internal/calibration"
	"github.com/tracecheck/tracecheck/internal/compact"
)

// A session's records are never dropped, so these bound its memory.
const (
	maxSessionThoughts = 100_000
	maxSessionBytes    = 64 << 20
)

// Anonymous is the owner that stands for callers who cannot be told apart. It
// may erase nothing from a trace.
const Anonymous = "stateless"

type reply struct {
	Number        float64  `json:"thought_number"`
	Total         float64  `json:"total_thoughts"`
	NextNeeded    bool     `json:"next_thought_needed"`
	Type          string   `json:"thought_type"`
	Session       string   `json:"session_id"`
	Branches      []string `json:"branches"`
	HistoryLength int      `json:"thought_history_length"`
	offers
	plan
	Quality      *float64      `json:"quality_score,omitempty"`
	Confidence   *float64      `json:"confidence,omitempty"`
	HypothesisID string        `json:"hypothesis_id,omitempty"`
	Signals      signals       `json:"confidence_signals"`
	Stats        stats         `json:"reasoning_stats"`
	Context      *graphContext `json:"graph_context,omitempty"`
	Advice       Advice        `json:"strategy_hint"`
	Warnings     []string      `json:"warnings,omitempty"`
	Hints        []string      `json:"reasoning_hints,omitempty"`
}

type calibrationMetrics struct {
	Brier   *float64            `json:"brierScore"`
	ECE     *float64            `json:"ece"`
	Samples int                 `json:"sampleCount"`
	PerType map[string]*float64 `json:"perTypeBrier"`
}

// Think adds one thought to the session that its arguments name, and returns
// the tool's reply. The arguments follow [InputSchema]. A refusal is an
// [*Error]; any other error comes from the store or ctx.
//
// owner names the caller. A session refuses any owner but the one who began
// it, except that the empty owner may use them all. Anyone may add to a trace,
// but only the empty owner may erase what another added.
func (e *Engine) Think(ctx context.Context, owner string, arguments json.RawMessage) (json.RawMessage, error) {
	defer func(start time.Time) {
		e.calls.Add(1)
		e.busy.Add(int64(time.Since(start)))
	}(time.Now())
	in, err := parseInput(arguments)
	if err != nil {
		return nil, err
	}
	if err := in.check(&e.options); err != nil {
		return nil, err
	}
	s, err := e.acquire(ctx, owner, in.Session, in.Reset)
	if err != nil {
		return nil, err
	}
	defer e.release(s)

	d, err := e.prepare(s, in)
	if err != nil {
		return nil, err
	}
	if d.withdrawn != nil {
		if err := s.mayErase(owner, "backtrack_target", s.log.Vertex(d.withdrawn.node.ID)); err != nil {
			return nil, err
		}
	}
	records, err := d.records()
	if err != nil {
		return nil, err
	}
	if err := e.admit(s, owner); err != nil {
		return nil, err
	}
	if in.Reset {
		if err := s.reset(ctx, owner); err != nil {
			return nil, err
		}
	}
	if err := s.append(ctx, records...); err != nil {
		return nil, err
	}
	t := s.byID[nodePrefix+in.ID]
	if t == nil || !t.active {
		return nil, refuse(codeClosed, "another process reset session %q or withdrew this thought; send it again", in.Session)
	}
	s.sign(t, owner)
	switch d.kind {
	case toolCall:
		return compact.JSON(s.suspend(d, t))
	case toolObservation:
		delete(s.suspensions.open, in.Token)
	}
	r := e.reply(s.session, d, t)
	if r.Advice.Action == terminate && !e.options.NoCompression {
		if err := s.compress(ctx, in.BranchID); err != nil {
			e.options.Logger.Warn("could not store a branch summary", "session", in.Session, "cause", err)
		}
	}
	return compact.JSON(r)
}

// prepare makes every check that depends on the session.
func (e *Engine) prepare(s *slot, in *input) (*draft, error) {
	base := s.session
	switch {
	case in.Reset:
		base = s.blank()
	case s.arrivals >= maxSessionThoughts || s.bytes >= maxSessionBytes:
		return nil, refuse(codeFull, "session %q has reached %d thoughts or %d MiB; use a new session_id or reset_state",
			in.Session, maxSessionThoughts, maxSessionBytes>>20)
	case in.ID != "" && s.log.Vertex(nodePrefix+in.ID) != nil:
		return nil, refuse(codeValidation, "id %q is already used in this session", in.ID)
	}
	if in.ID == "" {
		// It sorts by arrival, which is how a beam breaks ties.
		in.ID = fmt.Sprintf("%06d-%.6s", base.arrivals+1, rand.Text())
	}
	d, err := base.draft(in)
	switch {
	case err != nil:
	case d.kind == toolObservation:
		d.call, err = base.awaiting(in.Token)
	case d.kind == toolCall && !e.knowsTool(base, in):
		err = refuse(codeUnknownTool, "tool_name %.100q is not known; list it in available_mcp_tools", in.ToolName)
	}
	return d, err
}

func (e *Engine) knowsTool(s *session, in *input) bool {
	offered := in.Tools
	if offered == nil {
		offered = s.offers.Tools
	}
	return in.ToolName == ToolName || slices.Contains(offered, in.ToolName) || slices.Contains(e.options.Tools, in.ToolName) ||
		slices.Contains(e.discovery.names(e.options.ToolDirs, false), in.ToolName)
}

func (e *Engine) reply(s *session, d *draft, t *thought) reply {
	r := reply{
		Number: d.Number, Total: d.Total, NextNeeded: d.wantsMore(), Type: d.Type, Session: d.Session,
		Branches: s.branchIDs(), HistoryLength: len(s.given) + len(s.history),
		offers: s.offers, plan: d.plan,
		Quality: d.Quality, Confidence: d.Confidence, HypothesisID: d.HypothesisID,
		Stats: s.view.stats(len(s.branches)), Context: s.view.shape.context(t),
		Warnings: d.warnings, Hints: s.hints(d.Number),
	}
	if r.Tools == nil {
		r.Tools = e.discovery.names(e.options.ToolDirs, false)
	}
	if r.Skills == nil {
		r.Skills = e.discovery.names(e.options.SkillDirs, true)
	}
	r.Signals = s.view.signals(r.Stats)
	if d.Confidence != nil && !e.options.NoCalibration {
		r.Signals.Calibrated = new(s.calibrator.Calibrate(d.Type, *d.Confidence))
		r.Signals.Calibration = metricsOf(&s.calibrator)
	}
	r.Advice = e.options.Strategy.Advise(s.view.position(t, r.NextNeeded, r.Context))
	return r
}

func metricsOf(c *calibration.Calibrator) *calibrationMetrics {
	all := c.Metrics()
	m := &calibrationMetrics{Samples: all.Samples, PerType: make(map[string]*float64, len(typeNames))}
	if all.Samples > 0 {
		m.Brier, m.ECE = new(round(all.Brier)), new(round(all.ECE))
	}
	for _, name := range typeNames {
		m.PerType[name] = nil
		if brier, ok := c.Brier(name); ok {
			m.PerType[name] = new(round(brier))
		}
	}
	return m
}
