package install

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// hookSeconds allows for a model, should the user add one to the command.
const hookSeconds = 600

// hookSpot is where a client keeps the hooks for the end of a turn.
type hookSpot struct {
	config, event string
	timeout       int // in the client's unit
	// flat says that the event lists commands, and not groups of them, in a file
	// that needs a version.
	flat bool
	next string
}

type hookCommand struct {
	Type    string `json:"type,omitempty"`
	Command string `json:"command"`
	Timeout int    `json:"timeout"`
}

// add puts our hook after the user's own, unless one of them runs it already.
func (h hookSpot) add(text, client string) (string, error) {
	f, err := parseJSON(text, new(any))
	if err != nil || h.find(f) != nil {
		return text, err
	}
	if h.flat && member(&f.root, "version") == nil {
		return h.add(insert(f.text, &f.root, "", f.indent, "version", 1), client)
	}
	command := hookCommand{Command: name + " hook " + client, Timeout: h.timeout}
	var item any = command
	if command.Type = "command"; !h.flat {
		item = map[string][]hookCommand{"hooks": {command}}
	}
	events := member(&f.root, "hooks")
	switch list := member(events, h.event); {
	case events == nil:
		return insert(f.text, &f.root, "", f.indent, "hooks", map[string][]any{h.event: {item}}), nil
	case list == nil && events.Value.Kind() == '{':
		return insert(f.text, events, f.indent, f.indent, h.event, []any{item}), nil
	case list != nil && list.Value.Kind() == '[':
		return insert(f.text, list, f.indent+f.indent, f.indent, "", item), nil
	}
	return "", fmt.Errorf("hooks.%s is not a list of hooks", h.event)
}

// remove takes out each hook that runs ours, with what held nothing else.
func (h hookSpot) remove(text string) (string, error) {
	f, err := parseJSON(text, new(any))
	if err != nil {
		return text, err
	}
	path := h.find(f)
	if path == nil {
		return text, nil
	}
	i := len(path) - 1
	for ; i > 1; i-- {
		// A group's other keys, such as its matcher, mean nothing without its hooks.
		group := !h.flat && i == len(path)-2
		if holder := path[i-1]; len(partsOf(holder)) > 1 && !group || hasComment(holder) {
			break
		}
	}
	if !h.flat && i == len(path)-2 {
		i++ // a group that stays must keep its list
	}
	return h.remove(remove(f.text, path[i-1], path[i]))
}

func hasComment(v *hujson.Value) bool { return !(hujson.Value{Value: v.Value}).IsStandard() }

// find returns the values that lead from the root to our hook, or nil.
func (h hookSpot) find(f *jsonFile) []*hujson.Value {
	events := member(&f.root, "hooks")
	list := member(events, h.event)
	if list == nil {
		return nil
	}
	path := []*hujson.Value{&f.root, events, list}
	for _, item := range partsOf(list) {
		if h.flat && runsHook(item.Value) {
			return append(path, item.Value)
		}
		if commands := member(item.Value, "hooks"); commands != nil && !h.flat {
			parts := partsOf(commands)
			if i := slices.IndexFunc(parts, func(p part) bool { return runsHook(p.Value) }); i >= 0 {
				return append(path, item.Value, commands, parts[i].Value)
			}
		}
	}
	return nil
}

// runsHook reports whether a hook is ours, with any path or flags. A command
// line that does more than that is the user's.
func runsHook(hook *hujson.Value) bool {
	value := member(hook, "command")
	if value == nil || value.Value.Kind() != '"' {
		return false
	}
	words := regexp.MustCompile(`^\s*((?:"[^"]*"|'[^']*'|[^\s;&|])+)\s+hook\s[^;&|\n]*$`).FindStringSubmatch(value.Value.(hujson.Literal).String())
	return words != nil && isTracecheck(strings.Trim(words[1], `"'`))
}
