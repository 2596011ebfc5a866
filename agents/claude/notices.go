package claude

import (
	"cmp"
	"regexp"

	"perch/agents"
)

// keyHint names a key that only the terminal has.
var keyHint = regexp.MustCompile(`\s*[·(]\s*ctrl\+\w to \w+\)?$`)

// notified passes on what the terminal would show beside the conversation.
func notified(frame systemFrame, out agents.Output) {
	level := agents.LevelInfo
	if frame.Level == "warning" || frame.Priority == "immediate" || frame.Priority == "high" {
		level = agents.LevelWarning
	}
	if text := keyHint.ReplaceAllString(cmp.Or(frame.Content, frame.Text), ""); text != "" {
		notify(out, level, "agent_notice", text, "")
	}
}

type goalFrame struct {
	Value *struct {
		Condition string
		Reason    string `json:"last_reason"`
	}
}

func goalReported(frame goalFrame, out agents.Output) {
	switch goal := frame.Value; {
	case goal == nil:
		notify(out, agents.LevelInfo, "goal", "The goal is met or cleared.", "")
	case goal.Reason == "":
		notify(out, agents.LevelInfo, "goal", "The goal is: "+goal.Condition, "")
	default:
		notify(out, agents.LevelInfo, "goal", "The goal is not met yet: "+goal.Reason, "")
	}
}
