package acp

import (
	"cmp"
	"encoding/json"
	"strings"

	"perch/agents"
	"perch/agents/jsonrpc"
)

// event holds the fields of every event that the relay passes on.
type event struct {
	Type       string
	Properties struct {
		SessionID, ID, RequestID string
		Status                   struct {
			Type, Message string
			Attempt       int
		}
		Error struct {
			Data struct {
				Message    string
				StatusCode int
			}
		}
		Info struct{ ID, SessionID, ProviderID, ModelID, Title string }
		Part part

		Permission string
		Metadata   json.RawMessage
		Tool       struct{ CallID string }
		Questions  []question
	}
}

// part is a piece of a message.
type part struct {
	ID, SessionID, Type string
	Text                string
	Time                struct{ End int64 }
	Tool, CallID        string
	State               struct {
		Status, Title, Output, Error string
		Input                        json.RawMessage
		Metadata                     struct{ SessionID string }
	}
	Cost   float64
	Tokens struct {
		Input, Output, Reasoning int64
		Cache                    struct{ Read, Write int64 }
	}
}

// openCodeEvent takes from the relay what OpenCode leaves out of the protocol.
func (c *conversation) openCodeEvent(raw json.RawMessage, out agents.Output) {
	e := jsonrpc.Decode[event](raw)
	if info := e.Properties.Info; e.Type == "session.updated" && info.ID == c.Session {
		c.titleChanged(info.Title, out)
	}
	if c.Turn == nil {
		return
	}
	p, main := e.Properties, e.Properties.SessionID == c.Session
	switch e.Type {
	case "session.status":
		if p.Status.Type == "retry" {
			out.Emit(&agents.Retrying{Attempt: p.Status.Attempt, Detail: p.Status.Message})
		}
		if main {
			c.busyChanged(p.Status.Type != "idle", out)
		}
	case "session.error":
		// The reply to the prompt has no status, and a call that overflows the context is no failure yet.
		if problem := c.modelProblem(p.Error.Data.StatusCode, p.Error.Data.Message); main &&
			problem.Code != agents.CodeModelFailed {
			c.Turn.Problem = problem
		}
	case "session.compacted":
		if main {
			out.Emit(&agents.Compacted{Automatic: !c.OpenCode.Compacts})
		}
	case "message.updated":
		if p.Info.ModelID != "" {
			c.OpenCode.Models[p.Info.SessionID] = p.Info.ProviderID + "/" + p.Info.ModelID
		}
	case "message.part.updated":
		c.partUpdated(p.Part, out)
	case "permission.asked":
		if !main {
			c.subagentAsked(e, out)
		}
	case "question.asked":
		c.questionAsked(e, out)
	case "permission.replied", "question.replied", "question.rejected":
		if _, open := c.Asks[p.RequestID]; open {
			delete(c.Asks, p.RequestID)
			out.Emit(&agents.AskClosed{ID: p.RequestID})
		}
	}
}

// titleChanged passes on the name that OpenCode gives a new conversation in place of its date.
func (c *conversation) titleChanged(title string, out agents.Output) {
	if c.launch.Resume == "" && !c.OpenCode.Titled && title != "" && !strings.HasPrefix(title, "New session - ") {
		c.OpenCode.Titled = true
		out.Emit(&agents.TitleOffered{Title: agents.Head(title, 400)})
	}
}

// busyChanged cancels again if OpenCode began only after the first cancel, which then did nothing.
func (c *conversation) busyChanged(busy bool, out agents.Output) {
	if busy && !c.OpenCode.Busy && c.Turn.Stopping {
		c.cancel(out)
	}
	c.OpenCode.Busy = busy
	if !busy {
		clear(c.OpenCode.Parents)
		clear(c.OpenCode.Models)
		c.advance(out)
	}
}

func (c *conversation) partUpdated(p part, out agents.Output) {
	if child := p.State.Metadata.SessionID; p.Tool == "task" && child != "" {
		c.OpenCode.Parents[child] = p.CallID
	}
	switch parent := c.OpenCode.Parents[p.SessionID]; {
	case p.Type == "step-finish":
		if p.Cost > 0 { // OpenCode gives zero for a model whose price it does not know.
			c.Turn.charge(p.Cost)
		}
		c.Turn.count(agents.Usage{Model: cmp.Or(c.OpenCode.Models[p.SessionID], c.current(categoryModel)),
			Input: p.Tokens.Input, Output: p.Tokens.Output + p.Tokens.Reasoning, CacheRead: p.Tokens.Cache.Read,
			CacheWrite: p.Tokens.Cache.Write})
	case parent == "":
	case p.Type == "tool":
		c.subagentTool(p, parent, out)
	case (p.Type == "text" || p.Type == "reasoning") && p.Time.End > 0 && p.Text != "":
		out.Emit(&agents.Message{
			Item: p.ID, Thinking: p.Type == "reasoning", Parent: parent, Text: agents.Text{Text: p.Text},
		})
	}
}

// openCodeKinds are the protocol's kinds for OpenCode's tools and permissions.
var openCodeKinds = map[string]string{
	"bash": "execute", "edit": "edit", "write": "edit", "apply_patch": "edit", "read": "read", "grep": "search",
	"glob": "search", "webfetch": "fetch",
}

// subagentTool words a subagent's call as the protocol would have.
func (c *conversation) subagentTool(p part, parent string, out agents.Output) {
	statuses := map[string]string{"running": "in_progress", "error": "failed"}
	u := toolUpdate{ToolCallID: p.CallID, Title: p.Tool, Kind: openCodeKinds[p.Tool],
		Status: cmp.Or(statuses[p.State.Status], p.State.Status), RawInput: p.State.Input,
		Content: []toolContent{{Content: block{Text: p.State.Output + p.State.Error}}}}
	c.track(u).Parent = parent
	c.toolUpdated(u, out)
}
