package acp

import (
	"cmp"
	"encoding/json"
	"strconv"

	"perch/agents"
	"perch/agents/jsonrpc"
)

// update holds the fields of every kind of session update but a tool call's.
type update struct {
	SessionUpdate     string
	MessageID         string
	Content           block
	Entries           []todo
	AvailableCommands []command
	CurrentModeID     string
	Used, Size        int64
	Cost              struct {
		Amount   float64
		Currency string
	}
}

// block is a piece of content.
type block struct {
	Type, Text, MimeType string
	Data                 []byte
}

// openMessage is the message that chunks go to. The protocol marks no end, so whatever comes next ends it.
type openMessage struct {
	Item     string `json:"item,omitempty"`
	Source   string `json:"source,omitempty"` // the agent's id for it, if any
	Thinking bool   `json:"thinking,omitempty"`
}

func (c *conversation) updated(raw json.RawMessage, out agents.Output) {
	u := jsonrpc.Decode[update](raw)
	switch u.SessionUpdate {
	case "available_commands_update":
		c.listCommands(u.AvailableCommands, out)
	case "config_option_update":
		c.learn(jsonrpc.Decode[offered](raw))
	case "current_mode_update":
		cmp.Or(c.Settings[categoryMode], &setting{}).Current = u.CurrentModeID
	case "usage_update":
		c.measured(u, out)
	}
	// What comes outside a prompt is the history that a load replays.
	if !c.Peer.Awaits("session/prompt") {
		return
	}
	switch u.SessionUpdate {
	case "agent_message_chunk", "agent_thought_chunk":
		c.chunk(u, out)
	case "tool_call", "tool_call_update":
		c.toolUpdated(jsonrpc.Decode[toolUpdate](raw), out)
	case "plan":
		c.finishMessage(out)
		list := agents.ToolCall{
			ID: c.newID(), Name: "plan", Kind: agents.ToolOther, Title: todoTitle, Input: agents.Text{Text: "{}"},
			Todos: todos(u.Entries),
		}
		out.Emit(&agents.ToolCalled{Call: list})
		out.Emit(&agents.ToolFinished{ID: list.ID})
	}
}

func (c *conversation) newID() string {
	c.Items++
	return c.launch.Run + "-" + strconv.Itoa(c.Items)
}

func (c *conversation) chunk(u update, out agents.Output) {
	thinking := u.SessionUpdate == "agent_thought_chunk"
	if c.Message.Item == "" || c.Message.Thinking != thinking || c.Message.Source != u.MessageID {
		c.finishMessage(out)
		c.Message = openMessage{c.newID(), u.MessageID, thinking}
	}
	out.Delta(c.Message.Item, thinking, u.Content.Text)
}

func (c *conversation) finishMessage(out agents.Output) {
	if c.Message.Item != "" {
		out.Finish(c.Message.Item)
	}
	c.Message = openMessage{}
}

// measured charges a turn with the growth of the session's cost. OpenCode's total leaves out its subagents.
func (c *conversation) measured(u update, out agents.Output) {
	if u.Used > 0 {
		out.Emit(&agents.ContextMeasured{Context: agents.Context{Used: u.Used, Max: u.Size}})
	}
	if u.Cost.Currency != "USD" || c.OpenCode != nil {
		return
	}
	if c.Cost != nil && c.Turn != nil {
		c.Turn.charge(max(0, u.Cost.Amount-*c.Cost))
	}
	c.Cost = &u.Cost.Amount
}

const todoTitle = "Update the to-do list"

type todo struct{ Content, Status string }

func todos(entries []todo) (list []agents.Todo) {
	statuses := map[string]string{"in_progress": "active", "completed": "done", "cancelled": "done"}
	for _, entry := range entries {
		list = append(list, agents.Todo{Text: entry.Content, Status: cmp.Or(statuses[entry.Status], "pending")})
	}
	return list
}
