package share

import (
	"context"
	"net/http"
	"reflect"
	"slices"
	"time"

	"github.com/gorilla/websocket"

	"perch/agents"
	"perch/agents/eventlog"
)

const (
	socketProtocol = "perch-guest"
	beatEvery      = 20 * time.Second
	writeWithin    = 20 * time.Second
	// lastWordsWithin is how long a socket may outlast its link, to be told so. It is sent nothing else meanwhile.
	lastWordsWithin = 500 * time.Millisecond
)

// socket streams the guest's view. It takes no commands, and ends at the first message from the guest.
func (d *door) socket(w http.ResponseWriter, r *http.Request, v visitor) error {
	defer d.s.Changed()
	defer v.link.watching.Add(-1)
	if v.link.watching.Add(1) > maxWatchers {
		return agents.Problemf(codeTooMany, "Too many people are watching this link.").WithRemedy("Try again later.")
	}
	// The door has checked the Origin.
	upgrader := websocket.Upgrader{Subprotocols: []string{socketProtocol}, CheckOrigin: func(*http.Request) bool {
		return true
	}}
	conn, err := upgrader.Upgrade(w, r, nil)
	if err != nil {
		return nil //nolint:nilerr // Upgrade has answered.
	}
	defer conn.Close()
	d.s.Changed()
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	defer context.AfterFunc(v.link.life, cancel)()
	context.AfterFunc(ctx, func() { time.AfterFunc(lastWordsWithin, func() { conn.Close() }) })
	go func() {
		defer cancel()
		conn.SetReadLimit(1)
		_, _, _ = conn.ReadMessage()
	}()
	(&watcher{s: d.s, visitor: v, conn: conn, open: map[string]*openMessage{}}).run(ctx)
	if !v.link.live() {
		_ = conn.WriteJSON(GuestFrame{Ended: true})
	}
	return nil
}

// watcher is one guest's place in a session.
type watcher struct {
	s *Service
	visitor
	conn *websocket.Conn

	session *agents.Session
	view    view
	told    GuestState
	open    map[string]*openMessage
}

type openMessage struct {
	sent int
	held string
}

func (w *watcher) run(ctx context.Context) {
	news := make(chan struct{}, 1)
	feed := w.s.Sessions.Follow(w.link.Session, eventlog.Cursor{}, func() {
		select {
		case news <- struct{}{}:
		default:
		}
	})
	defer feed.Close()
	beat := time.NewTicker(beatEvery)
	defer beat.Stop()
	for due := false; ; {
		stale := w.link.current.Load().stale
		update, err := feed.Next(ctx)
		if err != nil && asProblem(err).Code == agents.CodeNotFound {
			w.link.end()
		}
		if err != nil || ctx.Err() != nil || !w.link.live() {
			return
		}
		if frame := w.frame(update); due || !reflect.ValueOf(frame).IsZero() {
			if w.conn.SetWriteDeadline(time.Now().Add(writeWithin)) != nil || w.conn.WriteJSON(frame) != nil {
				return
			}
		}
		due = false
		if update.Behind {
			continue
		}
		select {
		case <-ctx.Done():
			return
		case <-news:
		case <-stale:
		case <-beat.C:
			due = true
		}
	}
}

// frame relies on a feed's first update having a state.
func (w *watcher) frame(update eventlog.Update) (frame GuestFrame) {
	if state := update.State; state != nil {
		if w.session == nil || !slices.Equal(state.Spec.ExtraDirs, w.session.Spec.ExtraDirs) {
			w.view = w.s.viewOf(w.link, state.Spec)
		}
		w.session = state
		if !state.Running() {
			clear(w.open)
		}
	}
	frame.Reset = update.Reset
	if frame.Reset {
		frame.Events = w.view.page(update.Events)
	} else {
		frame.Events = w.view.events(update.Events)
	}
	for _, delta := range update.Deltas {
		if delta.Thinking || slices.Contains(w.link.BegunMessages, delta.Item) {
			continue
		}
		if w.open[delta.Item] == nil || delta.Offset == 0 {
			w.open[delta.Item] = &openMessage{}
		}
		message := w.open[delta.Item]
		var text string
		text, message.held = w.view.paths.apply(message.held+delta.Text, false)
		if text != "" {
			frame.Deltas = append(frame.Deltas, GuestDelta{delta.Item, message.sent, text})
			message.sent += len(text)
		}
	}
	if state := w.view.state(w.session, w.key); !reflect.DeepEqual(state, w.told) {
		w.told, frame.State = state, &state
	}
	return frame
}
