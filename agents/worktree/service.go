// Package worktree gives sessions git worktrees of their own, and takes the snapshots that let a turn be undone.
package worktree

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"perch/agents"
	"perch/agents/session"
	"perch/store"
)

// Config is what a Service needs.
type Config struct {
	Store    *store.Store
	Sessions *session.Manager
	Dir      string // the data folder
	// Changed announces that "worktrees" or "changes" should be fetched again.
	Changed func(topic string)
}

// Service is the worktrees and snapshots of one machine.
type Service struct {
	Config
	follower *store.Follower
	locks    sync.Map // of a name to a channel with room for one

	// life ends the snapshots that a turn has stopped waiting for.
	life context.Context
	end  context.CancelFunc
}

// New attaches the service to sessions that have not started yet.
func New(ctx context.Context, config Config) (_ *Service, err error) {
	s := &Service{Config: config}
	if s.follower, err = s.Store.Follower(ctx, "snapshots", &agents.TurnEnded{}, &agents.SessionDeleted{}); err != nil {
		return nil, err
	}
	s.life, s.end = context.WithCancel(context.WithoutCancel(ctx))
	s.Sessions.OfferWorktrees(s.create)
	s.Sessions.AddGate(session.Gate{Check: s.setUp})
	s.Sessions.AddGate(session.Gate{Check: s.beforeTurn})
	return s, nil
}

// Run records what each turn changed, and frees snapshots, until ctx ends.
func (s *Service) Run(ctx context.Context) {
	var work sync.WaitGroup
	defer work.Wait()
	defer s.end()
	work.Go(func() {
		open, err := store.Column[string](ctx, s.Store, `SELECT DISTINCT session FROM changes WHERE after = ''`)
		warn(ctx, err)
		for _, id := range open {
			warn(ctx, s.afterTurn(ctx, id))
		}
		warn(ctx, s.sweep(ctx))
	})
	s.follower.Run(ctx, func(events []store.Event) (func(*store.Tx) error, error) {
		for _, e := range events {
			switch e.Kind {
			case (*agents.TurnEnded)(nil).Kind():
				work.Go(func() { warn(ctx, s.afterTurn(ctx, e.Session)) })
			case (*agents.SessionDeleted)(nil).Kind():
				work.Go(func() { warn(ctx, s.sweep(ctx)) })
			}
		}
		return nil, nil
	})
}

func warn(ctx context.Context, err error) {
	if err != nil && ctx.Err() == nil {
		slog.Warn("keeping snapshots failed", "err", err)
	}
}

func (s *Service) snapshotsDir() string { return filepath.Join(s.Dir, "snapshots") }

func (s *Service) lock(ctx context.Context, name string) (release func(), err error) {
	stored, _ := s.locks.LoadOrStore(name, make(chan struct{}, 1))
	slot := stored.(chan struct{})
	select {
	case slot <- struct{}{}:
		return func() { <-slot }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// sweep frees the snapshots of deleted sessions, and those that are too old.
func (s *Service) sweep(ctx context.Context) error {
	const unwanted = `session NOT IN (SELECT id FROM sessions) OR at < unixepoch('now', '-30 days')`
	roots, err := store.Column[string](ctx, s.Store, `SELECT DISTINCT root FROM changes WHERE `+unwanted)
	if err != nil {
		return err
	}
	for _, root := range roots {
		sh, release, err := s.openShadow(ctx, root)
		if err != nil {
			return err
		}
		warn(ctx, s.forget(sh, unwanted))
		release()
	}
	// A checkout whose turns changed nothing has a shadow and no rows.
	dirs, err := store.Column[string](ctx, s.Store, `SELECT dir FROM sessions WHERE active_at > 1000 * unixepoch('now', '-30 days') UNION SELECT root FROM changes`)
	if err != nil {
		return err
	}
	used := map[string]bool{}
	for _, dir := range dirs {
		used[shadowName(dir)], used[shadowName(rootOf(dir))] = true, true
	}
	found, _ := os.ReadDir(s.snapshotsDir())
	for _, dir := range slices.DeleteFunc(found, func(dir os.DirEntry) bool { return used[dir.Name()] }) {
		release, err := s.lock(ctx, dir.Name())
		if err != nil {
			return err
		}
		roots, err := store.Column[string](ctx, s.Store, `SELECT DISTINCT root FROM changes`)
		if err == nil && !slices.ContainsFunc(roots, func(root string) bool { return shadowName(root) == dir.Name() }) {
			err = os.RemoveAll(filepath.Join(s.snapshotsDir(), dir.Name()))
		}
		release()
		warn(ctx, err)
	}
	return nil
}

// forget drops a checkout's changes that meet a condition, and frees what only they needed.
func (s *Service) forget(sh shadow, condition string, args ...any) error {
	if err := s.Store.Exec(sh.ctx, `DELETE FROM changes WHERE root = ? AND (`+condition+`)`, append([]any{sh.dir}, args...)...); err != nil {
		return err
	}
	s.Changed("changes")
	kept, err := store.Column[snapshot](sh.ctx, s.Store, `SELECT before FROM changes WHERE root = ?1 UNION SELECT after FROM changes WHERE root = ?1`, sh.dir)
	if err != nil {
		return err
	}
	return sh.keepOnly(kept)
}

// atRest refuses while an agent is at work in a checkout.
func (s *Service) atRest(ctx context.Context, root string) error {
	sessions, err := s.Sessions.Prominent(ctx)
	for _, other := range sessions {
		if (other.Running() || other.Status == agents.StatusWorking) && samePlace(rootOf(other.Spec.Dir), root) {
			return problem(agents.CodeBusy, "Wait for its turn to end, or stop it.", "The session %q is at work in %s.", other.Title, root)
		}
	}
	return err
}

func samePlace(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}
