package worktree

import (
	"context"
	"errors"
	"slices"
	"time"

	"perch/agents"
	"perch/agents/folder"
	"perch/agents/shell"
	"perch/store"
)

const (
	setupTime   = 30 * time.Minute
	setupOutput = 1500
)

// setUp is the gate that runs a worktree's set-up command. One that is cut short runs again with the next prompt.
func (s *Service) setUp(ctx context.Context, state agents.Session, id string) error {
	var command, repository string
	pending := func() error {
		return s.Store.QueryRow(ctx, `SELECT setup, repository FROM worktrees WHERE id = ? AND setup != ''`,
			id).Scan(&command, &repository)
	}
	err := pending()
	if err == nil {
		var release func()
		if release, err = s.locks.Take(ctx, id); err == nil {
			defer release()
			err = pending()
		}
	}
	if errors.Is(err, store.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	notice := &agents.Notice{
		Level: agents.LevelInfo, Problem: *agents.Problemf("setup_started", "Setting up the worktree: %s", command),
	}
	if _, err := s.Sessions.Record(ctx, agents.Caller{}, state.ID, notice, nil); err != nil {
		return err
	}
	limited, cancel := context.WithTimeout(ctx, setupTime)
	defer cancel()
	script, err := shell.Command{
		Script: command, Dir: state.Spec.Dir, Env: []string{"PERCH_REPOSITORY=" + repository},
		Environ: s.Git.Login.Environ(ctx), Tail: setupOutput, KeepBackground: true,
	}.In(ctx, state, s.Wrapper)
	if err != nil {
		return err
	}
	output, failure := script.Run(limited)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err := s.Store.Exec(ctx, `UPDATE worktrees SET setup = '' WHERE id = ?`, id); err != nil {
		return err
	}
	if failure == nil {
		return nil
	} else if limited.Err() != nil {
		failure = errors.New("it ran for 30 minutes")
	}
	return agents.Problemf(CodeSetup, "The set-up command failed (%v).\n%s", failure, output).
		WithRemedy("Resume to go on without it, or discard the worktree.")
}

// Ready refuses a session whose worktree has yet to be made again or set up.
func (s *Service) Ready(ctx context.Context, state agents.Session) error {
	removed, err := s.Store.Setting(ctx, state.ID, RemovedKey, &Worktree{})
	pending, pendingErr := store.Column[string](ctx, s.Store, `SELECT path FROM worktrees WHERE setup != ''`)
	if removed || slices.ContainsFunc(pending, func(path string) bool { return folder.Within(state.Spec.Dir, path) }) {
		return agents.Problemf(agents.CodeBusy, "The worktree is not ready.")
	}
	return errors.Join(err, pendingErr)
}
