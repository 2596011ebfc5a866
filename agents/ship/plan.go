package ship

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"perch/agents"
	"perch/agents/git"
	"perch/agents/shell"
	"perch/agents/worktree"
)

// plan is what a step runs.
type plan struct {
	shown, script string
	dir           string // the top of the checkout by default
}

// running shows a step as its main command.
func running(main string, lines ...string) plan {
	return plan{shown: main, script: git.Script(lines...)}
}

// plan also fills in what the step's end needs to know.
func (s *Service) plan(ctx context.Context, c *checkout, r *run) (p plan, err error) {
	switch r.Step {
	case Commit:
		return s.planCommit(ctx, c, &r.Request)
	case OpenPull:
		if r.Request.Title = agents.OneLine(r.Request.Title); r.Request.Title == "" {
			title, body := s.draftPull(ctx, c)
			r.Request.Title, r.Request.Body = title, cmp.Or(r.Request.Body, body)
		}
		return c.push(c.Remote, c.Branch, ""), nil
	case Push:
		return c.push(c.Remote, c.Branch, ""), nil
	case PushBase:
		return c.push(c.baseRemote, c.Base, ""), nil
	case ForcePush:
		if r.Request.Lease != c.Pushed {
			return p, agents.Problemf(worktree.CodeStale,
				"The remote's branch is not as you saw it, so nothing was pushed.").
				WithRemedy("Look at what would be overwritten again.")
		}
		return c.push(c.Remote, c.Branch, c.Pushed), nil
	case Pull:
		if c.foreign != 0 {
			fetch := git.Line("fetch", "--no-recurse-submodules", c.baseRemote,
				fmt.Sprintf("refs/pull/%d/head", c.foreign))
			// The repository may track its hooks, and these would be the stranger's.
			return running(fetch, fetch, git.Line("-c", "core.hooksPath=/dev/null", "merge", "--ff-only",
				"FETCH_HEAD")), nil
		}
		return c.bring(c.Remote, c.Branch, false)
	case Update:
		return c.bring(c.baseRemote, c.Base, !c.record.Protected && (!c.Forge || c.record.Here))
	case Abort:
		abort := git.Line(c.UnderWay, "--abort")
		return running(abort, abort), nil
	case NewBranch:
		return c.moveToNewBranch(), nil
	case MergeHere:
		p.shown = git.Line("merge", c.Branch) + "  # into " + c.Base
		p.script, err = s.Worktrees.MergeScript(ctx, *c.worktree)
		return p, err
	}
	return s.planCleanUp(ctx, c, r)
}

// push sends one branch under its own name, whatever the config would map it to. A refused push fetches, so that what
// is in the way can be shown. lease is the only commit that may be overwritten.
func (c *checkout) push(remote, branch, lease string) plan {
	args, ref := []string{"push"}, git.Heads+branch
	if lease != "" {
		args = append(args, "--force-with-lease="+branch+":"+lease)
	}
	shown := git.Line(append(args, remote, branch)...)
	if c.git.Setting("branch."+branch+".merge") == "" {
		args = append(args, "--set-upstream")
	}
	fetch := git.Line("fetch", "--quiet", remote, git.Refspec(remote, branch))
	tracking := shell.Line(git.Tracking(remote, branch))
	// git notes the push only for a branch that the remote is set to fetch.
	return running(shown, "at=$("+git.Line("rev-parse", ref)+")",
		git.Line(append(args, "--progress", remote, ref+":"+ref)...)+" || { "+fetch+" 2>/dev/null || :; exit 1; }",
		"git merge-base --is-ancestor $at "+tracking+" 2>/dev/null || git update-ref "+tracking+" $at")
}

