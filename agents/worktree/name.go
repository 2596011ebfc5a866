package worktree

import (
	"context"
	"errors"
	"strings"

	"perch/agents"
	"perch/agents/folder"
	"perch/agents/git"
	"perch/store"
)

// followTitles names a branch after its agent's title, once the first turn has ended.
func (s *Service) followTitles(ctx context.Context) {
	s.titles.Run(ctx, func(events []store.Event) (func(*store.Tx) error, error) {
		for _, e := range events {
			if e.Turn != 1 || e.Imported {
				continue
			}
			state, err := s.Sessions.Get(ctx, e.Session)
			if err == nil && state.TitleFrom == agents.TitleFromAgent && state.Status == agents.StatusIdle {
				warn(ctx, s.name(ctx, state))
			}
		}
		return nil, nil
	})
}

// name renames a branch after the session's title, unless a person has named it or it has been pushed.
func (s *Service) name(ctx context.Context, state agents.Session) error {
	var w Worktree
	read := func() error {
		return s.Store.QueryRow(ctx, `SELECT path, repository, branch FROM worktrees WHERE id = ? AND unnamed`,
			state.ID).
			Scan(&w.Path, &w.Repository, &w.Branch)
	}
	wanted := git.BranchFor(state.Title, state.ID)
	if err := read(); errors.Is(err, store.ErrNotFound) || strings.HasPrefix(w.Branch, wanted) {
		return nil
	}
	release, err := s.locks.Take(ctx, w.Repository)
	if err != nil {
		return err
	}
	defer release()
	ctx = context.WithoutCancel(ctx)
	if err := read(); err != nil || strings.HasPrefix(w.Branch, wanted) {
		return err
	}
	g := git.Open(ctx, w.Path)
	if folder.Checkout(w.Path).Branch != w.Branch || g.Run("for-each-ref", git.Tracking("*", w.Branch)) != "" {
		return g.Err
	}
	branch := g.FreeBranch(wanted)
	if g.Run("branch", "-m", w.Branch, branch); g.Err != nil {
		return g.Err
	}
	defer s.Changed("worktrees")
	if err := s.Store.Exec(ctx, `UPDATE worktrees SET branch = ? WHERE id = ?`, branch, state.ID); err != nil {
		return err
	}
	renamed := &agents.CheckoutChanged{Checkout: folder.Checkout(w.Path)}
	if state.TurnNumber() == 0 {
		_, err = s.Sessions.Record(ctx, agents.Caller{}, state.ID, renamed, nil)
	} else {
		_, err = s.Sessions.Tell(ctx, agents.Caller{}, state.ID, "The branch is now named "+branch+".", renamed)
	}
	return err
}
