// Package worktree gives sessions git worktrees of their own.
package worktree

import (
	"context"
	"log/slog"
	"os"

	"perch/agents"
	"perch/agents/folder"
	"perch/agents/session"
	"perch/store"
)

// Codes of refusals.
const (
	CodeStale    = "stale_preview"
	CodeDirty    = "dirty_checkout"
	CodeConflict = "conflict"
	CodeSetup    = "setup_failed"
)

// Config is what a Service needs.
type Config struct {
	Store    *store.Store
	Sessions *session.Manager
	Dir      string // the data folder
	// Changed announces that "worktrees" should be fetched again.
	Changed func(topic string)
	// Discarded frees what else is kept for a worktree's folder.
	Discarded func(ctx context.Context, dir string) error
}

// Service is the worktrees of one machine.
type Service struct {
	Config
	locks folder.Locks
}

// New touches nothing.
func New(config Config) *Service { return &Service{Config: config} }

func warn(ctx context.Context, err error) {
	if err != nil && ctx.Err() == nil {
		slog.Warn("removing a worktree failed", "err", err)
	}
}

// atRest refuses while an agent is at work in a checkout.
func (s *Service) atRest(ctx context.Context, root string) error {
	sessions, err := s.Sessions.Prominent(ctx)
	for _, other := range sessions {
		if !other.Running() && other.Status != agents.StatusWorking {
			continue
		}
		for _, dir := range other.Spec.Folders() {
			if samePlace(folder.CheckoutTop(dir), root) {
				return agents.Problemf(agents.CodeBusy, "The session %q is at work in %s.", other.Title, root).
					WithRemedy("Wait for its turn to end, or stop it.")
			}
		}
	}
	return err
}

func samePlace(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}
