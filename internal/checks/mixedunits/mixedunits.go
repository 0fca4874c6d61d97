// Package mixedunits finds times in different units that meet with no conversion.
package mixedunits

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/checks/code"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/packets"
)

// Check is mixed-units.
var Check = &checks.Check{
	ID:      "mixed-units",
	Kind:    packets.Lead,
	Summary: "A time in one unit is used as if it were in another.",
	Doc: `It reads units from the ends of names, such as delayMs and toNanos, and from
well-known clocks and timers. It fires when two different units are compared,
added or assigned, when a timer is given the wrong one, and when Go's time
package is given a small bare number, which it takes for nanoseconds.

It stays quiet for a value that is multiplied or divided.`,
	Needs: []lang.Role{lang.Binary, lang.Call},
	Rank:  0.65,
	Run:   run,
}

const (
	seconds = "seconds"
	millis  = "milliseconds"
	nanos   = "nanoseconds"
)

func run(p *checks.Pass) {
	for e, n := range p.NewNodes() {
		var wanted string
		var value syntax.Node
		if b, ok := code.AsBinary(n); ok && (b.IsComparison() || b.Operator == "+" || b.Operator == "-") {
			wanted, value = unit(b.Left), b.Right
		} else if a, ok := code.AsAssignment(n); ok && a.Operator != "*=" && a.Operator != "/=" {
			wanted, value = unit(a.Target), a.Value
		} else if call, ok := code.AsCall(n); ok {
			wanted, value = timer(call)
		}
		if wanted == "" {
			continue
		}
		given := unit(value)
		if count, err := strconv.Atoi(value.Text()); err == nil && count > 1 && count < 1e5 && wanted == nanos && n.Is(lang.Call) {
			given = "a larger unit"
		}
		if given != "" && given != wanted {
			p.Report(e.File, checks.Finding{
				Node:       n,
				Hypothesis: fmt.Sprintf("%s is in %s, and %s uses it as %s in %s.", code.Show(value), given, e.Name(), wanted, code.Show(n)),
				Reproduce:  fmt.Sprintf("Run %s, and compare the real time with the one that was meant.", e.Name()),
			})
		}
	}
}

// timer returns the unit that a well-known timer takes, and what it is given.
func timer(call code.Call) (string, syntax.Node) {
	switch receiver := call.Receiver.Text(); {
	case receiver == "" && (call.Name == "setTimeout" || call.Name == "setInterval"):
		return millis, call.Arg(1)
	case receiver == "Thread" && call.Name == "sleep", call.Name == "from_millis":
		return millis, call.Arg(0)
	case call.Name == "sleep" && (receiver == "time" || receiver == "asyncio") && call.Node.Language().Family == lang.Python, call.Name == "from_secs":
		return seconds, call.Arg(0)
	case receiver == "time" && code.OneOf(call.Name, "Sleep After Tick NewTicker NewTimer"):
		return nanos, call.Arg(0)
	case receiver == "context" && call.Name == "WithTimeout":
		return nanos, call.Arg(1)
	}
	return "", syntax.Node{}
}

// unit is the unit that n's name or a well-known clock gives it, or "".
func unit(n syntax.Node) string {
	switch n.Text() {
	case "Date.now()", "performance.now()":
		return millis
	case "time.time()", "time.monotonic()":
		return seconds
	case "System.nanoTime()":
		return nanos
	}
	name := code.LastName(n)
	if !strings.HasSuffix(name, "s") && !strings.HasSuffix(name, "S") {
		return ""
	}
	words := lang.Words(name)
	if len(words) < 2 || slices.Contains(words, "per") || slices.Contains(words, "from") || slices.Contains(words, "of") {
		return ""
	}
	switch words[len(words)-1] {
	case "secs", seconds:
		return seconds
	case "ms", "millis", millis:
		return millis
	case "nanos", nanos:
		return nanos
	}
	return ""
}
