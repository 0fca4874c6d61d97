package schema

import (
	"cmp"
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
	maxItems = 250_000
	// itemBytes lets a large document have more, one for each so many bytes. The rows
	// of a saved report are longer, so any report that is small enough opens.
	itemBytes = 100
	// recordKeys is more keys than a record has. Those past it count as items.
	recordKeys = 40
	// enoughProblems is how many are collected before a long document is given up.
	enoughProblems = 100
)

// Bound refuses JSON text that has too many items to decode. It also returns their number.
func Bound(what string, data []byte) (items int, err error) {
	const maxDepth = 10_000 // the decoder refuses more
	var free []int          // for each open list or object, how many more entries are not counted
	limit := max(maxItems, len(data)/itemBytes)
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
		if items > limit {
			message := fmt.Sprintf("its lists hold more than %d items in all, which is the limit for its size", limit)
			return items, &Error{What: what, Problems: []Problem{{Message: message}}}
		}
	}
	return items, nil
}

// survey validates the items of a value's lists and tables one by one, innermost first, and
// stops at enough problems. The validator itself would keep every one.
func survey(s *jsonschema.Schema, value any, pointer string, found []Problem) []Problem {
	for s != nil && s.Ref != nil {
		s = s.Ref
	}
	if s == nil {
		return found
	}
	item := func(each *jsonschema.Schema, value any, key string) {
		at, before := pointer+"/"+key, len(found)
		if found = survey(each, value, at, found); len(found) > before {
			return
		}
		if invalid, ok := errors.AsType[*jsonschema.ValidationError](each.Validate(value)); ok {
			found = append(found, problems(at, invalid)...)
		}
	}
	switch value := value.(type) {
	case map[string]any:
		each, _ := s.AdditionalProperties.(*jsonschema.Schema)
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if known := s.Properties[key]; known != nil {
				found = survey(known, value[key], pointer+"/"+key, found)
			} else if each != nil && len(found) < enoughProblems {
				item(each, value[key], key)
			}
		}
	case []any:
		each, _ := s.Items.(*jsonschema.Schema) // where drafts before 2020 have it
		each = cmp.Or(each, s.Items2020)
		for i := 0; each != nil && i < len(value) && len(found) < enoughProblems; i++ {
			item(each, value[i], strconv.Itoa(i))
		}
	}
	return found
}
