package run

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"perch/agents/holder"
	"perch/store"
)

// lastRunKey is a session's setting that outlasts its run, and so shows whose a spool is that a crash has left.
const lastRunKey = "last_run"

// Conn is what holder.Conn offers.
type Conn interface {
	Next() (holder.Batch, error)
	Write(number uint64, data []byte)
	Release(offset int64)
	Stop()
	Ended() bool
	Close() error
}

// Holders starts and finds the processes that hold agents.
type Holders interface {
	Start(holder.Config) error
	Attach(dir string, from int64) (Conn, error)
	Remove(dir string) error
}

// Processes are the real holders.
type Processes struct{}

func (Processes) Start(config holder.Config) error            { return holder.Start(config) }
func (Processes) Remove(dir string) error                     { return holder.Remove(dir) }
func (Processes) Attach(dir string, from int64) (Conn, error) { return holder.Attach(dir, from) }

// Runs are the runs in one data folder.
type Runs struct {
	Data     string
	Holders  Holders
	Launcher []string // the command that runs holder.Main
	HoldFor  time.Duration
}

// Dir is a run's folder.
func (rs *Runs) Dir(run string) string { return filepath.Join(rs.Data, "runs", run) }

// KeptDir holds a session's spools whose output its log may lack. Those of no known session are under "unknown".
func (rs *Runs) KeptDir(session string) string {
	return filepath.Join(rs.Data, "backups", "runs", session)
}

// Remove ends what is left of a run and deletes its spool.
func (rs *Runs) Remove(run string) {
	if err := rs.Holders.Remove(rs.Dir(run)); err != nil {
		slog.Warn("a run could not be removed", "run", run, "err", err)
	}
}

// Keep ends a run, and sets its spool aside if anything is in it.
func (rs *Runs) Keep(session, run string) {
	if err := holder.Keep(rs.Dir(run), filepath.Join(rs.KeptDir(session), run)); err != nil {
		slog.Warn("a run could not be set aside", "run", run, "err", err)
	}
}

// spareFile, in a run's folder, says that the run is of no session yet.
const spareFile = "spare"

// MarkSpare says whether a run holds nothing of any session, so that a crash leaves nothing of it.
func (rs *Runs) MarkSpare(run string, spare bool) error {
	if spare {
		return os.WriteFile(filepath.Join(rs.Dir(run), spareFile), nil, 0o600)
	}
	return os.Remove(filepath.Join(rs.Dir(run), spareFile))
}

// Strays returns the work that ends each run but the known ones. A spool is deleted only if a session has finished
// with it, or none ever had it.
func (rs *Runs) Strays(ctx context.Context, db *store.Store, known map[string]bool) (work []func(), err error) {
	entries, _ := os.ReadDir(rs.Dir("")) // missing until the first run
	for _, entry := range entries {
		run := entry.Name()
		if known[run] {
			continue
		}
		finished, err := db.RunFinished(ctx, run, lastRunKey)
		if err != nil {
			return nil, err
		}
		if _, unmarked := os.Stat(filepath.Join(rs.Dir(run), spareFile)); finished || unmarked == nil {
			work = append(work, func() { rs.Remove(run) })
		} else {
			work = append(work, func() { rs.Keep("unknown", run) })
		}
	}
	return work, nil
}
