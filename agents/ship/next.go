package ship

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"perch/agents"
	"perch/agents/forge"
	"perch/agents/git"
	"perch/agents/worktree"
)

// Status changes no file and no branch. With refresh it asks the forge first.
func (s *Service) Status(ctx context.Context, id string, refresh bool) (ShipStatus, error) {
	if r, err := s.record(ctx, id); err == nil && r.Run != nil && r.Run.Step == CleanUp && !r.Run.Done {
		// Its files may be half gone.
		return ShipStatus{Summary: "Cleaning up", Branch: r.Branch, Others: []Step{}, Run: &r.Run.StepRun}, nil
	}
	c, err := s.current(ctx, id)
	if refresh && c != nil && !c.away && (c.record.openPull() || c.Ahead > 0 && (c.Pushed != "" || c.foreign != 0)) {
		s.discover(ctx, c)
		c, err = s.current(ctx, id)
	}
	if err != nil {
		return ShipStatus{}, err
	} else if c != nil {
		return c.ShipStatus, nil
	}
	status := ShipStatus{Others: []Step{}}
	removed, err := s.Store.Setting(ctx, id, worktree.RemovedKey, &worktree.Worktree{})
	if removed {
		status.Summary = "The worktree is removed. A new prompt goes on in a new one."
	}
	return status, err
}

// current is a look with its steps. It notes how far the work has come.
func (s *Service) current(ctx context.Context, id string) (*checkout, error) {
	state, err := s.Sessions.Get(ctx, id)
	if err != nil {
		return nil, err
	}
	c, err := s.look(ctx, state)
	if c == nil || err != nil {
		return nil, err
	}
	if r := c.record.Run; r != nil && (!r.Done || r.Problem != nil && r.Request.Head == c.Head) {
		c.Run = &r.StepRun
	}
	c.Next, c.Summary = c.next()
	c.Others = slices.DeleteFunc(c.possible(), func(step Step) bool { return step == c.Next })
	if c.worktree != nil && c.merged {
		c.Ignored = c.git.IgnoredPaths(".")
	}
	stage, work := c.stage(), c.record.Work
	if c.Ahead > 0 {
		work = c.Head
	}
	// Back on the base after a clean-up, the record still says what became of the work.
	over := c.away || c.state.Archived || c.Run != nil && c.Run.Step == CleanUp
	if c.git.Err == nil && c.Branch != "" && !over && (stage != c.record.Stage || work != c.record.Work ||
		c.inPull != c.record.InPull) {
		_, err = s.update(ctx, id, func(r *Record) {
			r.onBranch(c.Branch)
			r.Stage, r.Work, r.InPull = stage, work, c.inPull
		})
	}
	return c, cmp.Or(c.git.Err, err)
}

func (r *Record) onBranch(branch string) {
	if branch != "" && r.Branch != branch {
		*r = Record{Branch: branch, Run: r.Run}
	}
}

func (c *checkout) stage() string {
	switch {
	case len(c.Conflicts) > 0 || c.failedWith(git.CodeConflict) && c.Run.Step == MergeHere:
		return Conflicted
	case c.toCommit():
		return Uncommitted
	case c.merged:
		return Merged
	case c.Unpushed > 0 || c.Ahead > 0 && c.Pushed == "":
		return Committed
	case c.Ahead > 0, c.record.Stage == Pushed, c.record.Stage == Committed && c.Remote != "":
		return Pushed
	case c.record.Stage == Committed:
		return Committed
	}
	return ""
}

// toCommit passes over the files that were left out on purpose, until they would go with their worktree.
func (c *checkout) toCommit() bool {
	return slices.ContainsFunc(c.files, func(file git.Uncommitted) bool {
		return !file.Untracked() || !slices.Contains(c.record.Left, file.Path) || c.merged && c.worktree != nil
	})
}

