package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/gorilla/websocket"

	"perch/agents"
	"perch/agents/session"
	"perch/node/api"
)

// follower is told what happens in a session, each event once. An error from it ends the following.
type follower struct {
	event func(agents.Payload) error
	delta func(session.Delta)
	// state is called whenever the events so far bring the follower up to date.
	state func(agents.Session) error
	// raw, if set, also gets every event as it came.
	raw func(agents.Event)
}

// errDone is how a follower says that it has seen enough.
var errDone = errors.New("done")

// follow reads a session from after a seq, or with 0 from its last turns, across restarts of the server.
func (s remoteSession) follow(ctx context.Context, after int64, f follower) error {
	cursor := session.Cursor{After: after}
	for {
		var socket *websocket.Conn
		if err := s.server.persist(func(c client) (err error) {
			socket, err = c.dial(ctx)
			return err
		}); err != nil {
			return fmt.Errorf("%w; the session is kept, and `perch tail %s` shows it once perch is back", err, s.ID)
		}
		err := s.read(socket, &cursor, f)
		socket.Close()
		if errors.Is(err, errDone) {
			return nil
		} else if !errors.Is(err, errNoAnswer) {
			return err
		}
		time.Sleep(100 * time.Millisecond)
	}
}

func (c client) dial(ctx context.Context) (*websocket.Conn, error) {
	dialer := websocket.Dialer{HandshakeTimeout: reconnectWithin}
	socket, _, err := dialer.DialContext(ctx, "ws"+strings.TrimPrefix(c.url, "http")+"/api/v1/socket",
		c.header()) //nolint:bodyclose // The socket owns it.
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errNoAnswer, err)
	}
	return socket, nil
}

// serverFrame holds any frame of the socket.
type serverFrame struct {
	api.EventsFrame
	session.Delta
	Epoch   string
	Problem *agents.Problem
}

func (s remoteSession) read(socket *websocket.Conn, cursor *session.Cursor, f follower) error {
	for {
		var frame serverFrame
		if err := socket.ReadJSON(&frame); err != nil {
			return fmt.Errorf("%w: %w", errNoAnswer, err)
		}
		switch frame.Type {
		case "hello":
			if cursor.Epoch != "" && cursor.Epoch != frame.Epoch {
				return errors.New("the database was restored meanwhile; `perch ls` shows what it holds now")
			}
			open := api.ClientFrame{Type: "open", Session: s.ID}
			cursor.Epoch = frame.Epoch
			if cursor.After > 0 {
				open.Cursor = *cursor
			}
			_ = socket.WriteJSON(open) // The next read reports a broken link.
		case "events":
			if err := f.take(frame.EventsFrame, cursor); err != nil {
				return err
			}
		case "delta":
			f.delta(frame.Delta)
		case "error":
			return frame.Problem
		}
	}
}

func (f follower) take(frame api.EventsFrame, cursor *session.Cursor) error {
	for _, e := range frame.Events {
		cursor.After = e.Seq
		if f.raw != nil {
			f.raw(e)
		}
		payload, err := e.Payload()
		if err == nil {
			err = f.event(payload)
		}
		if err != nil {
			return err
		}
	}
	if frame.State == nil {
		return nil
	}
	return f.state(*frame.State)
}
