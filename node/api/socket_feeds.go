package api

import (
	"context"
	"slices"
	"sync"
	"time"

	"perch/agents/eventlog"

	"github.com/gorilla/websocket"
)

// listPace is the least time between two reads of the list, so that a burst of commits costs one.
const listPace = 10 * time.Millisecond

func (s *socket) followList(ctx context.Context, cursor eventlog.Cursor) error {
	for first := true; ctx.Err() == nil; first = false {
		u, err := s.sessions.ListChanges(ctx, cursor)
		if err != nil {
			return err
		}
		cursor = u.Cursor
		if first || u.Reset || len(u.Sessions)+len(u.Deleted) > 0 {
			s.send(SessionsFrame{"sessions", u.Reset, stored(u.Sessions), u.Deleted, cursor.After})
		}
		time.Sleep(listPace)
		select {
		case <-u.Stale:
		case <-ctx.Done():
		}
	}
	return nil
}

func (s *socket) followSession(ctx context.Context, opening ClientFrame) error {
	id, news := opening.Session, newBell()
	feed := s.sessions.Follow(id, opening.Cursor, news.ring)
	defer feed.Close()
	feed.WantOutputs()
	for ctx.Err() == nil {
		u, err := feed.Next(ctx)
		if err != nil {
			return err
		}
		if u.State != nil || len(u.Events) > 0 {
			s.send(EventsFrame{"events", id, u.Reset, u.More, u.Events, u.State})
		}
		for _, delta := range u.Deltas {
			s.sendDelta(DeltaFrame{"delta", id, delta}, opening.Compact)
		}
		for _, output := range u.Outputs {
			s.send(OutputFrame{"output", id, output})
		}
		if !u.Behind {
			select {
			case <-news:
			case <-ctx.Done():
			}
		}
	}
	return nil
}

// sendDelta with compact leaves out all that the client can tell from the last delta.
func (s *socket) sendDelta(frame DeltaFrame, compact bool) {
	s.deltas.Lock()
	defer s.deltas.Unlock()
	place := frame
	if place.Text = ""; compact && place == s.next && frame.Offset > 0 {
		s.send(frame.Text)
	} else {
		s.send(frame)
	}
	place.Offset += len(frame.Text)
	s.next = place
}

// announce sends heartbeats and changed topics.
func (s *socket) announce(changed *pending) {
	beat := time.NewTicker(heartbeatEvery)
	defer beat.Stop()
	for {
		select {
		case <-s.ctx.Done():
			return
		case <-changed.bell:
			for _, topic := range changed.take() {
				s.send(ChangedFrame{"changed", topic})
			}
		case <-beat.C:
			s.send(HeartbeatFrame{"heartbeat"})
			// A page cannot see pings, but its browser answers them even while it is frozen.
			_ = s.conn.WriteControl(websocket.PingMessage, nil, time.Now().Add(silenceLimit))
		}
	}
}

// bell remembers that it was rung, but not how often.
type bell chan struct{}

func newBell() bell { return make(bell, 1) }

func (b bell) ring() {
	select {
	case b <- struct{}{}:
	default:
	}
}

// pending is the topics that a socket has yet to announce.
type pending struct {
	bell   bell
	mu     sync.Mutex
	topics []string
}

func newPending() *pending { return &pending{bell: newBell()} }

func (p *pending) add(topic string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !slices.Contains(p.topics, topic) {
		p.topics = append(p.topics, topic)
	}
	p.bell.ring()
}

func (p *pending) take() (topics []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	topics, p.topics = p.topics, nil
	return topics
}
