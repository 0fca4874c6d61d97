// Package constantcondition finds a test that can go only one way.
package constantcondition

import (
	"fmt"
	"strings"

	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/checks/code"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/packets"
)

// Check is constant-condition.
var Check = &checks.Check{
	ID:      "constant-condition",
	Kind:    packets.Lead,
	Summary: "A test always goes the same way, or compares what was not meant.",
	Doc: `It fires on the truth of a JavaScript array that was just made; on a literal that
stands alone after ||, as in a == 1 || 2; on "differs from one or differs from
another"; on a length below zero; on a comparison with NaN; on a Python assertion
of a tuple; and on a Java string that is compared by ==.

It stays quiet for a variable that may be assigned again, and for optional calls.`,
	Needs: []lang.Role{lang.Binary},
	Rank:  0.6,
	Run:   run,
}

func run(p *checks.Pass) {
	for e, n := range p.NewNodes() {
		claim := ""
		if b, ok := code.AsBinary(n); ok {
			claim = binary(n, b)
		} else if b, ok := code.AsBranch(n); ok && e.Language.Family == lang.Script && isArray(b.Condition) {
			n, claim = b.Condition, "tests an array, which is true even when empty"
		} else if n.Is(lang.Assert) && n.Part(0).Is(lang.Tuple) {
			claim = "asserts a tuple, which is always true"
		}
		if claim != "" {
			p.Report(e.File, checks.Finding{
				Node:       n,
				Hypothesis: fmt.Sprintf("%s %s, so %s does not tell apart the cases that it means to.", code.Show(n), claim, e.Name()),
				Reproduce:  fmt.Sprintf("Run %s with input for each outcome of %s.", e.Name(), code.Show(n)),
			})
		}
	}
}

func binary(n syntax.Node, b code.Binary) string {
	if b.IsLogical() {
		left, _ := code.AsBinary(b.Left)
		right, _ := code.AsBinary(b.Right)
		switch {
		case b.Operator != "||":
		case code.OneOf(left.Operator, "== ===") && code.IsLiteral(left.Right) && left.Right.Kind() == b.Right.Kind() && (code.IsString(b.Right) || code.IsNumber(b.Right)):
			return "ends in a literal that is compared with nothing"
		case code.OneOf(left.Operator, "!= !==") && left.Operator == right.Operator && left.Left.Text() == right.Left.Text() &&
			code.IsConstant(left.Right) && code.IsConstant(right.Right) && left.Right.Text() != right.Right.Text():
			return "is always true, as no value equals both"
		}
		return ""
	}
	equality := b.Operator == "==" || b.Operator == "!="
	switch {
	case b.Right.Text() == "0" && (b.Operator == "<" || b.Operator == ">=") && isLength(b.Left):
		return "compares with zero a length, which is never negative"
	case b.IsComparison() && code.OneOf(b.Right.Text(), "NaN Number.NaN Double.NaN math.nan np.nan math.NaN() f64::NAN"):
		return "compares with NaN, which equals nothing"
	case equality && n.Language().Family == lang.Java && code.IsString(b.Right) && !b.Right.Is(lang.Character):
		return "compares the identity of strings and not their text"
	}
	return ""
}

func isLength(n syntax.Node) bool {
	_, called := code.AsCall(n)
	name := code.LastName(n)
	return called && name == "len" || name == "length" && !n.IsLeaf()
}

func isArray(condition syntax.Node) bool {
	if operand, ok := code.AsNot(condition); ok {
		condition = operand
	}
	value := code.Value(condition)
	if value != condition && !strings.HasPrefix(code.Statement(value).Text(), "const") {
		return false
	}
	call, _ := code.AsCall(value)
	return (code.OneOf(call.Name, "split filter map") || call.Receiver.Text() == "Object" && code.OneOf(call.Name, "keys values entries")) &&
		!strings.Contains(value.Text(), "?.")
}
