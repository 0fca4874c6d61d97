package judgetest

import (
	"testing"

	"github.com/tracecheck/tracecheck/judge"
)

// This fails when the chat judge's wording drifts from what parseNumbered reads.
func TestChatAnswersTheChatJudge(t *testing.T) {
	c := NewChat(t, "* if question contains Second -> yes 0.8", "3 -> b")
	env := map[string]string{"TRACECHECK_CHAT_BASE_URL": c.URL, "TRACECHECK_CHAT_MODEL": ChatModel, "TRACECHECK_CHAT_METHOD": "stated"}
	selection, err := judge.Select("chat", func(name string) string { return env[name] }, judge.Defaults{})
	if err != nil {
		t.Fatal(err)
	}
	reply, err := selection.Judge.Ask(t.Context(), judge.Request{State: "code", Questions: judge.Questions{
		judge.Noul("first", "First?", "y", "n"), judge.Noul("second", "Second?", "y", "n"),
		judge.Choice("third", "Third?", judge.Option{Label: "a"}, judge.Option{Label: "b", Description: "bee"}),
	}})
	if a := reply.Answers; err != nil || a["first"].Probability() != 0.05 || a["second"].Probability() != 0.8 || a["third"].Choice != "b" {
		t.Errorf("%+v, %v", reply, err)
	}
}