func (c *checkout) failedWith(code string) bool {
	return c.Run != nil && c.Run.Problem != nil && c.Run.Problem.Code == code
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func (c *checkout) next() (Step, string) {
	switch {
	case len(c.Conflicts) > 0:
		return Resolve, "Conflicts in " + count(len(c.Conflicts), "file")
	case c.UnderWay == "rebase":
		return Resolve, "A rebase is under way"
	case c.failedWith(CodeHookFailed):
		return FixHook, "A hook failed"
	case c.UnderWay != "":
		return Commit, "The " + c.UnderWay + " is ready to commit"
	case c.Branch == "":
		return NewBranch, "Not on a branch"
	case c.toCommit():
		return Commit, count(c.FileCount, "file") + " to commit"
	case c.baseUnpushed > 0 && c.remoteBase != "" && !c.git.Contains(c.localBase, c.remoteBase):
		return Update, c.Base + " has moved on at " + c.baseRemote
	case c.baseUnpushed > 0:
		return PushBase, "Merged into " + c.Base + " here, and not pushed"
	case c.merged:
		return CleanUp, "Merged into " + c.Base
	case c.failedWith(git.CodeConflict) && c.Run.Step == MergeHere:
		return Update, "It conflicts with " + c.Base
	case c.failedWith(git.CodeProtected) && c.Run.Step != PushBase:
		return NewBranch, c.Branch + " is protected"
	case c.foreign != 0:
		return c.nextForFork()
	case c.record.Here && c.Pull == nil && slices.Contains(c.possible(), MergeHere):
		return MergeHere, count(c.Ahead, "commit") + " to merge"
	case len(c.Incoming) > 0 || c.unfetched:
		return Pull, c.Remote + " has newer commits"
	case c.Unpushed > 0:
		return Push, count(c.Unpushed, "commit") + " to push"
	case c.Pull != nil:
		return c.nextForPull()
	case c.Ahead > 0 && c.Forge:
		return OpenPull, "Pushed to " + c.Remote
	case c.Ahead > 0 && c.Link != "":
		return "", "Pushed to " + c.Remote
	case c.Ahead > 0 && c.worktree != nil:
		return MergeHere, count(c.Ahead, "commit") + " to merge"
	case c.Remote != "" && c.Pushed != "":
		return "", "All is committed and pushed"
	}
	return "", "Nothing to commit"
}

// nextForFork never proposes a push, which would bring a stranger's code to the repository's own workflows.
func (c *checkout) nextForFork() (Step, string) {
	switch {
	case c.unfetched:
		return Pull, "The pull request has newer commits"
	case c.Pull == nil || c.Pull.State == forge.Closed:
		return "", "From a fork"
	case c.Pull.Commit != c.Head:
		return "", "Your commits cannot reach the fork"
	}
	return c.nextForPull()
}

func (c *checkout) nextForPull() (Step, string) {
	pull, checks := c.Pull, forge.Overall(c.Pull.Checks)
	switch {
	case pull.State == forge.Closed:
		return OpenPull, "Closed without a merge"
	case pull.Commit != c.Head:
		return "", "Waiting for the forge"
	case pull.Conflicts:
		return Update, "It conflicts with " + c.Base
	case checks == forge.Failed:
		return FixChecks, count(len(c.failedChecks()), "check") + " failed"
	case len(pull.Comments) > 0:
		return FixComments, count(len(pull.Comments), "new comment")
	case checks == forge.Pending:
		return "", "Checks are running"
	case pull.Draft:
		return "", "It is a draft"
	case checks == "":
		return MergePull, "No check has reported"
	}
	return MergePull, "Checks have passed"
}

func (c *checkout) failedChecks() []forge.PullCheck {
	return slices.DeleteFunc(slices.Clone(c.Pull.Checks), func(check forge.PullCheck) bool {
		return check.State != forge.Failed
	})
}

// possible lists the steps that would not be refused.
func (c *checkout) possible() (steps []Step) {
	steps = []Step{}
	add := func(step Step, can bool) {
		if can {
			steps = append(steps, step)
		}
	}
	open, settled := c.Pull != nil && c.Pull.State == forge.Open, c.UnderWay == "" && c.Branch != ""
	pushes, ended := settled && c.Remote != "" && c.Head != "", c.merged && c.baseUnpushed == 0
	add(Resolve, len(c.Conflicts) > 0 || c.UnderWay == "rebase")
	add(FixHook, c.failedWith(CodeHookFailed))
	add(Commit, len(c.Conflicts) == 0 && c.UnderWay != "rebase" && (c.FileCount > 0 || c.UnderWay != ""))
	add(Push, pushes && !ended && c.Unpushed > 0 && c.foreign == 0)
	add(Pull, pushes && !ended && c.Pushed != "")
	add(OpenPull, pushes && !ended && c.Forge && !open && c.Ahead > 0 && c.foreign == 0)
	add(FixChecks, open && len(c.failedChecks()) > 0)
	add(FixComments, open && len(c.Pull.Comments) > 0)
	add(MergePull, open && c.Pull.Commit == c.Head)
	add(Update, settled && !ended && c.Branch != c.Base && c.Head != "")
	add(MergeHere, settled && !c.merged && !open && c.worktree != nil && c.Ahead > 0 && c.FileCount == 0 &&
		!c.record.Protected)
	add(PushBase, c.baseUnpushed > 0)
	add(CleanUp, settled && c.merged && (c.FileCount == 0 || c.worktree == nil))
	add(NewBranch, c.UnderWay == "" && c.Head != "" &&
		(c.Branch == "" || c.Branch == c.Base || c.foreign != 0))
	add(Abort, c.UnderWay != "")
	add(ForcePush, pushes && !ended && len(c.Incoming) > 0 && c.Unpushed > 0)
	return steps
}

// allows refuses a step that does not fit how things stand.
func (c *checkout) allows(step Step) error {
	switch {
	case step == c.Next || slices.Contains(c.Others, step):
		return nil
	case step == OpenPull && !c.Forge:
		return forge.NotConnected()
	case step == Push && c.Remote == "":
		return agents.Problemf(agents.CodeInvalid, "This repository has no remote to push to.").
			WithRemedy("Add one with `!git remote add origin URL` in the chat.")
	}
	return agents.Problemf(CodeNotNow, "This is no time for %s. %s.", step, c.Summary).
		WithRemedy("Look at the next step again.")
}
