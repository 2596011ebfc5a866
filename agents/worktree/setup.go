package worktree

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"perch/agents"
	"perch/agents/session"
	"perch/store"
)

const (
	setupTime   = 30 * time.Minute
	setupOutput = 1500
)

// setUp is the gate that runs a worktree's set-up command. One that is cut short runs again with the next prompt.
func (s *Service) setUp(ctx context.Context, state agents.Session) error {
	var command, repository string
	pending := func() error {
		return s.Store.QueryRow(ctx, `SELECT setup, repository FROM worktrees WHERE id = ? AND setup != ''`,
			state.ID).Scan(&command, &repository)
	}
	err := pending()
	if err == nil {
		var release func()
		if release, err = s.locks.Take(ctx, state.ID); err == nil {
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
	if _, err := s.Sessions.Record(ctx, session.Caller{}, state.ID, notice, nil); err != nil {
		return err
	}
	limited, cancel := context.WithTimeout(ctx, setupTime)
	defer cancel()
	var output lastBytes
	cmd := exec.CommandContext(limited, "/bin/sh", "-c", command)
	cmd.Dir, cmd.Env = state.Spec.Dir, append(os.Environ(), "PERCH_REPOSITORY="+repository)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &output, &output, time.Second
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	failure := cmd.Run()
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err := s.Store.Exec(ctx, `UPDATE worktrees SET setup = '' WHERE id = ?`, state.ID); err != nil {
		return err
	}
	if failure == nil || errors.Is(failure, exec.ErrWaitDelay) {
		return nil
	} else if limited.Err() != nil {
		failure = errors.New("it ran for 30 minutes")
	}
	return agents.Problemf(CodeSetup, "The set-up command failed (%v).\n%s", failure,
		tail(string(output), setupOutput)).WithRemedy("Resume to go on without it, or discard the worktree.")
}

// lastBytes keeps the end of what is written to it.
type lastBytes []byte

func (b *lastBytes) Write(p []byte) (int, error) {
	*b = append(*b, p...)
	*b = (*b)[max(0, len(*b)-setupOutput):]
	return len(p), nil
}

func tail(text string, size int) string {
	return strings.TrimSpace(strings.ToValidUTF8(text[max(0, len(text)-size):], ""))
}
