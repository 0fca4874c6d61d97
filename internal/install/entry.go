package install

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// entry is a server's settings. Each client has its own keys, and a user may
// have added any.
type entry map[string]any

// existing returns our entry in a decoded config file, or nil.
func existing(document map[string]any, servers string) (entry, error) {
	all, ok := document[servers].(map[string]any)
	if _, present := document[servers]; present && !ok {
		return nil, fmt.Errorf("%s does not hold servers by name", servers)
	}
	old, ok := all[name].(map[string]any)
	if _, present := all[name]; present && !ok {
		return nil, fmt.Errorf("%s.%s is not a server's settings", servers, name)
	}
	if old["url"] != nil {
		return nil, fmt.Errorf("%s.%s is a remote server", servers, name)
	}
	return old, nil
}

// runsTracecheck reports whether the entry starts this program already, however
// the user has tuned it.
func (e entry) runsTracecheck() bool {
	command, _ := e["command"].(string)
	if words, _ := e["command"].([]any); len(words) > 0 {
		command, _ = words[0].(string)
	}
	return isTracecheck(command)
}

func isTracecheck(command string) bool {
	program := command[strings.LastIndexAny(command, `/\`)+1:]
	return strings.TrimSuffix(strings.ToLower(program), ".exe") == name
}

// over returns old with e's command, and with whatever else of e it lacks.
func (e entry) over(old entry) entry {
	merged := maps.Clone(e)
	for key, theirs := range old {
		if key == "command" || key == "args" {
			continue
		}
		merged[key] = theirs
		switch ours := e[key].(type) {
		case map[string]any:
			env := maps.Clone(ours)
			set, _ := theirs.(map[string]any)
			maps.Copy(env, set)
			merged[key] = env
		case []string:
			list, _ := theirs.([]any)
			for _, variable := range ours {
				if !slices.Contains(list, any(variable)) {
					list = append(list, variable)
				}
			}
			merged[key] = list
		}
	}
	return merged
}
