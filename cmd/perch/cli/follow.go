package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/gorilla/websocket"

	"perch/agents"
	"perch/agents/eventlog"
	"perch/node/api"
)

// Follower is told what happens in a session, each event once. An error from it ends the following.
type Follower struct {
	Event func(agents.Payload) error
	Delta func(eventlog.Delta)
	// state is called whenever the events so far bring the follower up to date.
	State func(agents.Session) error
	// raw, if set, also gets every event as it came.
	Raw func(agents.Event)
}

// mostFruitless bounds the connections in a row that end before they bring the follower up to date.
const mostFruitless = 50

// ErrDone is how a follower says that it has seen enough.
var ErrDone = errors.New("done")

// Follow reads a session from after a seq, or with 0 from its last turns, across restarts of the server.
func (s Session) Follow(ctx context.Context, after int64, f Follower) error {
	cursor := eventlog.Cursor{After: after}
	fruitless, state := 0, f.State
	f.State = func(now agents.Session) error {
		fruitless = 0
		return state(now)
	}
	for ; fruitless < mostFruitless; fruitless++ {
		var socket *websocket.Conn
		if err := s.Server.persist(func(c Client) (err error) {
			socket, err = c.dial(ctx)
			return err
		}); err != nil {
			return fmt.Errorf("%w; the session is kept, and `perch tail %s` shows it once perch is back", err, s.ID)
		}
		err := s.read(socket, &cursor, f)
		socket.Close()
		if errors.Is(err, ErrDone) {
			return nil
		} else if !errors.Is(err, errNoAnswer) {
			return err
		}
		time.Sleep(100 * time.Millisecond)
	}
	return errors.New("perch answers, but cannot read this session; `perch logs` and `perch doctor` say why")
}

func (c Client) dial(ctx context.Context) (*websocket.Conn, error) {
	dialer := websocket.Dialer{HandshakeTimeout: reconnectWithin}
	address := "ws" + strings.TrimPrefix(c.url, "http") + c.on + "/api/v1/socket"
	socket, _, err := dialer.DialContext(ctx, address, c.header()) //nolint:bodyclose // The socket owns it.
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errNoAnswer, err)
	}
	return socket, nil
}

// serverFrame holds any frame of the socket.
type serverFrame struct {
	api.EventsFrame
	eventlog.Delta
	Epoch   string
	Problem *agents.Problem
}

func (s Session) read(socket *websocket.Conn, cursor *eventlog.Cursor, f Follower) error {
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
			f.Delta(frame.Delta)
		case "error":
			return frame.Problem
		}
	}
}

func (f Follower) take(frame api.EventsFrame, cursor *eventlog.Cursor) error {
	for _, e := range frame.Events {
		cursor.After = e.Seq
		if f.Raw != nil {
			f.Raw(e)
		}
		payload, err := e.Payload()
		if err == nil {
			err = f.Event(payload)
		}
		if err != nil {
			return err
		}
	}
	if frame.State == nil {
		return nil
	}
	return f.State(*frame.State)
}
