package worktree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"perch/agents"
	"perch/agents/forge"
	"perch/agents/git"
)

// fetchTime is how long a new worktree waits for its remote.
const fetchTime = 20 * time.Second

// fromBase plans a new branch. One that p has already is from an earlier life of the worktree, and is not used again.
func (s *Service) fromBase(ctx context.Context, p *plan, branch, title string) error {
	if p.unnamed = branch == ""; p.unnamed {
		branch = p.FreeBranch(git.BranchFor(title, p.ID), p.Branch)
	}
	p.Branch = branch
	if err := p.checkFree(branch); err != nil {
		return err
	} else if p.Base == "" {
		return agents.Problemf(agents.CodeInvalid, "%s is not on a branch.", p.Dir).WithRemedy("Name the base branch.")
	} else if p.checkName(p.Base) == nil {
		s.refresh(ctx, p, p.Base)
	}
	local, fetched := p.Tip(p.Base), p.RemoteTip(p.remote, p.Base)
	p.start = cmp.Or(fetched, local)
	switch {
	case p.start == "":
		return agents.Problemf(agents.CodeInvalid, "There is no branch %q to start from.", p.Base).
			WithRemedy("Name a branch that has a commit.")
	case p.Contains(local, fetched):
		p.start = local
	case local != "" && fetched != "" && !p.Contains(fetched, local):
		p.notices = append(p.notices, agents.Problemf("base_diverged",
			"This starts from %s/%s, without the commits that only your own %[2]s has.", p.remote, p.Base).
			WithRemedy("If it needs them, run `!git merge "+p.Base+"`."))
	}
	return nil
}

// refresh fetches a branch, and leaves a notice if it cannot.
func (s *Service) refresh(ctx context.Context, p *plan, branch string) {
	if p.remote == "" {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, fetchTime)
	defer cancel()
	err := s.Git.Refresh(ctx, p.Dir, p.remote, branch)
	if err == nil || agents.HasCode(err, git.CodeNoBranch) {
		return
	}
	why := "It took too long."
	if problem, worded := errors.AsType[*agents.Problem](err); worded {
		why = problem.Detail
	}
	p.notices = append(p.notices, agents.Problemf("not_fetched",
		"%s could not be fetched from %s, so this may start from an old commit. %s", branch, p.remote, why).
		WithRemedy("To catch up, choose Update from base, in Changes."))
}

// fromBranch plans to go on with a branch, which it brings up to its remote if that loses nothing.
func (s *Service) fromBranch(ctx context.Context, p *plan, branch string) error {
	if p.Tip(branch) == "" {
		branch = strings.TrimPrefix(branch, p.remote+"/")
	}
	if err := p.checkName(branch); err != nil {
		return err
	} else if elsewhere := p.CheckoutOf(branch); elsewhere != "" {
		return agents.Problemf(agents.CodeInvalid, "The branch %s is checked out in %s.", branch, elsewhere).
			WithRemedy("Start the session in that folder, or make a new branch with this one as its base.")
	}
	s.refresh(ctx, p, branch)
	local, fetched := p.Tip(branch), p.RemoteTip(p.remote, branch)
	p.Branch, p.Borrowed, p.start = branch, local != "", cmp.Or(local, fetched)
	if p.Base == branch || p.Base == "" {
		p.Base = p.DefaultBranch(p.remote)
	}
	if p.start == "" {
		return agents.Problemf(agents.CodeInvalid, "There is no branch %q to go on with.", branch).
			WithRemedy("Check its name, and that the remote can be reached.")
	} else if p.Contains(fetched, local) {
		p.start = fetched
	}
	return nil
}

// fromPull plans to go on with a pull request. One from a fork is a stranger's code, so it gets nothing unasked.
func (s *Service) fromPull(ctx context.Context, p *plan, number int) error {
	repo := s.Forges.Locate(p.Addresses(p.remote)...)
	if repo == nil {
		return forge.NotConnected()
	}
	pull, err := repo.Pull(ctx, repo.Name, number)
	if err != nil {
		return forge.ProblemOf(err)
	} else if err := p.checkName(pull.Base); err != nil {
		return err
	}
	p.Base = pull.Base
	s.refresh(ctx, p, p.Base)
	if repo.Is(pull.From) {
		return s.fromBranch(ctx, p, pull.Branch)
	}
	ctx, cancel := context.WithTimeout(ctx, fetchTime)
	defer cancel()
	fetch := git.Line("fetch", "--no-recurse-submodules", p.remote, fmt.Sprintf("refs/pull/%d/head", number))
	if err := s.Git.Run(ctx, p.Dir, git.Script(fetch), nil); err != nil {
		return err
	}
	p.Branch, p.start = p.FreeBranch(fmt.Sprint("pull-", number)), p.Resolve("FETCH_HEAD")
	p.Pull, p.project.Setup, p.project.Copy = number, "", nil
	p.notices = append(p.notices, agents.Problemf("from_fork",
		"This pull request comes from a fork, so the project's set-up did not run and no ignored file was copied.").
		WithRemedy("Read its changes before you run any of its code."))
	return nil
}
