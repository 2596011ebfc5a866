package session

import (
	"context"
	"log/slog"
	"path/filepath"

	"perch/agents/holder"
)

// lastRunKey is a session's setting that outlasts its run, and so shows whose a spool is that a crash has left.
const lastRunKey = "last_run"

// keptRunsDir holds a session's spools whose output its log may lack. Those of no known session are under "unknown".
func (m *Manager) keptRunsDir(id string) string {
	return filepath.Join(m.config.Dir, "backups", "runs", id)
}

// endStrayRun ends a run that no session is using. Its spool is deleted only if a session has finished with it.
func (m *Manager) endStrayRun(ctx context.Context, run string) error {
	var finished bool
	err := m.store.QueryRow(ctx, `SELECT EXISTS (SELECT 1 FROM deletions WHERE run = ?1)
		OR EXISTS (SELECT 1 FROM settings WHERE key = ?2 AND CAST(value AS TEXT) ->> '$' = ?1)`,
		run, lastRunKey).Scan(&finished)
	switch {
	case err != nil:
	case finished:
		m.removeRun(run)
	default:
		m.workers.Go(func() { m.keepRun("unknown", run) })
	}
	return err
}

// keepRun ends a run, and sets its spool aside if anything is in it.
func (m *Manager) keepRun(id, run string) {
	if err := holder.Keep(m.runDir(run), filepath.Join(m.keptRunsDir(id), run)); err != nil {
		slog.Warn("a run could not be set aside", "run", run, "err", err)
	}
}
