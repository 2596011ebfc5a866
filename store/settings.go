package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
)

// Setting decodes a stored value of a session, or of the machine when session is empty. It leaves into alone if there
// is none.
func (s *Store) Setting(ctx context.Context, session, key string, into any) (found bool, err error) {
	return decodeSetting(s.QueryRow(ctx, selectSetting, session, key), into)
}

const selectSetting = `SELECT value FROM settings WHERE session = ? AND key = ?`

func decodeSetting(row *sql.Row, into any) (found bool, err error) {
	var data []byte
	err = row.Scan(&data)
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

// Setting is Store.Setting, and sees the transaction's own writes.
func (t *Tx) Setting(session, key string, into any) (found bool, err error) {
	return decodeSetting(t.QueryRow(selectSetting, session, key), into)
}

// DeleteSetting removes a value, if there is one.
func (t *Tx) DeleteSetting(session, key string) error {
	return t.Exec(`DELETE FROM settings WHERE session = ? AND key = ?`, session, key)
}

// Setting is a stored value with its place.
type Setting[T any] struct {
	Session, Key string
	Value        T
}

// Settings returns the machine's and every session's values whose key matches a pattern, as GLOB reads it.
func Settings[T any](ctx context.Context, s *Store, pattern string) ([]Setting[T], error) {
	return settingsWhere[T](ctx, s, `key GLOB ?`, pattern)
}

// SettingsOf is Settings for one session.
func SettingsOf[T any](ctx context.Context, s *Store, session, pattern string) ([]Setting[T], error) {
	return settingsWhere[T](ctx, s, `session = ? AND key GLOB ?`, session, pattern)
}

func settingsWhere[T any](ctx context.Context, s *Store, where string, args ...any) (all []Setting[T], err error) {
	err = s.Query(ctx, func(rows *sql.Rows) (bool, error) {
		var one Setting[T]
		var data []byte
		if err := rows.Scan(&one.Session, &one.Key, &data); err != nil {
			return false, err
		}
		err := json.Unmarshal(data, &one.Value)
		all = append(all, one)
		return true, err
	}, `SELECT session, key, value FROM settings WHERE `+where, args...)
	return all, err
}

// RecentSettings returns one setting of the sessions that are archived or not, by id: of the prominent ones, and of
// the most recently active. A session that lacks it has nil.
func RecentSettings[T any](ctx context.Context, s *Store, key string, archived bool, limit int) (map[string]*T, error) {
	all := map[string]*T{}
	return all, s.Query(ctx, func(rows *sql.Rows) (bool, error) {
		var id string
		var data []byte
		if err := rows.Scan(&id, &data); err != nil || data == nil {
			all[id] = nil
			return true, err
		}
		all[id] = new(T)
		return true, json.Unmarshal(data, all[id])
	}, `SELECT id, value FROM (SELECT id FROM sessions WHERE prominent UNION
		SELECT id FROM (SELECT id FROM sessions WHERE archived = ? ORDER BY active_at DESC LIMIT ?))
		LEFT JOIN settings ON session = id AND key = ?`, archived, limit, key)
}

// UpdateSetting changes a value in one transaction. It does nothing for a session that has been deleted.
func UpdateSetting[T any](ctx context.Context, s *Store, session, key string, change func(*T)) (value T, err error) {
	err = s.Write(ctx, func(tx *Tx) error {
		if session != "" {
			if seq, err := tx.SessionSeq(session); err != nil || seq == 0 {
				return err
			}
		}
		value = *new(T)
		if _, err := tx.Setting(session, key, &value); err != nil {
			return err
		}
		change(&value)
		return tx.SetSetting(session, key, value)
	})
	return value, err
}
