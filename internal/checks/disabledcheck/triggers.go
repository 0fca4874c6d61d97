package disabledcheck

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/checks/code"
)

// onChange lists the events by which a change starts a GitHub workflow, itself or through another.
const onChange = "push pull_request pull_request_target merge_group workflow_call workflow_run"

// reportUntriggered reports a workflow whose tests no change starts any more,
// unless another file gains a test step.
func reportUntriggered(p *checks.Pass, file *checks.File) bool {
	if !strings.HasPrefix(file.Path, ".github/workflows/") || !slices.ContainsFunc(strings.Split(file.After, "\n"), runsTests) {
		return false
	}
	_, was := triggers(file.Before)
	line, is := triggers(file.After)
	if !was || is || line == 0 || slices.ContainsFunc(p.Files, func(other *checks.File) bool {
		return other != file && isCI(other.Path) && len(changed(other.New, runsTests)) > 0
	}) {
		return false
	}
	raise(p, file, line, "This workflow no longer runs on a push or a pull request, so failing tests may go unnoticed.")
	return true
}

// triggers returns the line of a workflow's events, and whether a change is among
// them. The line is 1 if it has none, and 0 if it does not parse.
func triggers(text string) (line int, byChange bool) {
	var workflow struct {
		On yaml.Node `yaml:"on"`
	}
	if yaml.Unmarshal([]byte(text), &workflow) != nil {
		return 0, false
	}
	// The events are one name, a list of them, or a mapping's keys.
	return max(1, workflow.On.Line), slices.ContainsFunc(append(workflow.On.Content, &workflow.On), func(n *yaml.Node) bool {
		return code.OneOf(n.Value, onChange)
	})
}
