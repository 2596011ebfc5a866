package jsonrpc

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"

	"perch/agents"
)

// maxComplaints bounds the notices about a run's unreadable lines.
const maxComplaints = 3

// Peer is our end of a connection. Its JSON is its whole state, so it is saved with its conversation.
type Peer struct {
	Last       int64           `json:"last,omitempty"`
	Open       map[string]Call `json:"open,omitempty"`
	Complaints int             `json:"complaints,omitempty"`
}

// Call is a request of ours that waits for its reply.
type Call struct {
	Method string `json:"method"`
	Note   string `json:"note,omitempty"` // whatever the caller needs to make sense of the reply
}

// Handler gets a peer's messages.
type Handler interface {
	// Replied gets a result, or else a failure.
	Replied(call Call, result json.RawMessage, failure *Error, out agents.Output)
	Notified(method string, params json.RawMessage, out agents.Output)
	// Requested reports whether it knows the method. If so, it sees to the reply, now or later.
	Requested(id json.RawMessage, method string, params json.RawMessage, out agents.Output) bool
}

// Call sends a request.
func (p *Peer) Call(w Writer, call Call, params any) {
	if p.Open == nil {
		p.Open = map[string]Call{}
	}
	p.Last++
	id := strconv.FormatInt(p.Last, 10)
	p.Open[id] = call
	send(w, Message{ID: json.RawMessage(id), Method: call.Method, Params: Encode(params)})
}

// Awaits reports whether a call of the method has no reply yet.
func (p *Peer) Awaits(method string) bool {
	for _, call := range p.Open {
		if call.Method == method {
			return true
		}
	}
	return false
}

// Read passes one line to the handler. Each side counts its own ids, so only a method tells a request from a reply.
// An unknown request is refused at once, since the agent would wait for it for ever.
func (p *Peer) Read(line []byte, h Handler, out agents.Output) {
	line = bytes.TrimSpace(line)
	m := Decode[Message](line)
	switch call, ours := p.Open[string(m.ID)]; {
	case len(line) == 0:
	case m.Method != "" && m.ID == nil:
		h.Notified(m.Method, m.Params, out)
	case m.Method != "":
		if !h.Requested(m.ID, m.Method, m.Params, out) {
			Refuse(out, m.ID, MethodNotFound, "perch does not support "+m.Method)
			warn(out, agents.CodeUnsupported,
				"The agent asked for %.100q, which perch does not support. It was refused.", m.Method)
		}
	case ours:
		delete(p.Open, string(m.ID))
		h.Replied(call, m.Result, m.Error, out)
	case p.Complaints < maxComplaints:
		p.Complaints++
		warn(out, "unreadable", "The agent wrote a line that is not part of its protocol: %.200q", line)
	}
}

func warn(out agents.Output, code, format string, args ...any) {
	out.Emit(&agents.Notice{
		Level: agents.LevelWarning, Problem: agents.Problem{Code: code, Detail: fmt.Sprintf(format, args...)},
	})
}
