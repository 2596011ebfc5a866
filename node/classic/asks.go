package classic

import (
	"cmp"
	"strings"

	"perch/agents"
)

const (
	allow = "allow"
	deny  = "deny"
)

type option struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	Kind string `json:"kind"`
}

func (o option) allows() bool { return strings.HasPrefix(o.Kind, allow) }

type question struct {
	Question    string   `json:"question"`
	Header      string   `json:"header"`
	MultiSelect bool     `json:"multiSelect"`
	Options     []choice `json:"options"`
}

type choice struct {
	Label       string `json:"label"`
	Description string `json:"description"`
}

// optionsOf is the agent's own choices, or else a plain yes and no.
func optionsOf(ask agents.Ask) (options []option) {
	if len(ask.Options) == 0 {
		return []option{{allow, "Allow", "allow_once"}, {deny, "Deny", "reject_once"}}
	}
	for _, o := range ask.Options {
		verb, span := "reject", "_once"
		if o.Allows {
			verb = allow
		}
		if o.Lasts {
			span = "_always"
		}
		options = append(options, option{o.ID, o.Label, verb + span})
	}
	return options
}

func behaviorOf(allows bool) string {
	if allows {
		return allow
	}
	return deny
}

// request shows plans and folder trust as approvals, so that a client can decide every ask.
func (s *scrollback) request(e *agents.AskOpened) frame {
	ask := e.Ask
	if ask.Type == agents.AskQuestion {
		questions := []question{}
		for _, q := range ask.Questions {
			choices := []choice{}
			for _, c := range q.Choices {
				choices = append(choices, choice{c.Label, c.Description})
			}
			questions = append(questions, question{q.Text, q.Header, q.Multiple, choices})
		}
		return frame{"type": "question", "request_id": ask.ID, "questions": questions}
	}
	f := frame{"type": "approval_request", "request_id": ask.ID, "category": nil, "options": optionsOf(ask)}
	switch ask.Type {
	case agents.AskPlan:
		f["tool"], f["input"] = "ExitPlanMode", frame{"plan": *cmp.Or(ask.Plan, &agents.Text{})}
	case agents.AskServer:
		f["tool"], f["input"] = "ServerQuestion", frame{"server": ask.Server, "fields": ask.Questions}
	case agents.AskTrust:
		f["tool"], f["input"] = "TrustFolder", frame{"files": ask.Files, "diffs": ask.Diffs,
			"description": "Allow loads this folder's own hooks and agent config as they are now. " +
				"Deny runs without them."}
	default:
		call := cmp.Or(ask.Call, &agents.ToolCall{})
		f["tool"], f["input"] = s.toolName(call), call
		f["category"] = orNull(map[agents.ToolKind]string{
			agents.ToolEdit: "write", agents.ToolExecute: "command",
		}[call.Kind])
	}
	if e.Auto {
		f["auto_approved"] = true
	}
	return f
}

func response(ask agents.Ask, e *agents.AskClosed) frame {
	if ask.Type == agents.AskQuestion {
		answers := map[string]any{}
		for i, chosen := range e.Answer.Answers[:min(len(e.Answer.Answers), len(ask.Questions))] {
			if q := ask.Questions[i]; len(chosen) > 0 && q.Multiple {
				answers[q.Text] = chosen
			} else if len(chosen) > 0 {
				answers[q.Text] = chosen[0]
			}
		}
		return frame{"type": "question_response", "request_id": ask.ID, "answers": answers}
	}
	f := frame{"type": "approval_response", "request_id": ask.ID, "behavior": behaviorOf(e.Answer.Allow)}
	if e.Answer.Reason != "" {
		f["message"] = e.Answer.Reason
	}
	if e.Auto {
		f["auto"] = true
	} else if e.Answer.Option != "" {
		f["option_id"] = e.Answer.Option
	} else if len(ask.Options) == 0 {
		f["option_id"] = plainOption{ask.ID, behaviorOf(e.Answer.Allow)}
	}
	return f
}

// plainOption is the protocol's own allow or deny. An ask has no such option to record, so a setting says that it was
// chosen by its id.
type plainOption struct{ ask, id string }

func (p plainOption) key() string { return "classic:option:" + p.ask + ":" + p.id }
