package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"time"
)

// Session is a session's row. The store reads neither State nor Private.
type Session struct {
	ID        string
	Rev       int64 // the event that last changed what a list shows; 0 keeps the stored one
	Seq       int64
	Active    time.Time
	Dir       string
	Archived  bool
	Prominent bool // always in the live list
	Live      bool // loaded at start
	State     []byte
	Private   []byte
}

// Position is a session's place in the order of activity.
type Position struct {
	Active int64
	ID     string
}

// PutSession creates or replaces a row.
func (t *Tx) PutSession(r Session) error {
	return t.Exec(`INSERT INTO sessions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET
		rev = max(rev, excluded.rev), seq = excluded.seq, active_at = excluded.active_at, dir = excluded.dir,
		archived = excluded.archived, prominent = excluded.prominent, live = excluded.live,
		state = excluded.state, private = excluded.private`,
		r.ID, r.Rev, r.Seq, r.Active.UnixMilli(), r.Dir, r.Archived, r.Prominent, r.Live, r.State, r.Private)
}

// SessionState returns a row's two documents, or ErrNotFound.
func (s *Store) SessionState(ctx context.Context, id string) (state, private []byte, err error) {
	err = s.QueryRow(ctx, `SELECT state, private FROM sessions WHERE id = ?`, id).Scan(&state, &private)
	return state, private, err
}

// LiveSessions returns the ids of the sessions to load at start.
func (s *Store) LiveSessions(ctx context.Context) ([]string, error) {
	return Column[string](ctx, s, `SELECT id FROM sessions WHERE live`)
}

// Sessions returns up to limit states that come after a position, the most recently active first, and the position of
// the last.
func (s *Store) Sessions(
	ctx context.Context, archived bool, after Position, limit int,
) ([]json.RawMessage, Position, error) {
	var states []json.RawMessage
	var last Position
	err := s.Query(ctx, func(rows *sql.Rows) (bool, error) {
		var state []byte
		err := rows.Scan(&last.Active, &last.ID, &state)
		states = append(states, state)
		return true, err
	}, `SELECT active_at, id, state FROM sessions WHERE archived = ? AND (active_at, id) < (?, ?)
		ORDER BY active_at DESC, id DESC LIMIT ?`, archived, after.Active, after.ID, limit)
	return states, last, err
}

// HomeSessions returns the prominent sessions and the most recent ones that are not archived.
func (s *Store) HomeSessions(ctx context.Context, recent int) ([]json.RawMessage, error) {
	return Column[json.RawMessage](ctx, s, `SELECT state FROM sessions WHERE id IN (
		SELECT id FROM sessions WHERE prominent UNION
		SELECT id FROM (SELECT id FROM sessions WHERE archived = 0 ORDER BY active_at DESC LIMIT ?))`, recent)
}

// ProminentSessions returns the sessions that are prominent or live.
func (s *Store) ProminentSessions(ctx context.Context) ([]json.RawMessage, error) {
	return Column[json.RawMessage](ctx, s, `SELECT state FROM sessions WHERE id IN (
		SELECT id FROM sessions WHERE prominent UNION SELECT id FROM sessions WHERE live)`)
}

// ChangedSessions returns up to limit sessions whose rev is later than an event.
func (s *Store) ChangedSessions(ctx context.Context, after int64, limit int) ([]json.RawMessage, error) {
	return Column[json.RawMessage](ctx, s, `SELECT state FROM sessions WHERE rev > ? ORDER BY rev LIMIT ?`, after,
		limit)
}

// Announced returns the data of the machine's events of one kind that are later than an event, the newest first.
func (s *Store) Announced(ctx context.Context, kind string, after int64) ([]json.RawMessage, error) {
	var found []json.RawMessage
	err := s.Query(ctx, func(rows *sql.Rows) (bool, error) {
		var e Event
		err := rows.Scan(&e.ID, &e.Kind, (*[]byte)(&e.Data))
		if e.ID > after && e.Kind == kind {
			found = append(found, e.Data)
		}
		return e.ID > after, err
	}, `SELECT id, kind, data FROM events WHERE session = '' ORDER BY seq DESC`)
	return found, err
}

