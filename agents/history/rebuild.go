package history

import (
	"context"
	"database/sql"
	"log/slog"

	"perch/agents"
	"perch/store"
)

// openIndex opens the index for all to use. It reports false if ctx ends first.
func (s *Service) openIndex(ctx context.Context) bool {
	for err := s.open(ctx); err != nil; err = s.open(ctx) {
		slog.Warn("the history index could not be opened", "err", err)
		if !pause(ctx, retry) {
			return false
		}
	}
	s.shared.Store(s.db)
	s.damaged.Store(false)
	return true
}

// rebuild replaces a damaged index with an empty one, which the next rounds fill.
func (s *Service) rebuild(ctx context.Context) bool {
	slog.Warn("the history index is damaged, and is built again")
	_ = s.db.Close()
	s.asked.Add(1)
	return s.openIndex(ctx)
}

// explain has the index built again if an error comes from damage to it, and then says so.
func (s *Service) explain(err error) error {
	if err == nil || !s.damaged.Load() && (!store.IsDamaged(err) || s.Store.Damaged() && sound(s.shared.Load())) {
		return err
	}
	s.damaged.Store(true)
	s.wake()
	return agents.Problemf(agents.CodeUnavailable, "The history index was damaged, and is being built again.").
		WithRemedy("Nothing is lost. Try again in a moment.")
}

// sound tells the index's own damage from that of perch's database, which it reads.
func sound(db *sql.DB) bool {
	var verdict string
	return db.QueryRow(`PRAGMA quick_check(1)`).Scan(&verdict) == nil && verdict == "ok"
}
