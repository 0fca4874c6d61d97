package hook

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"strings"

	"github.com/tracecheck/tracecheck/internal/clip"
	"github.com/tracecheck/tracecheck/internal/render"
	"github.com/tracecheck/tracecheck/internal/secrets"
)

const cursor = "cursor"

// Clients lists the agents whose hooks are understood.
func Clients() []string { return []string{"claude", "codex", cursor, "gemini"} }

// Event is what any of the clients writes to a hook's stdin.
type Event struct {
	SessionID      string `json:"session_id"`
	Cwd            string `json:"cwd"`
	StopHookActive bool   `json:"stop_hook_active"`
	// The rest are Cursor's.
	ConversationID string   `json:"conversation_id"`
	WorkspaceRoots []string `json:"workspace_roots"`
	Status         string   `json:"status"`
	LoopCount      int      `json:"loop_count"`
}

// ParseEvent takes no input for a turn in the current folder.
func ParseEvent(data []byte) (e Event, err error) {
	if len(bytes.TrimSpace(data)) > 0 && json.Unmarshal(data, &e) != nil {
		return e, errors.New("stdin is not an agent's end-of-turn event, which is a JSON object")
	}
	return e, nil
}

// continued reports whether a hook has already sent the agent back in this turn.
func (e Event) continued() bool { return e.StopHookActive || e.LoopCount > 0 }

func (e Event) session() string { return cmp.Or(e.ConversationID, e.SessionID) }

func (e Event) folders() []string {
	if len(e.WorkspaceRoots) > 0 {
		return e.WorkspaceRoots
	}
	return []string{cmp.Or(e.Cwd, ".")}
}

// Reply is what a client reads from a hook's stdout.
type Reply struct {
	Decision        string `json:"decision,omitempty"`
	Reason          string `json:"reason,omitempty"`
	SystemMessage   string `json:"systemMessage,omitempty"`
	FollowupMessage string `json:"followup_message,omitempty"`
}

// For puts the result in a client's form. Cursor has no way to tell the user,
// except through the agent.
func (r Result) For(client string) (reply Reply) {
	if client == cursor {
		return Reply{FollowupMessage: strings.TrimSpace(r.ToAgent + "\n\n" + relay(r.ToRelay))}
	}
	if reply.Reason = r.ToAgent; r.ToAgent != "" {
		reply.Decision = "block"
	}
	if len(r.ToUser) > 0 {
		reply.SystemMessage = clip.Text("Tracecheck: "+render.Block(secrets.Screen(strings.Join(r.ToUser, "\n")).String()), maxMessageBytes)
	}
	return reply
}
