package ship

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"perch/agents"
	"perch/agents/commands"
	"perch/agents/folder"
	"perch/agents/git"
)

const outputTail = 16 << 10

// finish waits for a step's command, and does the rest of the step. That is safe to repeat, so the next server does it
// again if this one ends first.
func (s *Service) finish(id string, r run) {
	ctx := s.life
	command, err := s.Commands.Wait(ctx, id, r.Command)
	if err == nil {
		err = s.conclude(ctx, id, r, command)
	} else if agents.HasCode(err, agents.CodeNotFound) {
		err = agents.Problemf(commands.Lost, "perch stopped before this step began.").WithRemedy("Take it again.")
	}
	if ctx.Err() != nil {
		return
	}
	r.Done = true
	if problem, worded := errors.AsType[*agents.Problem](err); worded {
		r.Problem = problem
	} else if err != nil {
		r.Problem = agents.Problemf(git.CodeFailed, "The step failed: %v.", err).WithRemedy("Take it again.")
	}
	// The first look notes the stage, so that whoever learns of the end sees it.
	_, err = s.current(ctx, id)
	warn(err)
	_, err = s.update(ctx, id, func(record *Record) {
		if record.Run == nil || record.Run.Command != r.Command {
			return
		}
		if record.Run = &r; r.Problem == nil && r.Step == Commit {
			record.Message, record.Stage = "", cmp.Or(record.Stage, Committed)
		}
		if r.Step == PushBase && r.Problem != nil && r.Problem.Code == git.CodeProtected {
			record.Protected, r.Problem = true, r.Problem.WithRemedy("Push the branch, and open a pull request.")
		}
	})
	warn(err)
}

func (s *Service) conclude(ctx context.Context, id string, r run, command commands.ShellCommand) error {
	failure := s.explain(ctx, id, r.Step, command)
	if r.Step == CleanUp && command.Result != nil && command.Result.Outcome == commands.Exited {
		return s.cleanUp(ctx, id, r, failure)
	} else if failure != nil {
		return failure
	}
	c, err := s.current(ctx, id)
	if err != nil || c == nil {
		return err
	}
	if checkout := folder.Checkout(c.git.Dir); checkout != c.state.Checkout {
		_, err = s.Sessions.Record(ctx, agents.Caller{}, id, &agents.CheckoutChanged{Checkout: checkout}, nil)
	}
	switch {
	case r.Step == OpenPull:
		return s.openPull(ctx, c, r.Request)
	case c.record.openPull() && (r.Step == Push || r.Step == ForcePush):
		s.poll(ctx, id)
		s.watch(id)
	}
	return err
}

var pushRefusedHere = regexp.MustCompile(`(?m)^error: failed to push some refs`)

// explain is nil for a command that has succeeded.
func (s *Service) explain(ctx context.Context, id string, step Step, command commands.ShellCommand) *agents.Problem {
	switch result := command.Result; {
	case command.Passed():
		return nil
	case result == nil || result.Outcome != commands.Exited:
		return agents.Problemf("stopped", "It was stopped before its end.").
			WithRemedy("It is safe to take the step again.")
	}
	output, err := s.Commands.Tail(ctx, id, command.ID, outputTail)
	warn(err)
	lastLine := output[strings.LastIndexByte(output, '\n')+1:]
	hooked := step == Commit && !strings.HasPrefix(lastLine, "fatal: ") && hasCommitHook(ctx, command.Dir)
	if problem := git.Explain(output); problem != nil && !hooked {
		return problem
	} else if hooked || pushRefusedHere.MatchString(lastLine) || strings.HasPrefix(lastLine, "Not committing merge") {
		return agents.Problemf(CodeHookFailed, "One of your git hooks refused it.").
			WithRemedy("Have the agent fix what it reports, then take the step again.")
	}
	return agents.Problemf(git.CodeFailed, "git failed: %s", agents.Shorten(lastLine, 300)).
		WithRemedy("Its output says more. Put that right, then take the step again.")
}

func hasCommitHook(ctx context.Context, top string) bool {
	dir := filepath.Join(git.At(ctx, top).Run("rev-parse", "--path-format=absolute", "--git-common-dir"), "hooks")
	settings, _ := git.Config(ctx, top) // With none, the usual folder is looked at.
	if slices.ContainsFunc(settings, func(s git.Setting) bool {
		return s.Key == "core.hookspath" || strings.HasPrefix(s.Key, "hook.")
	}) {
		return true
	}
	return slices.ContainsFunc([]string{"pre-commit", "prepare-commit-msg", "commit-msg"}, func(name string) bool {
		_, err := os.Stat(filepath.Join(dir, name))
		return err == nil
	})
}

// cleanUp goes on even if the base could not be updated, and then says so in the chat.
func (s *Service) cleanUp(ctx context.Context, id string, r run, stale *agents.Problem) error {
	state, err := s.Sessions.Get(ctx, id)
	if err != nil {
		return err
	}
	w, err := s.Worktrees.Holding(ctx, state.Spec.Dir)
	if w != nil {
		err = s.Worktrees.Discard(ctx, w.ID, r.Version)
	} else if err == nil && r.Version == "" {
		if stale != nil {
			return stale
		}
		checkout := &agents.CheckoutChanged{Checkout: folder.Checkout(state.Spec.Dir)}
		_, changeErr := s.Sessions.Change(ctx, agents.Caller{}, id, agents.Changes{Archived: new(true)})
		_, err = s.Sessions.Record(ctx, agents.Caller{}, id, checkout, nil)
		err = cmp.Or(changeErr, err)
	}
	if err == nil && stale != nil {
		notice := agents.Problemf("base_not_updated", "Your own copy of the base was not updated. %s", stale.Detail).
			WithRemedy("New worktrees fetch it by themselves.")
		_, err = s.Sessions.Record(ctx, agents.Caller{Key: "ship:" + r.Command}, id,
			&agents.Notice{Level: agents.LevelWarning, Problem: *notice}, nil)
	}
	return err
}
