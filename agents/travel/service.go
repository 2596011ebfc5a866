// Package travel packs a session into a bundle, and makes a session of one. Export, import, moving and the standby all
// use it. docs/contributing/travel.md says how a session always has one owner.
package travel

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"perch/agents"
	"perch/agents/account"
	"perch/agents/folder"
	"perch/agents/memory"
	"perch/agents/project"
	"perch/agents/session"
	"perch/agents/worktree"
	"perch/store"
)

const (
	// spareBytes of a disk are never taken.
	spareBytes = 256 << 20
	// arrivalLife is how long an arrival that has not been accepted is kept.
	arrivalLife = 7 * 24 * time.Hour
)

// Config is what a Service needs.
type Config struct {
	Store     *store.Store
	Sessions  *session.Manager
	Accounts  *account.Service
	Memory    *memory.Service
	Projects  *project.Service
	Worktrees *worktree.Service
	// Dir is the data folder, and Home the person's.
	Dir, Home string
	// Settle ends a session's loop, and waits until the log has all that its last turn has left.
	Settle func(ctx context.Context, id string) error
	// StopCommands ends the commands that the person has started in a session.
	StopCommands func(ctx context.Context, id string) error
	HasCommands  func(id string) bool
}

// Service is the bundles of one machine.
type Service struct {
	Config
	locks   folder.Locks
	arrived chan string // sessions whose conversation waits for its agent
}

// New reads nothing.
func New(config Config) *Service { return &Service{Config: config, arrived: make(chan string, 16)} }

// Room is how many more bytes may go into the data folder.
func (s *Service) Room() int64 {
	var disk syscall.Statfs_t
	if syscall.Statfs(s.Dir, &disk) != nil {
		return 0
	}
	return max(0, int64(disk.Bavail)*int64(disk.Bsize)-spareBytes) //nolint:unconvert // It differs on macOS.
}

// ArrivalDir is for all that belongs to one arrival, until that is over.
func (s *Service) ArrivalDir(move string) string { return filepath.Join(s.Dir, "arrivals", move) }

// run finishes the arrivals that a crash has cut short, and clears away those that were never accepted.
func (s *Service) run(ctx context.Context) {
	for again := time.After(0); ; {
		select {
		case <-ctx.Done():
			return
		case id := <-s.arrived:
			if state, err := s.Sessions.Get(ctx, id); err == nil {
				_ = s.Memory.Fetch(ctx, state) // The first prompt tries again, and says why.
			}
		case <-again:
			again = time.After(time.Hour)
			if !s.sweep(ctx) {
				again = time.After(time.Minute)
			}
		}
	}
}

func (s *Service) sweep(ctx context.Context) (clean bool) {
	clean = true
	entries, _ := os.ReadDir(s.ArrivalDir(""))
	for _, entry := range entries {
		id, err := s.Outcome(ctx, entry.Name())
		if info, gone := entry.Info(); id == "" && err == nil && gone == nil &&
			time.Since(info.ModTime()) > arrivalLife {
			_, err = s.Abandon(ctx, entry.Name())
		}
		if err != nil && ctx.Err() == nil {
			slog.Warn("a session that is arriving is not whole yet", "err", err)
			clean = false
		}
	}
	return clean
}

func info(code, format string, args ...any) *agents.Notice {
	return &agents.Notice{Level: agents.LevelInfo, Problem: *agents.Problemf(code, format, args...)}
}
