package claude

import (
	"bytes"
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"strings"

	"perch/agents"
)

// maxOddities bounds the notices that one run gives about output that perch cannot use.
const maxOddities = 10

type conversation struct {
	launch agents.Launch
	state
}

// state is all that a conversation knows. A newer binary reads it, so fields are only ever added.
type state struct {
	Ready    bool               `json:"ready"`
	Applied  applied            `json:"applied"`
	Echoes   []string           `json:"echoes,omitempty"` // modes that perch has set and Claude Code has yet to report
	Sent     int                `json:"sent"`
	Requests map[string]request `json:"requests,omitempty"`
	Asks     map[string]openAsk `json:"asks,omitempty"`
	Oddities []string           `json:"oddities,omitempty"`
	Skipped  []string           `json:"skipped,omitempty"`
	Moved    bool               `json:"moved,omitempty"` // the shell may have left the working folder

	// Untitled is set until a new conversation has asked for its title, where that is cheap.
	Untitled bool `json:"untitled,omitempty"`

	Entered string       `json:"entered,omitempty"` // the worktree that it has moved to
	Toolset toolsetState `json:"toolset,omitzero"`
	// Totals are the running totals of a version that reports nothing else.
	Totals map[string]modelUsage `json:"totals,omitempty"`

	Turn      turn `json:"turn"`
	Lifecycle bool `json:"lifecycle"` // Claude Code reports what becomes of each prompt

	// Items counts messages. Only Read moves it, so a replay names them as before.
	Items     int           `json:"items"`
	Streaming []openMessage `json:"streaming,omitempty"`

	Watched map[string]agents.ToolCall `json:"watched,omitempty"` // running calls whose result changes this state
	Plan    string                     `json:"plan,omitempty"`    // of a call that has yet to ask
	Todos   []listedTodo               `json:"todos,omitempty"`
	Started map[string]string          `json:"started,omitempty"` // the call that started each task
	Shells  map[string]string          `json:"shells,omitempty"`  // the task of each call whose command is running
	Tasks   []agents.Task              `json:"tasks,omitempty"`
	Wakeups []wakeup                   `json:"wakeups,omitempty"`
}

func (c *conversation) Save() []byte { return encode(c.state) }

func (c *conversation) Read(line []byte, out agents.Output) {
	line = bytes.TrimSpace(line)
	if len(line) == 0 {
		return
	}
	var frame envelope
	if decode(line, &frame) != nil || frame.Type == "" {
		c.oddity(out, "not_json", "Claude Code printed a line that is not part of its protocol: %s",
			excerpt(string(line[:min(len(line), 400)])))
		return
	}
	switch frame.Type {
	case "stream_event":
		if frame.Parent == "" {
			c.stream(frame.Event, out)
		}
	case "assistant":
		c.assistant(frame.Parent, frame.messageFrame, out)
	case "user":
		c.toolResults(frame.Parent, frame.messageFrame, out)
	case "system":
		c.system(as[systemFrame](line), out)
	case "result":
		c.result(as[resultFrame](line), out)
	case "command_lifecycle":
		c.lifecycle(as[lifecycleFrame](line), out)
	case "control_request":
		c.requested(as[requestFrame](line), out)
	case "control_cancel_request":
		c.withdraw(as[requestFrame](line).ID, out)
	case "control_response":
		c.responded(as[responseFrame](line), out)
	case "rate_limit_event":
		c.limits(as[limitFrame](line), out)
	case "conversation_reset":
		c.Todos = nil
		for model := range c.Totals {
			c.Totals[model] = modelUsage{}
		}
		out.Emit(&agents.Cleared{})
	case "active_goal":
		goalReported(as[goalFrame](line), out)
	case "keep_alive", "tool_progress", "tool_use_summary", "auth_status", "prompt_suggestion":
	default:
		c.unknown(frame.Type)
	}
}

func as[Frame any](line []byte) (frame Frame) {
	_ = decode(line, &frame)
	return frame
}

func (c *conversation) nextItem() string {
	c.Items++
	return c.launch.Run + "-" + strconv.Itoa(c.Items)
}

// unknown logs a frame that needs no reply, once for each kind.
func (c *conversation) unknown(kind string) {
	kind = excerpt(kind)
	if len(c.Skipped) < maxOddities && !slices.Contains(c.Skipped, kind) {
		c.Skipped = append(c.Skipped, kind)
		slog.Info("a frame of Claude Code was skipped", "session", c.launch.Session, "type", kind)
	}
}

// oddity gives a notice once for each distinct text.
func (c *conversation) oddity(out agents.Output, code, format string, args ...any) {
	detail := fmt.Sprintf(format, args...)
	if len(c.Oddities) < maxOddities && !slices.Contains(c.Oddities, detail) {
		c.Oddities = append(c.Oddities, detail)
		notify(out, agents.LevelInfo, code, detail, "")
	}
}

func notify(out agents.Output, level agents.Level, code, detail, remedy string) {
	out.Emit(&agents.Notice{Level: level, Problem: agents.Problem{Code: code, Detail: detail, Remedy: remedy}})
}

func excerpt(text string) string {
	const limit = 200
	if len(text) > limit {
		text = text[:limit] + "…"
	}
	return strings.ToValidUTF8(text, "")
}
