package store

import (
	"context"
	"errors"
	"log/slog"

	"github.com/mattn/go-sqlite3"
)

// IsDamaged reports whether SQLite failed because of what is in its file, so that trying again cannot help.
func IsDamaged(err error) bool {
	e, ok := errors.AsType[sqlite3.Error](err)
	return ok && (e.Code == sqlite3.ErrCorrupt || e.Code == sqlite3.ErrNotADB)
}

// Damaged reports whether Examine, a query or a write has met damage since the database was opened.
func (s *Store) Damaged() bool { return s.damaged.Load() }

// Examine reads every page once, so that damage is known before somebody needs what it hit.
func (s *Store) Examine(ctx context.Context) {
	var verdict string
	err := s.reader.QueryRowContext(ctx, `PRAGMA quick_check(1)`).Scan(&verdict)
	if err == nil && verdict != "ok" {
		err = sqlite3.Error{Code: sqlite3.ErrCorrupt}
	}
	_ = s.noteDamage(err)
}

func (s *Store) noteDamage(err error) error {
	if IsDamaged(err) && !s.damaged.Swap(true) {
		slog.Error("the database is damaged; `perch restore` brings back a backup", "err", err)
	}
	return err
}
