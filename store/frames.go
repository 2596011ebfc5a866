package store

import (
	"context"
	"database/sql"
)

// Frame is a numbered write to a session's agent.
type Frame struct {
	Number uint64
	Data   []byte
}

// PutFrame keeps a frame until DropFrames covers it.
func (t *Tx) PutFrame(session string, f Frame) error {
	return t.Exec(`INSERT INTO writes VALUES (?, ?, ?)`, session, f.Number, f.Data)
}

// DropFrames forgets a session's frames up to and including a number.
func (t *Tx) DropFrames(session string, through uint64) error {
	return t.Exec(`DELETE FROM writes WHERE session = ? AND number <= ?`, session, through)
}

// Frames returns the frames that a session's holder may not have, in order.
func (s *Store) Frames(ctx context.Context, session string) (frames []Frame, err error) {
	err = s.Query(ctx, func(rows *sql.Rows) (bool, error) {
		var f Frame
		err := rows.Scan(&f.Number, &f.Data)
		frames = append(frames, f)
		return true, err
	}, `SELECT number, data FROM writes WHERE session = ? ORDER BY number`, session)
	return frames, err
}
