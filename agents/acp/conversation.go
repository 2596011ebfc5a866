// Package acp drives agents that speak the Agent Client Protocol: OpenCode, and any that is named in the settings.
package acp

import (
	"encoding/json"

	"perch/agents"
	"perch/agents/acp/relay"
	"perch/agents/jsonrpc"
)

type object = jsonrpc.Object

type conversation struct {
	discarded bool // only a spare is, whose state is never restored
	launch    agents.Launch
	info      agents.Info
	state
}

// state is all that a conversation knows. It is stored, and read by later versions.
type state struct {
	Peer    jsonrpc.Peer `json:"peer"`
	Session string       `json:"session,omitempty"`
	Ready   bool         `json:"ready,omitempty"`
	Images  bool         `json:"images,omitempty"`
	// TitleIsCommand is set for an agent that gives a shell call's command as its title, and nowhere else.
	TitleIsCommand bool `json:"title_is_command,omitempty"`

	Wanted   wanted              `json:"wanted"`
	Settings map[string]*setting `json:"settings,omitempty"` // by category
	// Catalog arrives in parts and can be large, so it is kept only until the first turn ends.
	Catalog *agents.Catalog `json:"catalog,omitempty"`

	Turn     *turn            `json:"turn,omitempty"`
	Message  openMessage      `json:"message"`
	Items    int              `json:"items,omitempty"` // how many ids have been made
	Calls    map[string]*call `json:"calls,omitempty"`
	Finished []string         `json:"finished,omitempty"` // the last calls that ended
	Asks     map[string]ask   `json:"asks,omitempty"`
	Cost     *float64         `json:"cost,omitempty"` // the session's total, once known

	OpenCode *openCode `json:"opencode,omitempty"` // nil for other agents
}

func newConversation(info agents.Info, l agents.Launch, extra *openCode, saved []byte) (agents.Conversation, error) {
	c := &conversation{launch: l, info: info, state: state{
		Wanted: wantedBy(l.Spec), Settings: map[string]*setting{}, Calls: map[string]*call{},
		Asks: map[string]ask{}, OpenCode: extra,
	}}
	if saved == nil {
		return c, nil
	}
	return c, json.Unmarshal(saved, &c.state)
}

func (c *conversation) Save() []byte { return jsonrpc.Encode(c.state) }

func (c *conversation) Read(line []byte, out agents.Output) { c.Peer.Read(line, c, out) }

// StopTask has nothing to do: the protocol has no work outside a turn.
func (*conversation) StopTask(string, agents.Output) {}

func (c *conversation) request(out agents.Output, method, note string, params any) {
	c.Peer.Call(out, jsonrpc.Call{Method: method, Note: note}, params)
}

func (c *conversation) Replied(call jsonrpc.Call, result json.RawMessage, failure *jsonrpc.Error, out agents.Output) {
	switch call.Method {
	case "initialize", "session/new", "session/resume", "session/load", relay.Attach, relay.Fork:
		c.handshake(call.Method, result, failure, out)
	case setOption, setModel, setMode:
		c.settingApplied(call.Note, result, failure, out)
	case "session/prompt":
		c.promptReplied(result, failure, out)
	case relay.Explain:
		c.explained(call.Note, result, failure, out)
	case relay.Toolset:
		c.toolsetListed(result, failure, out)
	case relay.Discard:
		out.Fail(agents.Problemf(agents.CodeAgentExited, "The conversation was discarded."))
	case relay.Refuse:
		c.refusalRelayed(call.Note, failure, out)
	}
}

func (c *conversation) Notified(method string, params json.RawMessage, out agents.Output) {
	switch {
	case method == "session/update":
		c.updated(jsonrpc.Decode[struct{ Update json.RawMessage }](params).Update, out)
	case method == relay.Event && c.OpenCode != nil:
		c.openCodeEvent(params, out)
	}
}

func (c *conversation) Requested(id json.RawMessage, method string, params json.RawMessage, out agents.Output) bool {
	switch {
	case method == "session/request_permission":
		c.permissionRequested(id, params, out)
	case method == "fs/write_text_file" && c.OpenCode != nil:
		// OpenCode sends this after each allowed edit, though it was not offered, and writes the file itself.
		jsonrpc.Refuse(out, id, jsonrpc.MethodNotFound, "perch does not write files")
	default:
		return false
	}
	return true
}
