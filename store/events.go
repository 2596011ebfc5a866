package store

import (
	"context"
	"encoding/json"
	"slices"
	"time"
)

// Event is a row of the log. It converts to agents.Event.
type Event struct {
	ID       int64
	Session  string
	Seq      int64
	Turn     int64
	At       time.Time
	Kind     string
	Data     json.RawMessage
	Actor    string
	Imported bool
}

// envelopeBytes is about what an event costs on the wire besides its data.
const envelopeBytes = 140

// Append adds events that already have their seq, and sets their ids.
func (t *Tx) Append(events []Event) error {
	for i := range events {
		e := &events[i]
		result, err := t.tx.Exec(`INSERT INTO events (session, seq, turn, at, kind, data, actor, imported)
			VALUES (?, ?, ?, ?, ?, ?, ?, ?)`,
			e.Session, e.Seq, e.Turn, e.At.UnixMilli(), e.Kind, []byte(e.Data), e.Actor, e.Imported)
		if err != nil {
			return err
		}
		if e.ID, err = result.LastInsertId(); err != nil {
			return err
		}
		t.appended = true
	}
	return nil
}

// Announce adds an event of the machine itself.
func (t *Tx) Announce(payload interface{ Kind() string }) error {
	data, err := json.Marshal(payload)
	if err != nil {
		return err
	}
	e := Event{At: time.Now(), Kind: payload.Kind(), Data: data}
	if err := t.QueryRow(`SELECT coalesce(max(seq), 0) + 1 FROM events WHERE session = ''`).Scan(&e.Seq); err != nil {
		return err
	}
	return t.Append([]Event{e})
}

// EventsAfter returns a session's events with after < seq <= until: at least one, and otherwise at most budget bytes.
func (s *Store) EventsAfter(ctx context.Context, session string, after, until int64, budget int) ([]Event, error) {
	return s.events(ctx, budget, EventQuery{Session: session, AfterSeq: after, BeforeSeq: until + 1})
}

// EventsBefore returns the last of a session's events with seq < before, in order, within the same bounds.
func (s *Store) EventsBefore(ctx context.Context, session string, before int64, budget int) ([]Event, error) {
	events, err := s.events(ctx, budget, EventQuery{Session: session, BeforeSeq: max(before, 1), Backwards: true})
	slices.Reverse(events)
	return events, err
}

// LastEventID is the id of the newest event, even if that has been deleted.
func (s *Store) LastEventID(ctx context.Context) (id int64, err error) {
	err = s.QueryRow(ctx, `SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'events'`).Scan(&id)
	return id, err
}

func (s *Store) events(ctx context.Context, budget int, q EventQuery) (events []Event, err error) {
	err = s.EachEvent(ctx, q, func(e Event) bool {
		budget -= len(e.Data) + envelopeBytes
		if budget < 0 && len(events) > 0 {
			return false
		}
		events = append(events, e)
		return true
	})
	return events, err
}
