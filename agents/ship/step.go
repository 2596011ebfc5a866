package ship

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"slices"

	"perch/agents"
	"perch/agents/commands"
	"perch/agents/git"
	"perch/agents/worktree"
)

// Take starts a step. One that runs git goes on as a command of the session, whatever becomes of the server.
func (s *Service) Take(ctx context.Context, caller agents.Caller, id string, request StepRequest) (ShipStatus, error) {
	release, err := s.stepping.Take(ctx, id)
	if err != nil {
		return ShipStatus{}, err
	}
	defer release()
	// From here on, a caller that gives up leaves nothing half done.
	ctx, caller.Key = s.life, cmp.Or(caller.Key, rand.Text())
	if r, err := s.record(ctx, id); err == nil && r.Run != nil && r.Run.Command == commands.IDFor(id, caller.Key) {
		return s.Status(ctx, id, false)
	}
	c, err := s.current(ctx, id)
	if err == nil {
		err = s.check(ctx, c, request)
	}
	if err != nil {
		return ShipStatus{}, err
	}
	switch request.Step {
	case Resolve, FixHook, FixChecks, FixComments:
		err = s.handOver(ctx, caller, c, request)
	case MergePull:
		err = s.mergePull(ctx, c, request.Method)
	default:
		err = s.start(ctx, caller, c, request)
	}
	if err != nil {
		return ShipStatus{}, err
	}
	return s.Status(ctx, id, false)
}

func (s *Service) check(ctx context.Context, c *checkout, request StepRequest) error {
	switch {
	case c == nil:
		return agents.Problemf(agents.CodeBadFolder, "This session's folder is in no git repository.").
			WithRemedy("To make one, run `!git init` in the chat.")
	case c.Run != nil && !c.Run.Done:
		return agents.Problemf(agents.CodeBusy, "The step %s is still running.", c.Run.Step).
			WithRemedy("Wait for it, or stop it.")
	case request.Head != "" && request.Head != c.Head:
		return agents.Problemf(worktree.CodeStale, "The branch has changed since you looked, so nothing was done.").
			WithRemedy("Look at it again.")
	case slices.Contains([]Step{Commit, Pull, Update, Abort, NewBranch, MergeHere, CleanUp}, request.Step):
		return cmp.Or(c.allows(request.Step), s.Worktrees.AtRest(ctx, c.git.Dir))
	}
	return c.allows(request.Step)
}

func (s *Service) start(ctx context.Context, caller agents.Caller, c *checkout, request StepRequest) error {
	id := c.state.ID
	request.Head = c.Head
	r := run{StepRun: StepRun{Step: request.Step, Command: commands.IDFor(id, caller.Key)}, Request: request}
	planned, err := s.plan(ctx, c, &r)
	if agents.HasCode(err, git.CodeConflict) && r.Step == MergeHere {
		// Home says so, and the next step becomes the way out.
		r.Done, r.Command = true, ""
		r.Problem, _ = errors.AsType[*agents.Problem](err)
		_, err = s.update(ctx, id, func(record *Record) { record.Run, record.Here = &r, true })
		return err
	} else if err = cmp.Or(c.git.Err, err); err != nil {
		return err
	}
	settings, err := s.Guard(ctx, c.state, s.Git.Login.Environ(ctx))
	if err != nil {
		return err
	}
	if _, err := s.update(ctx, id, func(record *Record) {
		record.onBranch(c.Branch)
		record.Run, record.Message = &r, cmp.Or(r.Request.Message, record.Message)
		record.Here = r.Step == MergeHere || record.Here && r.Step != Push && r.Step != OpenPull
		if r.Step == Commit && c.UnderWay == "" {
			record.Left = c.untrackedBesides(request.Files)
		}
	}); err != nil {
		return err
	}
	dir := cmp.Or(planned.dir, c.git.Dir)
	_, err = s.Commands.Start(ctx, caller, id, commands.Launch{
		Command: planned.shown, Argv: []string{"/bin/sh", "-c", planned.script}, Dir: dir, Owner: "ship", Plain: true,
		Environ: s.Git.Environ(ctx, dir, settings...), Outside: true,
	})
	if err != nil {
		_, undone := s.update(ctx, id, func(record *Record) { record.Run = nil })
		return errors.Join(err, undone)
	}
	s.spawn(func() { s.finish(id, r) })
	return nil
}

// untrackedBesides is empty if no file is ticked, since all are then committed.
func (c *checkout) untrackedBesides(ticked []string) (left []string) {
	for _, file := range c.files[:min(len(c.files), maxFiles)] {
		if len(ticked) > 0 && file.Untracked() && !slices.Contains(ticked, file.Path) {
			left = append(left, file.Path)
		}
	}
	return left
}
