package install

import (
	"fmt"
	"strings"
	"testing"
)

func TestAHookComesOutAsItWentIn(t *testing.T) {
	for _, c := range clients() {
		if c.hook == nil {
			continue
		}
		for _, text := range []string{
			"{\n  \"version\": 1\n}\n",
			"{\n\t\"version\": 1, // why\n\t\"hooks\": {\n\t\t\"Other\": [] // last\n\t}\n}\n",
			"{\n  \"version\": 1,\n  \"hooks\": {\n    \"EVENT\": [\n      {\"command\": \"tracecheck hook x && make\"} /* mine */\n    ]\n  }\n}\n",
		} {
			text = strings.ReplaceAll(text, "EVENT", c.hook.event)
			added, err := c.hook.add(text, c.name)
			check(t, err)
			again, err := c.hook.add(added, c.name)
			check(t, err)
			removed, err := c.hook.remove(added)
			check(t, err)
			if !strings.Contains(fmt.Sprint(decoded(t, "", added)), "tracecheck hook "+c.name) || again != added || removed != text {
				t.Errorf("%s: %q became %q, and then %q", c.name, text, again, removed)
			}
		}
	}
}

func TestATunedHookIsKnownAndItsNeighboursStay(t *testing.T) {
	const ours = `{"command": "\"C:\\my tools\\tracecheck.exe\" hook claude --base main"}`
	spot := hookSpot{event: "Stop"}
	for list, want := range map[string]string{
		`{"hooks": [OURS, {"command": "a"}]}`:                            "[map[hooks:[map[command:a]]]]",
		`{"hooks": [{"command": "a"}, OURS,]}, {"hooks": [OURS]}`:        "[map[hooks:[map[command:a]]]]",
		`{"matcher": "", "hooks": [OURS]}, 7`:                            "[7]",
		"{\"hooks\": [ // kept\n OURS]}":                                 "[map[hooks:[]]]",
		"{\"hooks\": [{\"command\": \"a\"}, // kept\n OURS /* b */, 7]}": "[map[hooks:[map[command:a] 7]]]",
	} {
		text := `{"hooks": {"Stop": [` + strings.ReplaceAll(list, "OURS", ours) + `]}}`
		added, err := spot.add(text, "claude")
		check(t, err)
		removed, err := spot.remove(text)
		check(t, err)
		got := fmt.Sprint(decoded(t, "", removed)["hooks"].(map[string]any)["Stop"])
		if added != text || got != want || strings.Contains(text, "kept") != strings.Contains(removed, "kept") {
			t.Errorf("%s became %s", text, removed)
		}
	}
	for _, text := range []string{`{"hooks": []}`, `{"hooks": {"Stop": "make"}}`} {
		if _, err := spot.add(text, "claude"); err == nil {
			t.Errorf("%s was edited", text)
		}
	}
}
