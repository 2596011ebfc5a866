package api

import (
	"encoding/json"

	"perch/agents"
	"perch/agents/eventlog"
)

// ClientFrame is what a client sends on the socket.
type ClientFrame struct {
	Type    string `json:"type" enum:"list,open,close,visible,ping"`
	Session string `json:"session,omitempty" doc:"For open and close."`
	eventlog.Cursor
	Compact  bool     `json:"compact,omitempty" doc:"For open: a delta that goes on from the socket's last one may come as a bare JSON string."`
	Sessions []string `json:"sessions,omitempty" doc:"For visible."`
}

// HelloFrame is the first frame.
type HelloFrame struct {
	Type        string `json:"type" enum:"hello"`
	Epoch       string `json:"epoch"`
	Version     string `json:"version"`
	HeartbeatMS int64  `json:"heartbeat_ms"`
}

// SessionsFrame updates the session list.
type SessionsFrame struct {
	Type     string          `json:"type" enum:"sessions"`
	Reset    bool            `json:"reset,omitempty"`
	Sessions []storedSession `json:"sessions,omitempty"`
	Deleted  []string        `json:"deleted,omitempty"`
	Cursor   int64           `json:"cursor"`
}

// EventsFrame extends or replaces a transcript.
type EventsFrame struct {
	Type    string          `json:"type" enum:"events"`
	Session string          `json:"session"`
	Reset   bool            `json:"reset,omitempty"`
	More    bool            `json:"more,omitempty" doc:"With reset: older events exist."`
	Events  []agents.Event  `json:"events,omitempty"`
	State   *agents.Session `json:"state,omitempty" doc:"Present when these events bring the reader up to date."`
}

// DeltaFrame extends an open message.
type DeltaFrame struct {
	Type    string `json:"type" enum:"delta"`
	Session string `json:"session"`
	eventlog.Delta
}

// OutputFrame shows what a running command has printed.
type OutputFrame struct {
	Type    string `json:"type" enum:"output"`
	Session string `json:"session"`
	eventlog.Output
}

// ChangedFrame says that a resource should be fetched again.
type ChangedFrame struct {
	Type  string `json:"type" enum:"changed"`
	Topic string `json:"topic"`
}

// HeartbeatFrame shows that the link is alive.
type HeartbeatFrame struct {
	Type string `json:"type" enum:"heartbeat"`
}

// ErrorFrame reports a frame that was refused, or a session that is gone.
type ErrorFrame struct {
	Type    string         `json:"type" enum:"error"`
	Session string         `json:"session,omitempty"`
	Problem agents.Problem `json:"problem"`
}

func serverFrames() []any {
	return []any{
		HelloFrame{}, SessionsFrame{}, EventsFrame{}, DeltaFrame{}, OutputFrame{},
		ChangedFrame{}, HeartbeatFrame{}, ErrorFrame{},
	}
}

// storedSession is an agents.Session that is passed on as it is stored, without decoding.
type storedSession struct{ json.RawMessage }

func stored(rows []json.RawMessage) []storedSession {
	sessions := make([]storedSession, len(rows))
	for i, row := range rows {
		sessions[i].RawMessage = row
	}
	return sessions
}
