// Package backups keeps the daily backup, and completes and reports a restore.
package backups

import (
	"context"
	"log/slog"

	"perch/agents/feature"
	"perch/agents/health"
	"perch/agents/session"
	"perch/node/doctor"
	"perch/store"
	"perch/store/daily"
)

// Service is the backups of one database.
type Service struct {
	Store    *store.Store
	Sessions *session.Manager
	Daily    *daily.Keeper
	// Restart stops the agents and starts the server again. It does not wait.
	Restart func()
	// Changed is called when DataStatus has changed.
	Changed func()
}

// New touches nothing.
func New(db *store.Store, sessions *session.Manager, restart, changed func()) *Service {
	return &Service{db, sessions, daily.New(db, changed), restart, changed}
}

// Feature plugs it into the server.
func (s *Service) Feature() feature.Feature {
	return feature.Feature{
		Routes: s.routes(),
		Work:   []func(context.Context){s.Daily.Run, s.restoreFiles},
		Checks: health.One("Backups", func(context.Context) health.Finding { return doctor.Backups(s.Daily) }),
	}
}

func (s *Service) restoreFiles(ctx context.Context) {
	if err := s.Sessions.RestoreFiles(ctx); err != nil && ctx.Err() == nil {
		slog.Warn("uploads could not be put back after a restore; the next start tries again", "err", err)
	}
}
