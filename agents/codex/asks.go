package codex

import (
	"cmp"
	"encoding/json"
	"errors"
	"strings"

	"perch/agents"
	"perch/agents/elicit"
	"perch/agents/jsonrpc"
)

// The requests by which Codex asks.
const (
	askCommand     = "item/commandExecution/requestApproval"
	askEdit        = "item/fileChange/requestApproval"
	askPermissions = "item/permissions/requestApproval"
	askQuestions   = "item/tool/requestUserInput"
	askForServer   = "mcpServer/elicitation/request"
)

// ask is what the answer to a request needs.
type ask struct {
	Method      string            `json:"method,omitempty"`
	Thread      string            `json:"thread,omitempty"`
	Questions   []string          `json:"questions,omitempty"` // their ids
	Permissions json.RawMessage   `json:"permissions,omitempty"`
	Fields      []agents.Question `json:"fields,omitempty"` // of an MCP server's form
}

type request struct {
	ThreadID, ItemID, Reason string
	Kind, Command, Cwd       string
	GrantRoot                string
	NetworkApprovalContext   *struct{ Host string }
	Permissions              json.RawMessage
	Questions                []struct {
		ID, Header, Question string
		Options              []agents.Choice
	}
	ServerName, Mode, Message string
	URL                       string
	RequestedSchema           json.RawMessage
	AdditionalPermissions     object
	Meta                      struct {
		Kind    string `json:"codex_approval_kind"`
		Persist any
	} `json:"_meta"`
}

func (c *conversation) Requested(id json.RawMessage, method string, params json.RawMessage, out agents.Output) bool {
	r := jsonrpc.Decode[request](params)
	record := ask{Method: method, Thread: r.ThreadID, Permissions: r.Permissions}
	opened := agents.Ask{ID: string(id), Type: agents.AskTool, Reason: r.Reason}
	// What is neither a plain command nor a plain edit is shown whole, and no allowlist entry comes of it.
	call := agents.ToolCall{
		Name: "request_permissions", Kind: agents.ToolOther, Title: "More permissions", Input: input(params),
	}
	switch item := c.Running[r.ItemID]; {
	case method == askCommand && r.NetworkApprovalContext != nil:
		call.Name, call.Kind, call.Title = "network", agents.ToolFetch, "Connect to "+r.NetworkApprovalContext.Host
	case method == askCommand && r.Command != "" && cmp.Or(r.Kind, "command") == "command":
		call = commandCall(r.Command, r.Cwd)
		if r.Cwd != c.launch.Spec.Dir {
			call.Dir = r.Cwd
		}
	case method == askCommand:
		call.Name, call.Kind, call.Title = "write_stdin", agents.ToolExecute, cmp.Or(r.Command,
			"Type into a running command")
	case method == askEdit && item != nil && item.Edit != nil && r.GrantRoot == "":
		call = *item.Edit
	case method == askEdit:
		call.Name, call.Kind, call.Title = "apply_patch", agents.ToolEdit,
			"Edit files in "+cmp.Or(r.GrantRoot, "an unnamed folder")
	case method == askPermissions:
	case method == askForServer && r.Meta.Kind == "mcp_tool_call":
		call.Name, call.Title = "mcp__"+r.ServerName, r.Message
	case method == askForServer && (r.Mode == "form" || r.Mode == "url"):
		c.serverAsked(id, r, out)
		return true
	case method == askQuestions:
		opened.Type = agents.AskQuestion
		for _, q := range r.Questions {
			record.Questions = append(record.Questions, q.ID)
			opened.Questions = append(opened.Questions,
				agents.Question{Text: q.Question, Header: q.Header, Choices: q.Options})
		}
	default:
		return false
	}
	if opened.Type == agents.AskTool {
		call.ID, call.Parent = cmp.Or(r.ItemID, c.messageID("ask-"+string(id))), c.parent(r.ThreadID)
		opened.Call, opened.Cautious = &call, call.Command == nil && call.Diffs == nil
		if why := c.personal(method, r, call); why != "" {
			opened.Personal, opened.Reason = true, strings.TrimSpace(why+" "+r.Reason)
		}
	}
	c.Asks[opened.ID] = record
	out.Emit(&agents.AskOpened{Ask: opened})
	return true
}

