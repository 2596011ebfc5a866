package api

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/gorilla/websocket"

	"perch/agents"
	"perch/agents/auth"
	"perch/agents/feature"
	"perch/agents/session"
	"perch/store"
)

const (
	heartbeatEvery = 10 * time.Second
	// silenceLimit is how long a client may leave pings unanswered, or a write untaken. It is long, since a link that
	// stalls is not dead.
	silenceLimit  = 90 * time.Second
	maxClientSize = 64 << 10
	maxOpen       = 64
)

// socket is one client's WebSocket. Each thing that it follows has a goroutine that reads from its cursor when the
// socket is free, so nothing queues up for a slow client.
type socket struct {
	conn     *websocket.Conn
	sessions *session.Manager
	presence *Presence
	ctx      context.Context
	hangUp   context.CancelFunc
	workers  sync.WaitGroup
	webKit   bool
	writing  sync.Mutex
	// deltas is held while one is sent, and next is the delta that would go on from the last, with no text.
	deltas sync.Mutex
	next   DeltaFrame
	// following holds a stop function for each open session, and one for the list under "".
	following map[string]func()
}

func socketRoute(m *session.Manager, topics *Topics, presence *Presence, version string) feature.Route {
	upgrader := websocket.Upgrader{
		Subprotocols: []string{"perch"}, WriteBufferPool: &sync.Pool{}, WriteBufferSize: frameSize,
		ReadBufferSize:    1 << 10,
		EnableCompression: true,
		CheckOrigin:       func(*http.Request) bool { return true }, // the router has checked it
		Error: func(w http.ResponseWriter, _ *http.Request, status int, reason error) {
			writeError(w,
				&Error{status, agents.Problem{
					Code: agents.CodeInvalid, Detail: reason.Error(), Remedy: "Open this route as a WebSocket.",
				}})
		},
	}
	return feature.Plain("GET "+prefix+"/socket", auth.Owner,
		http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
			conn, err := upgrader.Upgrade(w, req, nil)
			if err != nil {
				return
			}
			_ = conn.SetCompressionLevel(deflateLevel) // a valid level
			s := &socket{
				conn: conn, sessions: m, presence: presence, following: map[string]func(){},
				webKit: isWebKit(req.UserAgent()),
			}
			s.ctx, s.hangUp = context.WithCancel(req.Context())
			context.AfterFunc(s.ctx, func() { conn.Close() })
			defer s.workers.Wait()
			defer s.hangUp()
			defer presence.report(s, nil)

			changed := newPending()
			defer topics.listen(changed.add)()
			s.send(HelloFrame{"hello", m.Epoch(), version, heartbeatEvery.Milliseconds()})
			s.workers.Go(func() { s.announce(changed) })
			s.read()
		}))
}

func (s *socket) read() {
	alive := func(string) error { return s.conn.SetReadDeadline(time.Now().Add(silenceLimit)) }
	s.conn.SetReadLimit(maxClientSize)
	s.conn.SetPongHandler(alive)
	for alive("") == nil {
		_, reader, err := s.conn.NextReader()
		if err != nil {
			return
		}
		var frame ClientFrame
		// The read limit counts compressed bytes.
		if err := json.NewDecoder(io.LimitReader(reader, maxClientSize)).Decode(&frame); err != nil {
			s.refuse("",
				&agents.Problem{
					Code: agents.CodeInvalid, Detail: "The frame is not valid: " + err.Error() + ".",
					Remedy: "Send one JSON object, as ClientFrame describes.",
				})
			continue
		}
		s.obey(frame)
	}
}

// obey skips types that it does not know, since the client may be newer.
func (s *socket) obey(frame ClientFrame) {
	switch frame.Type {
	case "ping":
		s.send(HeartbeatFrame{"heartbeat"})
	case "visible":
		s.presence.report(s, frame.Sessions)
	case "list":
		s.follow("", func(ctx context.Context) error { return s.followList(ctx, frame.Cursor) })
	case "open":
		if frame.Session == "" || len(s.following) > maxOpen && s.following[frame.Session] == nil {
			s.refuse(frame.Session,
				&agents.Problem{
					Code: agents.CodeInvalid, Detail: "An open needs a session, and a socket holds at most 64.",
					Remedy: "Close a session first.",
				})
			return
		}
		s.follow(frame.Session, func(ctx context.Context) error {
			return s.followSession(ctx, frame)
		})
	case "close":
		if frame.Session != "" {
			s.unfollow(frame.Session)
		}
	}
}

func (s *socket) follow(key string, run func(context.Context) error) {
	s.unfollow(key)
	ctx, cancel := context.WithCancel(s.ctx)
	done := make(chan struct{})
	s.following[key] = func() { cancel(); <-done }
	s.workers.Go(func() {
		defer close(done)
		err := run(ctx)
		if p, ok := errors.AsType[*agents.Problem](err); ok {
			s.refuse(key, p)
		} else if store.IsDamaged(err) {
			s.refuse(key, agents.Damaged())
		} else if err != nil {
			// The client comes back with its cursors, and so misses nothing.
			slog.Warn("a socket could not read the log", "err", err)
			s.hangUp()
		}
	})
}

func (s *socket) unfollow(key string) {
	if stop := s.following[key]; stop != nil {
		stop()
		delete(s.following, key)
	}
}

func (s *socket) refuse(id string, p *agents.Problem) { s.send(ErrorFrame{"error", id, *p}) }

// send waits until the frame is written. If it cannot be, the socket ends.
func (s *socket) send(frame any) {
	data, err := json.Marshal(frame)
	compress := s.compresses(data)
	s.writing.Lock()
	defer s.writing.Unlock()
	if err == nil {
		_ = s.conn.SetWriteDeadline(time.Now().Add(silenceLimit)) // never fails
		s.conn.EnableWriteCompression(compress)
		err = s.conn.WriteMessage(websocket.TextMessage, data)
	}
	if err != nil {
		s.hangUp()
	}
}
