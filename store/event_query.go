package store

import (
	"context"
	"database/sql"
	"strings"
	"time"
)

// Kinded is a payload, or a nil pointer to one.
type Kinded interface{ Kind() string }

// Kinds is a list for an EventQuery.
func Kinds(payloads ...Kinded) (kinds []string) {
	for _, payload := range payloads {
		kinds = append(kinds, payload.Kind())
	}
	return kinds
}

// EventQuery selects events. A zero field sets no bound.
type EventQuery struct {
	// Session selects one session's events, in the order of their seqs. Otherwise they come in the order of their ids.
	Session string
	Kinds   []string

	AfterSeq, BeforeSeq   int64
	AfterID, ThroughID    int64
	FromTurn, ThroughTurn int64
	Until                 time.Time

	Backwards bool
	// NoData leaves Data out, which spares reading it.
	NoData bool
}

func (q EventQuery) sql() (query string, args []any) {
	query = `SELECT id, session, seq, turn, at, kind, actor, imported, data FROM events WHERE true`
	if q.NoData {
		query = strings.Replace(query, " data ", " NULL ", 1)
	}
	bound := func(condition string, value any, set bool) {
		if set {
			query, args = query+" AND "+condition, append(args, value)
		}
	}
	bound("session = ?", q.Session, q.Session != "")
	bound("seq > ?", q.AfterSeq, q.AfterSeq != 0)
	bound("seq < ?", q.BeforeSeq, q.BeforeSeq != 0)
	bound("id > ?", q.AfterID, q.AfterID != 0)
	bound("id <= ?", q.ThroughID, q.ThroughID != 0)
	bound("turn >= ?", q.FromTurn, q.FromTurn != 0)
	bound("turn <= ?", q.ThroughTurn, q.ThroughTurn != 0)
	bound("at <= ?", q.Until.UnixMilli(), !q.Until.IsZero())
	if len(q.Kinds) > 0 {
		query += " AND kind IN (?" + strings.Repeat(", ?", len(q.Kinds)-1) + ")"
	}
	for _, kind := range q.Kinds {
		args = append(args, kind)
	}
	if q.Session == "" {
		query += " ORDER BY id"
	} else {
		query += " ORDER BY seq"
	}
	if q.Backwards {
		query += " DESC"
	}
	return query, args
}

// EachEvent calls each until it returns false. each must not read from the store.
func (s *Store) EachEvent(ctx context.Context, q EventQuery, each func(Event) bool) error {
	query, args := q.sql()
	return s.Query(ctx, func(rows *sql.Rows) (bool, error) {
		var e Event
		var at int64
		err := rows.Scan(&e.ID, &e.Session, &e.Seq, &e.Turn, &at, &e.Kind, &e.Actor, &e.Imported, (*[]byte)(&e.Data))
		e.At = time.UnixMilli(at).UTC()
		return err == nil && each(e), err
	}, query, args...)
}

// Events returns all that a query selects.
func (s *Store) Events(ctx context.Context, q EventQuery) (events []Event, err error) {
	err = s.EachEvent(ctx, q, func(e Event) bool {
		events = append(events, e)
		return true
	})
	return events, err
}

// FirstEvent returns the first that a query selects. Its ID is 0 if there is none.
func (s *Store) FirstEvent(ctx context.Context, q EventQuery) (first Event, err error) {
	err = s.EachEvent(ctx, q, func(e Event) bool {
		first = e
		return false
	})
	return first, err
}