func (c *conversation) serverAsked(id json.RawMessage, r request, out agents.Output) {
	question := agents.ServerRequest{Name: r.ServerName, Message: r.Message, URL: r.URL}
	opened, err := elicit.Ask(string(id), question, r.RequestedSchema)
	if problem, refused := errors.AsType[*agents.Problem](err); refused {
		out.Emit(&agents.Notice{Level: agents.LevelWarning, Problem: *problem})
		jsonrpc.Reply(out, id, elicit.Reply(nil, agents.Answer{}))
		return
	}
	c.Asks[opened.ID] = ask{Method: askForServer, Thread: r.ThreadID, Fields: opened.Questions}
	out.Emit(&agents.AskOpened{Ask: opened})
}

func (c *conversation) Answer(name string, answer agents.Answer, out agents.Output) {
	a, open := c.Asks[name]
	if !open {
		return
	}
	delete(c.Asks, name)
	if name == planAsk {
		c.answerPlan(answer, out)
		return
	}
	turn := c.thread(a.Thread).Turn
	if answer.Reason == "" || turn == "" || c.Stopping {
		jsonrpc.Reply(out, json.RawMessage(name), a.result(answer))
		return
	}
	note := string(jsonrpc.Encode(denial{name, a.Thread, answer.Reason, a.result(answer)}))
	c.Peer.Call(out, jsonrpc.Call{Method: "turn/steer", Note: note},
		object{"threadId": a.Thread, "expectedTurnId": turn, "input": userInput(agents.Input{Text: answer.Reason})})
}

// denial has no room for words, so it waits until its reason is in the turn as a message.
type denial struct {
	Ask, Thread, Reason string
	Result              object
}

// reasonSent passes the reason to the main agent if a subagent did not take it. Those of newer models take no messages.
func (c *conversation) reasonSent(note string, failure *jsonrpc.Error, out agents.Output) {
	d := jsonrpc.Decode[denial]([]byte(note))
	if failure != nil && d.Thread != c.Main {
		text := "I denied a call by the subagent " + c.thread(d.Thread).Title + ", because: " + d.Reason
		c.call(out, "thread/inject_items", object{"threadId": c.Main, "items": []object{
			{"type": "message", "role": "user", "content": []object{{"type": "input_text", "text": text}}},
		}})
	} else {
		c.reasonLost(failure, out)
	}
	jsonrpc.Reply(out, json.RawMessage(d.Ask), d.Result)
}

func (c *conversation) reasonLost(failure *jsonrpc.Error, out agents.Output) {
	if failure != nil {
		c.warn("The reason for the denial did not reach the model: "+failure.Message, out)
	}
}

func (a ask) result(answer agents.Answer) object {
	decision := "decline"
	if answer.Allow {
		decision = "accept"
	}
	switch a.Method {
	case askQuestions:
		answers := object{}
		for i, chosen := range answer.Answers {
			if len(chosen) > 0 {
				answers[a.Questions[i]] = object{"answers": chosen}
			}
		}
		return object{"answers": answers}
	case askPermissions:
		if answer.Allow {
			return object{"permissions": a.Permissions, "scope": "turn"}
		}
		return object{"permissions": object{}, "scope": "turn"}
	case askForServer:
		reply := elicit.Reply(a.Fields, answer)
		return object{"action": reply.Action, "content": reply.Content}
	}
	return object{"decision": decision}
}

func (c *conversation) withdraw(name string, out agents.Output) {
	if _, open := c.Asks[name]; open {
		delete(c.Asks, name)
		out.Emit(&agents.AskClosed{ID: name})
	}
}
