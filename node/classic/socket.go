package classic

import (
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/gorilla/websocket"

	"perch/agents"
	"perch/node/access"
)

const (
	pingEvery = 20 * time.Second
	// silenceLimit is how long a client may leave pings unanswered, or a write untaken.
	silenceLimit = 90 * time.Second
	// closeGrace is how long a client has to answer a close.
	closeGrace = time.Second
)

// socket is one client of one session. It pulls from the log at its own pace, so a slow one delays nobody.
type socket struct {
	*server
	conn    *websocket.Conn
	id      string
	caller  agents.Caller
	writing sync.Mutex
}

func (s *server) serveSocket(w http.ResponseWriter, r *http.Request) {
	state, err := s.sessions.Get(r.Context(), r.PathValue("id"))
	if err != nil {
		refused := refusalOf(err)
		if refused.status == http.StatusNotFound {
			refused.status = http.StatusForbidden
		}
		refused.write(w)
		return
	}
	upgrader := websocket.Upgrader{
		Subprotocols: []string{access.Subprotocol},
		CheckOrigin:  func(*http.Request) bool { return true }, // the router has checked it
	}
	conn, err := upgrader.Upgrade(w, r, nil)
	if err != nil {
		return
	}
	var workers sync.WaitGroup
	defer workers.Wait()
	defer conn.Close()
	ctx, hangUp := context.WithCancel(r.Context())
	defer hangUp()
	context.AfterFunc(ctx, func() { time.AfterFunc(closeGrace, func() { conn.Close() }) })

	c := &socket{server: s, conn: conn, id: state.ID, caller: callerOf(r)}
	st, rows, err := s.replay(ctx, state)
	if err == nil {
		err = c.write(ctx, rows...)
	}
	// Reading begins after the replay, so that not even a refusal gets into it.
	workers.Go(func() { defer hangUp(); c.read(ctx) })
	workers.Go(func() { c.ping(ctx) })
	if err == nil {
		err = s.follow(ctx, state, func(events []agents.Event) (bool, error) { return true, c.relay(ctx, st, events) })
	}
	code := websocket.CloseGoingAway
	if agents.HasCode(err, agents.CodeNotFound) {
		code = websocket.CloseNormalClosure
	}
	_ = conn.WriteControl(websocket.CloseMessage, websocket.FormatCloseMessage(code, ""), time.Now().Add(closeGrace))
	hangUp()
	workers.Wait()
}

func (c *socket) relay(ctx context.Context, st *stream, events []agents.Event) error {
	for _, e := range events {
		frames, err := st.live(e)
		if err != nil {
			return err
		}
		if err := c.write(ctx, frames...); err != nil {
			return err
		}
	}
	return nil
}

func (c *socket) write(ctx context.Context, frames ...frame) error {
	c.writing.Lock()
	defer c.writing.Unlock()
	for _, f := range frames {
		whole, err := c.complete(ctx, c.id, f)
		if err != nil {
			return err
		}
		_ = c.conn.SetWriteDeadline(time.Now().Add(silenceLimit)) // never fails
		if err := c.conn.WriteJSON(whole); err != nil {
			return err
		}
	}
	return nil
}

func (c *socket) read(ctx context.Context) {
	alive := func(string) error { return c.conn.SetReadDeadline(time.Now().Add(silenceLimit)) }
	c.conn.SetReadLimit(maxMessage)
	c.conn.SetPongHandler(alive)
	for alive("") == nil {
		_, data, err := c.conn.ReadMessage()
		if err != nil || ctx.Err() != nil {
			return
		}
		if err := c.obey(ctx, data); err != nil && c.write(ctx, errorFrame(refusalOf(err).Error())) != nil {
			return
		}
	}
}

func (c *socket) ping(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pingEvery):
			_ = c.conn.WriteControl(websocket.PingMessage, nil, time.Now().Add(silenceLimit))
		}
	}
}
