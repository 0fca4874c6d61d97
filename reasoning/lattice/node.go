package lattice

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/internal/compact"
	"github.com/tracecheck/tracecheck/internal/secrets"
	"github.com/tracecheck/tracecheck/reasoning"
)

// node turns a thought into what the graph stores, with its secrets removed.
func (in *input) node(edges []reasoning.Edge) (reasoning.Node, error) {
	payload, err := compact.JSON(in.marks)
	if err != nil {
		return reasoning.Node{}, err
	}
	free, err := compact.JSON(in.details)
	if err != nil {
		return reasoning.Node{}, err
	}
	if len(free) > len("{}") {
		payload = slices.Concat(payload[:len(payload)-1], []byte(","), redactJSON(free)[1:])
	}
	kind := typeNamed(in.Type)
	node := reasoning.Node{
		ID: nodePrefix + in.ID, Role: kind.role(), Vocabulary: reasoning.Thoughts, Kind: typeNames[kind],
		Author: reasoning.ByAgent, Confidence: in.Confidence, Edges: edges, Payload: payload,
	}
	node.Text = secrets.Screen(in.Text).String()
	if kind == verification && in.Result != nil {
		node.Role, node.Stance = reasoning.Outcome, reasoning.Supports
		if *in.Result == 0 {
			node.Stance = reasoning.Refutes
		}
	}
	return node, nil
}

// redactJSON screens each string of compact JSON and changes no other byte. A
// value is screened beside its key, since "password" is what gives it away.
func redactJSON(data []byte) []byte {
	var out []byte
	var key string
	for {
		start := bytes.IndexByte(data, '"')
		if start < 0 {
			return append(out, data...)
		}
		end := start + 1
		for ; data[end] != '"'; end++ {
			end += count(data[end] == '\\')
		}
		literal := data[start : end+1]
		var text string
		_ = json.Unmarshal(literal, &text) // valid, since it was just encoded
		clean := secrets.Screen(text).String()
		if start == 1 && data[0] == ':' {
			clean = redactMember(key, clean)
		}
		if clean != text {
			literal, _ = compact.JSON(clean) // a string always encodes
		}
		out = append(append(out, data[:start]...), literal...)
		data, key = data[end+1:], text
	}
}

func redactMember(key, value string) string {
	before := `"` + key + `": "`
	member := secrets.Screen(before + value + `"`).String()
	if rest, ok := strings.CutPrefix(member, before); ok && strings.HasSuffix(rest, `"`) {
		return rest[:len(rest)-1]
	}
	return value
}
