package schema

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/tracecheck/tracecheck/internal/clip"
)

const (
	maxProblems     = 10
	maxMessageBytes = 300
)

// Problem is one thing wrong with one field, such as "evidence[0].startLine".
// Field is empty when it concerns the whole document.
type Problem struct {
	Field, Message string
}

// Error lists what is wrong with a document.
type Error struct {
	What     string
	Problems []Problem
	cut      bool // there may be more
}

// Error gives a heading and an indented line for each of the first ten problems.
func (e *Error) Error() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s is not valid", e.What)
	for i, p := range e.Problems {
		if i == maxProblems && e.cut {
			b.WriteString("\n  and many more")
			break
		}
		if i == maxProblems {
			fmt.Fprintf(&b, "\n  and %d more", len(e.Problems)-i)
			break
		}
		line := p.Message
		if p.Field != "" {
			line = p.Field + ": " + line
		}
		b.WriteString("\n  " + clip.Text(line, maxMessageBytes))
	}
	return b.String()
}

// problems flattens the validator's tree of causes into its leaves. base
// points at the value that was validated.
func problems(base string, root *jsonschema.ValidationError) []Problem {
	var out []Problem
	var walk func(*jsonschema.ValidationError)
	walk = func(e *jsonschema.ValidationError) {
		for _, cause := range e.Causes {
			walk(cause)
		}
		if len(e.Causes) == 0 {
			out = append(out, leaf(fieldName(base+e.InstanceLocation), e.Message)...)
		}
	}
	walk(root)
	slices.SortFunc(out, func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.Field, b.Field), cmp.Compare(a.Message, b.Message))
	})
	return slices.Compact(out)
}

// leaf rewords the two messages that list several keys as one problem a key.
func leaf(field, message string) []Problem {
	keys, missing := strings.CutPrefix(message, "missing properties: ")
	reason := "is required"
	if !missing {
		var extra bool
		if keys, extra = strings.CutPrefix(message, "additionalProperties "); !extra {
			return []Problem{{field, message}}
		}
		keys, reason = strings.TrimSuffix(keys, " not allowed"), "is not a known key; check its spelling and letter case"
	}
	var out []Problem
	for key := range strings.SplitSeq(keys, ", ") {
		out = append(out, Problem{strings.TrimPrefix(field+"."+strings.Trim(key, "'"), "."), reason})
	}
	return out
}

// fieldName turns the JSON pointer "/evidence/0/id" into "evidence[0].id".
func fieldName(pointer string) string {
	var b strings.Builder
	for part := range strings.SplitSeq(strings.TrimPrefix(pointer, "/"), "/") {
		if _, err := strconv.Atoi(part); err == nil {
			b.WriteString("[" + part + "]")
		} else if part != "" {
			b.WriteString("." + part)
		}
	}
	return strings.TrimPrefix(b.String(), ".")
}
