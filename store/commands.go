package store

import (
	"context"
	"time"
)

// commandLife is how long a repeated command is recognised.
const commandLife = 30 * 24 * time.Hour

// Command records that a keyed command was carried out.
type Command struct {
	Key, Session string
	Request      string // a Hash of what was asked
	Reply        []byte
	At           time.Time // when it was stored; PutCommand sets it
}

// PutCommand records a command and forgets old ones.
func (t *Tx) PutCommand(c Command) error {
	now := time.Now()
	if err := t.Exec(`DELETE FROM commands WHERE at < ?`, now.Add(-commandLife).UnixMilli()); err != nil {
		return err
	}
	return t.Exec(`INSERT INTO commands VALUES (?, ?, ?, ?, ?)`, c.Key, c.Session, c.Request, now.UnixMilli(), c.Reply)
}

// Command returns the command with a key, or ErrNotFound.
func (s *Store) Command(ctx context.Context, key string) (Command, error) {
	c := Command{Key: key}
	var at int64
	row := s.QueryRow(ctx, `SELECT session, request, reply, at FROM commands WHERE key = ?`, key)
	err := row.Scan(&c.Session, &c.Request, &c.Reply, &at)
	c.At = time.UnixMilli(at)
	return c, err
}

// ForgetCommand removes the command with a key, if there is one.
func (t *Tx) ForgetCommand(key string) error {
	return t.Exec(`DELETE FROM commands WHERE key = ?`, key)
}
