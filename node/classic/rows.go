package classic

import (
	"cmp"

	"perch/agents"
)

// frame is one message to a client. Parts that may be long stay clipped until it is completed for sending.
type frame map[string]any

func errorFrame(message string) frame { return frame{"type": "error", "message": message} }
func statusFrame(status string) frame { return frame{"type": "status", "status": status} }

// scrollback turns a session's events into the frames that the protocol both sends live and replays.
type scrollback struct {
	agent   string
	running bool
	// echoed holds the queued prompts whose input has been sent.
	echoed map[string]bool
	// calls holds this turn's calls: nil once sent, or else one that still waits for its arguments.
	calls map[string]*agents.ToolCall
	asks  map[string]agents.Ask
}

func newScrollback(agent string, running bool) *scrollback {
	return &scrollback{agent, running, map[string]bool{}, map[string]*agents.ToolCall{}, map[string]agents.Ask{}}
}

func (s *scrollback) rows(payload agents.Payload) []frame {
	switch e := payload.(type) {
	case *agents.PromptQueued:
		// A prompt that waits behind another is echoed when its turn begins.
		if !s.running && len(s.echoed) == 0 {
			s.echoed[e.Prompt.ID] = true
			return []frame{{"type": "input", "text": e.Prompt.Text}}
		}
	case *agents.PromptEdited:
		delete(s.echoed, e.Prompt.ID)
	case *agents.PromptsRemoved:
		for _, id := range e.IDs {
			delete(s.echoed, id)
		}
	case *agents.TurnStarted:
		s.running = true
		clear(s.calls)
		return s.input(e.Prompt)
	case *agents.PromptSteered:
		return s.input(&e.Prompt)
	case *agents.TurnEnded:
		s.running = false
		if e.Outcome == agents.OutcomeFailed || e.Outcome == agents.OutcomeInterrupted {
			return []frame{errorFrame(cmp.Or(e.Problem, &agents.Problem{Detail: "The turn failed."}).Error())}
		}
	case *agents.Message:
		if !e.Thinking && e.Text.Text != "" {
			return []frame{{"type": "output", "text": e.Text}}
		}
	case *agents.Notice:
		if e.Level == agents.LevelError {
			return []frame{errorFrame(e.Error())}
		} else if e.Code == "not_json" || e.Code == "unreadable" { // a stray line from the agent
			return []frame{{"type": "output", "text": e.Detail}}
		}
	case *agents.ToolCalled:
		if waiting, seen := s.calls[e.Call.ID]; !seen || waiting != nil {
			s.calls[e.Call.ID] = &e.Call
			if e.Call.Input.Text != "" && e.Call.Input.Text != "{}" || e.Call.Command != nil {
				return s.toolUse(e.Call.ID)
			}
		}
	case *agents.ToolFinished:
		return s.toolUse(e.ID)
	case *agents.AskOpened:
		s.asks[e.Ask.ID] = e.Ask
		if e.Ask.Call != nil && s.calls[e.Ask.Call.ID] != nil {
			s.calls[e.Ask.Call.ID] = e.Ask.Call
			return append(s.toolUse(e.Ask.Call.ID), s.request(e))
		}
		return []frame{s.request(e)}
	case *agents.AskClosed:
		ask, known := s.asks[e.ID]
		delete(s.asks, e.ID)
		if known && e.Answer != nil {
			return []frame{response(ask, e)}
		}
	}
	return nil
}

func (s *scrollback) input(prompt *agents.Prompt) []frame {
	if prompt == nil {
		return nil
	} else if s.echoed[prompt.ID] {
		delete(s.echoed, prompt.ID)
		return nil
	}
	return []frame{{"type": "input", "text": prompt.Text}}
}

// toolUse sends a call unless it has been sent.
func (s *scrollback) toolUse(id string) []frame {
	call := s.calls[id]
	s.calls[id] = nil
	if call == nil || call.Name == "AskUserQuestion" {
		return nil
	}
	return []frame{{"type": "tool_use", "tool": s.toolName(call), "input": call}}
}

func (s *scrollback) toolName(call *agents.ToolCall) string {
	if s.agent == openCode {
		return cmp.Or(call.Title, call.Name, "tool")
	}
	return cmp.Or(call.Name, "tool")
}