// bring merges a branch as its remote has it now, and also the local one if that is asked for or is all there is.
func (c *checkout) bring(remote, branch string, local bool) (plan, error) {
	if slices.ContainsFunc(c.git.Status(), func(file git.Uncommitted) bool { return !file.Untracked() }) {
		return plan{}, agents.Problemf(git.CodeDirty, "A merge could mix with the uncommitted changes.").
			WithRemedy("Commit them first.")
	}
	merge := func(ref string) string {
		return git.Line("merge", "--no-edit", "--commit", "--no-squash", "--ff", "--no-autostash",
			"--no-overwrite-ignore", ref)
	}
	shown, lines := git.Line("merge", branch), []string{}
	if fetched := c.git.RemoteTip(remote, branch) != ""; fetched {
		shown = git.Line("pull", "--no-rebase", remote, branch)
		lines = append(lines, git.Line("fetch", "--progress", remote, git.Refspec(remote, branch)),
			merge(git.Tracking(remote, branch)))
	}
	if len(lines) == 0 || local && c.git.Tip(branch) != "" {
		lines = append(lines, merge(git.Heads+branch))
	}
	return running(shown, lines...), nil
}

// moveToNewBranch also sets the old branch back to its remote's, since the new one has its commits.
func (c *checkout) moveToNewBranch() plan {
	create := git.Line("switch", "--no-track", "-c", c.git.FreeBranch(git.BranchFor(c.state.Title, c.state.ID)))
	if c.Branch == "" || c.Pushed == "" {
		return running(create, create)
	}
	return running(create, create, git.Line("update-ref", git.Heads+c.Branch, c.Pushed, c.Head))
}

// planCleanUp brings the base up to date. The worktree is removed after that, if it is still as it is now.
func (s *Service) planCleanUp(ctx context.Context, c *checkout, r *run) (p plan, err error) {
	if err := c.checkNothingIsLost(ctx); err != nil {
		return p, err
	}
	lines, dir, tracking := []string{":"}, c.git.Dir, git.Tracking(c.baseRemote, c.Base)
	holder := c.git.CheckoutOf(c.Base)
	if c.worktree != nil {
		review, err := s.Worktrees.Review(ctx, c.worktree.ID)
		if err != nil {
			return p, err
		}
		r.Version, dir = review.Content, cmp.Or(holder, c.worktree.Repository)
	} else if holder == "" {
		lines, holder = []string{git.Line("switch", "--no-overwrite-ignore", c.Base)}, dir
	}
	shown := git.Line("switch", c.Base)
	if c.remoteBase != "" {
		shown = git.Line("pull", "--ff-only", c.baseRemote, c.Base)
		lines = append(lines, git.Line("fetch", "--progress", c.baseRemote, git.Refspec(c.baseRemote, c.Base)))
		if holder == "" {
			lines = append(lines, git.Line("fetch", ".", tracking+":"+git.Heads+c.Base))
		} else if busy := s.Worktrees.AtRest(ctx, holder); busy != nil {
			lines = append(lines, shell.Line("echo", "An agent is at work in "+holder), "exit 1")
		} else {
			lines = append(lines, git.Line("-C", holder, "merge", "--ff-only", "--no-autostash",
				"--no-overwrite-ignore", tracking))
		}
	} else if c.worktree != nil {
		shown = git.Line("worktree", "remove", c.worktree.Path)
	}
	p = running(shown, lines...)
	p.dir = dir
	return p, nil
}

// checkNothingIsLost looks for work that the merge did not take.
func (c *checkout) checkNothingIsLost(ctx context.Context) error {
	if c.worktree == nil {
		return nil
	}
	unmerged := git.Unsaved(ctx, c.git.Dir)
	if own := c.git.Tip(c.worktree.Branch); !c.worktree.Borrowed &&
		c.git.Count(own, c.Head, c.localBase, c.remoteBase) > 0 {
		unmerged = append(unmerged, "the branch "+c.worktree.Branch)
	}
	if len(unmerged) == 0 {
		return nil
	}
	return agents.Problemf(git.CodeDirty, "The worktree still holds work that is not merged: %s.",
		agents.Some(unmerged)).
		WithRemedy("Save that first. To give it up, discard the worktree from Worktrees.")
}
