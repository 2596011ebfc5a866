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
	err := s.QueryRow(ctx, `SELECT session, request, reply FROM commands WHERE key = ?`, key).Scan(&c.Session, &c.Request, &c.Reply)
	return c, err
}
