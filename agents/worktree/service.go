// Package worktree gives sessions git worktrees of their own.
package worktree

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"perch/agents"
	"perch/agents/folder"
	"perch/agents/forge"
	"perch/agents/git"
	"perch/agents/project"
	"perch/agents/session"
	"perch/agents/shell"
	"perch/store"
)

// Codes of refusals.
const (
	CodeStale    = "stale_preview"
	CodeDirty    = git.CodeDirty
	CodeConflict = git.CodeConflict
	CodeSetup    = "setup_failed"
)

// Config is what a Service needs.
type Config struct {
	Guard    git.Guard
	Wrapper  shell.Wrapper
	Store    *store.Store
	Sessions *session.Manager
	Projects *project.Service
	Forges   *forge.Service
	Git      *git.Personal
	Dir      string // the data folder
	// StopCommands ends a person's commands in a session whose folder is about to go.
	StopCommands func(ctx context.Context, session string) error
	// Changed announces that "worktrees" should be fetched again.
	Changed func(topic string)
	// Discarded frees what else is kept for a worktree's folder.
	Discarded func(ctx context.Context, dir string) error
}

// Service is the worktrees of one machine.
type Service struct {
	Config
	locks  folder.Locks
	titles *store.Follower
}

// New touches no worktree.
func New(ctx context.Context, config Config) (*Service, error) {
	titles, err := config.Store.Follower(ctx, "worktrees", &agents.TitleOffered{}, &agents.TurnEnded{})
	return &Service{Config: config, titles: titles}, err
}

func warn(ctx context.Context, err error) {
	if err != nil && ctx.Err() == nil {
		slog.Warn("tidying a worktree failed", "err", err)
	}
}

// AtRest refuses while an agent is at work in a checkout.
func (s *Service) AtRest(ctx context.Context, root string) error {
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

// holdPlace keeps a prompt from starting in a worktree while that is made or removed. It comes before a repository's
// lock.
func (s *Service) holdPlace(ctx context.Context, dir string) (release func(), err error) {
	below, within := folder.Relative(dir, filepath.Join(s.Dir, "worktrees"))
	if !within {
		return func() {}, nil
	}
	place, _, _ := strings.Cut(below, "/")
	return s.locks.Take(ctx, "place "+place)
}
