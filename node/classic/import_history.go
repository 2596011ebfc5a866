package classic

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"perch/agents"
	"perch/agents/eventlog"
)

// storedRow is the payload of any row of scrollback.
type storedRow struct {
	message
	Tool         string          `json:"tool"`
	Input        json.RawMessage `json:"input"`
	Category     string          `json:"category"`
	Options      []option        `json:"options"`
	Questions    []question      `json:"questions"`
	AutoApproved bool            `json:"auto_approved"`
}

// history turns one session's scrollback into events.
type history struct {
	agent      string
	events     []eventlog.Past
	unreadable int

	last     time.Time
	lastCall agents.ToolCall
	asked    map[string]storedRow
}

func (h *history) add(at, kind, payload string) {
	var row storedRow
	var event agents.Payload
	if json.Unmarshal([]byte(payload), &row) == nil {
		event = h.eventOf(kind, row)
	}
	h.last = timeOf(at, h.last)
	if event == nil {
		h.unreadable++
	} else {
		h.events = append(h.events, eventlog.Past{At: h.last, Payload: event})
	}
}

// finish returns the events. A session that was busy had its last turn cut off. Rows are dated in whole seconds, so the
// turn ends with its second: whatever the agent's transcript has later than that is taken for a terminal's turn.
func (h *history) finish(status string) []eventlog.Past {
	if len(h.events) == 0 {
		return nil
	}
	ended := &agents.TurnEnded{Outcome: agents.OutcomeCompleted}
	if status == statusRunning || status == statusAwaiting {
		ended.Outcome = agents.OutcomeStopped
	}
	return append(h.events,
		eventlog.Past{At: h.last.Truncate(time.Second).Add(time.Second - time.Millisecond), Payload: ended})
}

func (h *history) eventOf(kind string, row storedRow) agents.Payload {
	id, request := fmt.Sprintf("imported-%d", len(h.events)), h.asked[row.RequestID]
	switch kind {
	case "input":
		return &agents.TurnStarted{Prompt: &agents.Prompt{Text: agents.Text{Text: row.Text}}}
	case "output":
		return &agents.Message{Item: id, Text: agents.Text{Text: row.Text}}
	case "error":
		return &agents.Notice{
			Level: agents.LevelError, Problem: agents.Problem{Code: agents.CodeAgentFailed, Detail: row.Message},
		}
	case "tool_use":
		h.lastCall = h.callOf(id, row)
		return &agents.ToolCalled{Call: h.lastCall}
	case "approval_request":
		ask := agents.Ask{ID: row.RequestID, Type: agents.AskTool, Call: new(h.callOf(id, row))}
		if ask.Call.Input == h.lastCall.Input {
			ask.Call.ID = h.lastCall.ID
		}
		for _, o := range row.Options {
			ask.Options = append(ask.Options, agents.AskOption{
				ID: o.ID, Label: o.Name, Allows: o.allows(), Lasts: strings.HasSuffix(o.Kind, "always"),
			})
		}
		h.asked[ask.ID] = row
		return &agents.AskOpened{Ask: ask, Auto: row.AutoApproved}
	case "approval_response":
		return &agents.AskClosed{ID: row.RequestID, Auto: request.AutoApproved,
			Answer: &agents.Answer{Allow: row.Behavior == allow, Option: row.OptionID, Reason: row.Message}}
	case "question":
		ask := agents.Ask{ID: row.RequestID, Type: agents.AskQuestion}
		for _, q := range row.Questions {
			var choices []agents.Choice
			for _, c := range q.Options {
				choices = append(choices, agents.Choice{Label: c.Label, Description: c.Description})
			}
			ask.Questions = append(ask.Questions,
				agents.Question{Text: q.Question, Header: q.Header, Multiple: q.MultiSelect, Choices: choices})
		}
		h.asked[ask.ID] = row
		return &agents.AskOpened{Ask: ask}
	case "question_response":
		answer := &agents.Answer{Allow: true}
		for _, q := range request.Questions {
			// none if it was skipped
			chosen, _ := labels(agents.Question{Multiple: q.MultiSelect}, row.Answers[q.Question])
			answer.Answers = append(answer.Answers, append([]string{}, chosen...))
		}
		return &agents.AskClosed{ID: row.RequestID, Answer: answer}
	}
	return nil
}

func (h *history) callOf(id string, row storedRow) agents.ToolCall {
	var input struct {
		Command, Pattern, URL string
		Path                  string `json:"file_path"`
	}
	_ = json.Unmarshal(row.Input, &input) // each is optional
	name := cmp.Or(row.Tool, "tool")
	call := agents.ToolCall{
		ID: id, Name: name, Title: name, Kind: kindOf(row), Input: agents.Text{Text: cmp.Or(string(row.Input), "{}")},
	}
	if h.agent != openCode {
		call.Title = cmp.Or(input.Command, input.Path, input.Pattern, input.URL, name)
	}
	if input.Command != "" && (call.Kind == agents.ToolExecute || h.agent == openCode) {
		call.Kind, call.Command = agents.ToolExecute, &agents.Text{Text: input.Command}
	}
	if strings.HasPrefix(input.Path, "/") {
		call.Paths = []string{input.Path}
	}
	return call
}

func kindOf(row storedRow) agents.ToolKind {
	switch cmp.Or(row.Category, row.Tool) {
	case "command", "Bash":
		return agents.ToolExecute
	case "write", "Write", "Edit", "MultiEdit", "NotebookEdit":
		return agents.ToolEdit
	case "Read":
		return agents.ToolRead
	case "Grep", "Glob":
		return agents.ToolSearch
	case "WebFetch", "WebSearch":
		return agents.ToolFetch
	}
	return agents.ToolOther
}
