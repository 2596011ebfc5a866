package store

import (
	"context"
	"encoding/json"
	"errors"
)

// Setting decodes a stored value of a session, or of the machine when session is empty. It leaves into alone if there
// is none.
func (s *Store) Setting(ctx context.Context, session, key string, into any) (found bool, err error) {
	var data []byte
	err = s.QueryRow(ctx, `SELECT value FROM settings WHERE session = ? AND key = ?`, session, key).Scan(&data)
	if errors.Is(err, ErrNotFound) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	return true, json.Unmarshal(data, into)
}

// SetSetting stores a value as JSON. A session's values are deleted with it.
func (t *Tx) SetSetting(session, key string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return t.Exec(`INSERT OR REPLACE INTO settings VALUES (?, ?, ?)`, session, key, data)
}

// SetSetting is a Write of one setting.
func (s *Store) SetSetting(ctx context.Context, session, key string, value any) error {
	return s.Write(ctx, func(tx *Tx) error { return tx.SetSetting(session, key, value) })
}
