// Package eventlog reads sessions: their states, their events and what those name. It also carries the open messages of
// running sessions to their readers.
package eventlog

import (
	"context"
	"encoding/json"
	"errors"
	"path/filepath"

	"perch/agents"
	"perch/agents/policy"
	"perch/store"
)

// Log is the way to all that sessions have committed.
type Log struct {
	store  *store.Store
	dir    string
	boards boards
}

// New takes the database and the data folder.
func New(db *store.Store, dir string) *Log { return &Log{store: db, dir: dir} }

// FilesDir is a session's folder for files that its agent may read. It is removed with the session.
func (l *Log) FilesDir(id string) string { return filepath.Join(l.dir, "files", id) }

// Get returns a session's committed state.
func (l *Log) Get(ctx context.Context, id string) (agents.Session, error) {
	return l.Read(ctx, id, nil)
}

// Read is Get, and also decodes the private part of the row, unless that is nil.
func (l *Log) Read(ctx context.Context, id string, private any) (s agents.Session, err error) {
	state, hidden, err := l.store.SessionState(ctx, id)
	if errors.Is(err, store.ErrNotFound) {
		return s, agents.NoSession()
	}
	if err == nil && private != nil {
		err = json.Unmarshal(hidden, private)
	}
	if err == nil {
		err = json.Unmarshal(state, &s)
	}
	s.Spec.Allowlist = policy.Review(s.Spec.Allowlist)
	return s, err
}

// Await returns the first committed state of a session that meets a condition.
func (l *Log) Await(ctx context.Context, id string, holds func(agents.Session) bool) (agents.Session, error) {
	for {
		appended := l.store.Appended()
		if state, err := l.Get(ctx, id); err != nil || holds(state) {
			return state, err
		}
		select {
		case <-appended:
		case <-ctx.Done():
			return agents.Session{}, ctx.Err()
		}
	}
}