// RecentDirs returns the working folders of recent sessions, the latest first. Archived ones count, since finished work
// ends there. A folder within own belongs to its session alone, so its repository stands for it, if it has one.
func (s *Store) RecentDirs(ctx context.Context, own string, limit int) ([]string, error) {
	latest := `SELECT * FROM (SELECT iif(instr(dir, ?1) = 1, ` + field("state", "repository") + `, dir) AS place,
		active_at FROM sessions WHERE archived = %d ORDER BY active_at DESC LIMIT 500)`
	return Column[string](ctx, s, fmt.Sprintf(`SELECT place FROM (`+latest+` UNION ALL `+latest+`)
		WHERE instr(place, ?1) != 1 GROUP BY place ORDER BY max(active_at) DESC LIMIT ?2`, 0, 1), own+"/", limit)
}

// SessionDirs returns the working folder of every session, by its id.
func (s *Store) SessionDirs(ctx context.Context) (map[string]string, error) {
	dirs := map[string]string{}
	return dirs, s.Query(ctx, func(rows *sql.Rows) (bool, error) {
		var id, dir string
		err := rows.Scan(&id, &dir)
		dirs[id] = dir
		return true, err
	}, `SELECT id, dir FROM sessions`)
}

// SessionsBeginning returns up to limit states whose id begins with a text that is not empty.
func (s *Store) SessionsBeginning(ctx context.Context, id string, limit int) ([]json.RawMessage, error) {
	return Column[json.RawMessage](ctx, s,
		`SELECT state FROM sessions WHERE id >= ?1 AND id < ?1 || '~' AND ?1 != '' LIMIT ?2`, id, limit)
}

// SessionsActiveSince returns the sessions that are live, or were active at or after a time.
func (s *Store) SessionsActiveSince(ctx context.Context, since time.Time) ([]json.RawMessage, error) {
	return Column[json.RawMessage](ctx, s, `SELECT state FROM sessions WHERE live OR active_at >= ?`, since.UnixMilli())
}

// SessionsPausedBy returns the ids of the sessions that have a pause of this owner.
func (s *Store) SessionsPausedBy(ctx context.Context, owner string) ([]string, error) {
	return Column[string](ctx, s, `SELECT sessions.id FROM sessions, json_each(CAST(state AS TEXT), '$.pauses') AS pause
		WHERE instr(state, CAST('"pauses"' AS BLOB)) AND pause.value ->> 'owner' = ?`, owner)
}

// SessionSeq is a session's last seq, or 0 if it has no row.
func (t *Tx) SessionSeq(id string) (seq int64, err error) {
	err = t.QueryRow(`SELECT coalesce((SELECT seq FROM sessions WHERE id = ?), 0)`, id).Scan(&seq)
	return seq, err
}

// Size counts the sessions, and the bytes of the database's file.
func (s *Store) Size(ctx context.Context) (sessions, bytes int64, err error) {
	err = s.QueryRow(ctx, `SELECT (SELECT count(*) FROM sessions), page_count * page_size
		FROM pragma_page_count, pragma_page_size`).Scan(&sessions, &bytes)
	return sessions, bytes, err
}

// SessionBytes is the size of a session's events and blobs.
func (s *Store) SessionBytes(ctx context.Context, id string) (n int64, err error) {
	err = s.QueryRow(ctx, `SELECT (SELECT coalesce(sum(length(data) + ?2), 0) FROM events WHERE session = ?1) +
		(SELECT coalesce(sum(length(data)), 0) FROM blobs WHERE session = ?1)`, id, envelopeBytes).Scan(&n)
	return n, err
}

// SessionsOf lists the sessions that go on with an agent's conversation on this machine.
func (s *Store) SessionsOf(ctx context.Context, conversation string) ([]string, error) {
	return Column[string](ctx, s, `SELECT id FROM sessions WHERE instr(state, CAST(?1 AS BLOB))
		AND `+field("state", "conversation")+` = ?1 AND `+field("state", "moved_to")+` IS NULL
		AND `+field("state", "fork_at")+` IS NULL`, conversation)
}
