package claude

import (
	"cmp"
	"fmt"
	"maps"
	"strings"

	"perch/agents"
	"perch/agents/elicit"
)

// openAsk is what the answer to a request needs of it.
type openAsk struct {
	Type  agents.AskType    `json:"type"`
	Input arguments         `json:"input,omitempty"` // of a question
	Held  *heldAsk          `json:"held,omitempty"`
	Form  []agents.Question `json:"form,omitempty"` // of an MCP server
}

type requestFrame struct {
	ID      string `json:"request_id"`
	Request struct {
		Subtype     string
		Tool        string `json:"tool_name"`
		ToolUseID   string `json:"tool_use_id"`
		Agent       string `json:"agent_id"`
		Input       arguments
		Interactive bool `json:"requires_user_interaction"`
		NoAlways    bool `json:"suppress_always_allow_rule"`
		DefaultToNo bool `json:"default_to_no"`
		cause
		elicitation
	}
}

func (c *conversation) requested(frame requestFrame, out agents.Output) {
	switch subtype := frame.Request.Subtype; subtype {
	case "can_use_tool":
		c.ask(frame, out)
	case "elicitation":
		c.elicit(frame.ID, frame.Request.elicitation, out)
	case "hook_callback":
		if frame.Request.Input.text("hook_event_name") == "ConfigChange" {
			respond(out, frame.ID, reload(out))
		} else {
			respond(out, frame.ID, guard(frame.Request.Input, c.dir(), out))
		}
	default:
		out.Write(encode(object{"type": "control_response", "response": object{
			"subtype": "error", "request_id": frame.ID, "error": "perch does not support this request"}}))
		notify(out, agents.LevelWarning, agents.CodeUnsupported,
			fmt.Sprintf("Claude Code made a %q request, which perch cannot answer and has declined.", excerpt(subtype)),
			"")
	}
}

func respond(out agents.Output, id string, body any) {
	out.Write(encode(object{
		"type": "control_response", "response": object{"subtype": "success", "request_id": id, "response": body},
	}))
}

func (c *conversation) ask(frame requestFrame, out agents.Output) {
	if _, open := c.Asks[frame.ID]; open {
		return
	}
	r := frame.Request
	call := describe(r.Tool, r.Input, c.dir())
	call.ID, call.Parent = r.ToolUseID, c.Started[r.Agent]
	ask := agents.Ask{ID: frame.ID, Type: agents.AskTool, Call: &call, Reason: r.Reason}
	ask.Cautious = r.NoAlways || r.DefaultToNo
	var open openAsk
	switch r.Tool {
	case "AskUserQuestion":
		ask.Type, ask.Questions, open.Input = agents.AskQuestion, questions(r.Input), r.Input
	case "ExitPlanMode":
		ask.Type, ask.Plan = agents.AskPlan,
			&agents.Text{Text: cmp.Or(r.Input.text("plan"), c.Plan, "The agent wrote no plan.")}
		c.Plan = ""
	case "Write", "Edit":
		call.Diffs = diffsOnDisk(call, r.Input, append([]string{c.dir()}, c.Applied.Dirs...))
	}
	open.Type = ask.Type
	if ask.Type == agents.AskTool {
		makePersonal(&ask, r.personal(r.Tool, r.Input))
		if r.Interactive {
			makePersonal(&ask, "Claude Code takes the answer only from a person.")
		}
		open.Held = c.hold(ask, r.cause, out)
	}
	c.Asks[frame.ID] = open
	if open.Held == nil {
		out.Emit(&agents.AskOpened{Ask: ask})
	}
}

func questions(input arguments) (list []agents.Question) {
	for _, q := range as[[]struct {
		Question, Header string
		MultiSelect      bool
		Options          []agents.Choice
	}](input["questions"]) {
		list = append(list,
			agents.Question{Text: q.Question, Header: q.Header, Multiple: q.MultiSelect, Choices: q.Options})
	}
	return list
}

func (c *conversation) withdraw(id string, out agents.Output) {
	delete(c.Asks, id)
	out.Emit(&agents.AskClosed{ID: id})
}

// Answer never passes an "always" on: perch keeps that rule, so it outlasts the process and writes no file.
func (c *conversation) Answer(id string, answer agents.Answer, out agents.Output) {
	open, found := c.Asks[id]
	if !found {
		return
	}
	delete(c.Asks, id)
	if open.Type == agents.AskServer {
		respond(out, id, elicit.Reply(open.Form, answer))
		return
	}
	body := object{"behavior": "allow"}
	switch {
	case !answer.Allow:
		body = object{"behavior": "deny", "message": denial(open.Type, answer.Reason)}
	case open.Type == agents.AskQuestion:
		chosen := object{}
		for i, question := range questions(open.Input) {
			if i < len(answer.Answers) && len(answer.Answers[i]) > 0 {
				chosen[question.Text] = strings.Join(answer.Answers[i], ", ")
			}
		}
		input := arguments{}
		maps.Copy(input, open.Input)
		input["answers"] = encode(chosen)
		body["updatedInput"] = input
	case open.Type == agents.AskPlan:
		mode := modeName(answer.Mode)
		c.expectMode(mode)
		body["updatedPermissions"] = []object{{"type": "setMode", "mode": mode, "destination": "session"}}
	}
	respond(out, id, body)
}

func denial(ask agents.AskType, reason string) string {
	what := map[agents.AskType]string{
		agents.AskTool:     "The user denied this call.",
		agents.AskQuestion: "The user declined to answer.",
		agents.AskPlan:     "The user wants to keep planning.",
	}[ask]
	if reason == "" {
		return what
	}
	return what + " They said: " + reason
}
