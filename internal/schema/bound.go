package schema

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/santhosh-tekuri/jsonschema/v5"
)

const (
	// maxItems bounds a document's lists and tables together. Its size does not
	// bound its cost, since three bytes make an item and decoding one takes hundreds.
	maxItems = 500_000
	// recordKeys is more keys than a record has. Those past it count as items.
	recordKeys = 40
	// enoughProblems is how many are collected before a long document is given up.
	enoughProblems = 100
)

// Bound refuses JSON text that has too many items to decode. It also returns their number.
func Bound(what string, data []byte) (items int, err error) {
	const maxDepth = 10_000 // the decoder refuses more
	var free []int          // for each open list or object, how many more entries are not counted
	for i := 0; i < len(data) && len(free) <= maxDepth; i++ {
		switch c := data[i]; c {
		case '"':
			for i++; i < len(data) && data[i] != '"'; i++ {
				if data[i] == '\\' {
					i++
				}
			}
		case '{':
			if free = append(free, recordKeys); len(free) == 1 {
				items++ // one of several values in a row
			}
		case '[':
			free, items = append(free, 0), items+1
		case '}', ']':
			free = free[:max(len(free)-1, 0)]
		case ',':
			if last := len(free) - 1; last >= 0 && free[last] > 0 {
				free[last]--
			} else {
				items++
			}
		}
		if items > maxItems {
			return items, &Error{What: what, Problems: []Problem{{Message: fmt.Sprintf("its lists hold more than %d items in all, which is the limit", maxItems)}}}
		}
	}
	return items, nil
}

// survey validates the items of a value's lists one by one, innermost first, and
// stops at enough problems. The validator itself would keep every one.
func survey(s *jsonschema.Schema, value any, pointer string, found []Problem) []Problem {
	for s != nil && s.Ref != nil {
		s = s.Ref
	}
	if s == nil {
		return found
	}
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(s.Properties)) {
			found = survey(s.Properties[key], value[key], pointer+"/"+key, found)
		}
	case []any:
		each, _ := s.Items.(*jsonschema.Schema) // where drafts before 2020 have it
		if each == nil {
			each = s.Items2020
		}
		for i := 0; each != nil && i < len(value) && len(found) < enoughProblems; i++ {
			at, before := pointer+"/"+strconv.Itoa(i), len(found)
			if found = survey(each, value[i], at, found); len(found) > before {
				continue
			}
			if invalid, ok := errors.AsType[*jsonschema.ValidationError](each.Validate(value[i])); ok {
				found = append(found, problems(at, invalid)...)
			}
		}
	}
	return found
}
