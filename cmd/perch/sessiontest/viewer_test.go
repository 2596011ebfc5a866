package sessiontest

import (
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/gorilla/websocket"

	"perch/agents"
	"perch/node/nodetest/perchtest"
)

// frame is any frame from the server.
type frame struct {
	Type, Epoch, Session, Item, Text string
	Reset, More                      bool
	Offset                           int
	Cursor                           int64
	Events                           []agents.Event
	State                            *agents.Session
	Sessions                         []agents.Session
	Deleted                          []string
	Problem                          agents.Problem
}

// UnmarshalJSON takes a bare string for a delta that has only its text.
func (f *frame) UnmarshalJSON(data []byte) error {
	type plain frame
	if data[0] == '"' {
		return json.Unmarshal(data, &f.Text)
	}
	return json.Unmarshal(data, (*plain)(f))
}

// socket is a connection whose hello has been read.
type socket struct {
	*websocket.Conn
	client perchtest.Client
	epoch  string
}

func dial(c perchtest.Client) socket {
	c.T.Helper()
	conn, response := c.Dial("/api/v1/socket")
	if conn == nil {
		c.T.Fatalf("no socket: %+v", response)
	}
	s := socket{Conn: conn, client: c}
	s.epoch = s.read().Epoch
	return s
}

func (s socket) send(message object) {
	if err := s.WriteJSON(message); err != nil {
		s.client.T.Fatal(err)
	}
}

// next passes over the frames that may come at any time.
func (s socket) next() frame {
	s.client.T.Helper()
	return s.until(func(f frame) bool { return f.Type != "changed" && f.Type != "heartbeat" })
}

func (s socket) read() (f frame) {
	s.client.T.Helper()
	_ = s.SetReadDeadline(time.Now().Add(time.Minute))
	if err := s.ReadJSON(&f); err != nil {
		s.client.T.Fatal(err)
	}
	return f
}

func (s socket) until(holds func(frame) bool) frame {
	s.client.T.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); {
		if f := s.read(); holds(f) {
			return f
		}
	}
	s.client.T.Fatal("the awaited frame did not come")
	return frame{}
}

// viewer follows sessions from their first event as an app does, coming back with its cursors whenever it is cut off.
// It fails the test on a hole, a repeat, or streamed text that the finished message contradicts.
type viewer struct {
	client perchtest.Client
	ids    []string
	onAsk  func(session string, ask agents.Ask)

	mu     sync.Mutex
	conn   *websocket.Conn
	events map[string][]agents.Event
	open   map[string]string
}

func view(c perchtest.Client, onAsk func(string, agents.Ask), ids ...string) *viewer {
	v := &viewer{client: c, ids: ids, onAsk: onAsk, events: map[string][]agents.Event{}}
	done := make(chan struct{})
	go func() {
		defer close(done)
		for ; c.T.Context().Err() == nil; time.Sleep(10 * time.Millisecond) {
			v.follow()
		}
	}()
	c.T.Cleanup(func() { v.cut(); <-done })
	return v
}

func (v *viewer) follow() {
	conn, _ := v.client.Dial("/api/v1/socket")
	if conn == nil {
		return
	}
	defer conn.Close()
	v.mu.Lock()
	v.conn, v.open = conn, map[string]string{}
	v.mu.Unlock()
	for v.client.T.Context().Err() == nil {
		var f frame
		if conn.ReadJSON(&f) != nil {
			return
		}
		if err := v.apply(f); err != nil {
			v.client.T.Error(err)
		}
	}
}

func (v *viewer) apply(f frame) error {
	v.mu.Lock()
	defer v.mu.Unlock()
	switch f.Type {
	case "hello":
		for _, id := range v.ids {
			_ = v.conn.WriteJSON(object{"type": "open", "session": id, "epoch": f.Epoch, "after": len(v.events[id])})
		}
	case "delta":
		if f.Offset != len(v.open[f.Session+f.Item]) {
			return fmt.Errorf("a delta at %d follows %d bytes", f.Offset, len(v.open[f.Session+f.Item]))
		}
		v.open[f.Session+f.Item] += f.Text
	case "error":
		return &f.Problem
	}
	for _, e := range f.Events {
		if e.Seq != int64(len(v.events[f.Session])+1) {
			return fmt.Errorf("seq %d follows %d", e.Seq, len(v.events[f.Session]))
		}
		v.events[f.Session] = append(v.events[f.Session], e)
		switch payload, _ := e.Payload(); p := payload.(type) {
		case *agents.Message:
			if streamed := v.open[f.Session+p.Item]; p.Blob == "" && !strings.HasPrefix(p.Text.Text, streamed) {
				return fmt.Errorf("%q was streamed, but the message is %q", streamed, p.Text.Text)
			}
			delete(v.open, f.Session+p.Item)
		case *agents.AskOpened:
			if v.onAsk != nil {
				v.onAsk(f.Session, p.Ask)
			}
		}
	}
	return nil
}

func (v *viewer) cut() {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.conn != nil {
		v.conn.Close()
	}
}

func (v *viewer) transcript(id string) []agents.Event {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.events[id]
}

func (v *viewer) awaitStreamed(text string) {
	v.client.T.Helper()
	perchtest.Await(v.client.T, "the stream to show "+text, func() bool {
		v.mu.Lock()
		defer v.mu.Unlock()
		for _, streamed := range v.open {
			if streamed == text {
				return true
			}
		}
		return false
	})
}
