package worktree

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"

	"perch/agents"
	"perch/agents/folder"
	"perch/agents/git"
	"perch/store"
)

// Review is what a worktree holds and its base does not: what a merge brings, and what discarding loses.
type Review struct {
	Worktree
	Diffs   []agents.Diff `json:"diffs" doc:"Since it left the base, whether committed or not."`
	Commits []string      `json:"commits" doc:"The subjects of those that the base lacks, the newest first."`
	Ignored []string      `json:"ignored" doc:"Files and folders that git ignores. No merge takes them."`
	Nested  []string      `json:"nested,omitempty" doc:"Submodules and other repositories inside. No merge takes their files or commits, and no diff shows them."`
	Missing bool          `json:"missing,omitempty" doc:"The folder is gone, so this describes the branch alone."`
	Version string        `json:"version" doc:"Pass it to a merge or a discard, which is refused if the worktree has changed."`
	// Content serves as a version too. It stays the same when the base takes the commits in.
	Content string `json:"-"`
}

type inspection struct {
	Review
	*git.Repo
	head, tree, fork, baseTip string // tree has the files as they are, and fork is where the branch left the base
	// since is fork, or a later commit that only the remote's base has.
	since string
}

func inspect(ctx context.Context, w Worktree) (inspection, error) {
	r := inspection{Review: Review{Worktree: w, Diffs: []agents.Diff{}, Commits: []string{}, Ignored: []string{}}}
	_, err := os.Stat(w.Path)
	r.Missing = os.IsNotExist(err)
	if r.Missing {
		r.Repo = git.At(ctx, w.Repository)
		if folder.CheckoutTop(w.Repository) == w.Repository {
			r.Repo = git.Open(ctx, w.Repository)
			r.head = r.Tip(w.Branch)
		}
		r.tree = r.head
		if r.head == "" {
			return r, r.Err
		}
	} else if w.Repository == "" {
		// With no repository to compare it with, all that it holds would be lost.
		r.Repo = git.At(ctx, w.Path)
		inside, err := os.ReadDir(w.Path)
		for _, entry := range inside {
			r.Ignored = append(r.Ignored, entry.Name())
		}
		r.Version = store.Hash(fmt.Append(nil, r.Ignored))
		return r, err
	} else {
		r.Repo = git.Open(ctx, w.Path)
		r.Run("rev-parse", "--git-dir")
		if r.Err != nil && strings.Contains(r.Err.Error(), "not a git repository") {
			return r, agents.Problemf(git.CodeFailed, "%s has lost its link to the repository %s.", w.Path,
				w.Repository).
				WithRemedy(
					"Run `git worktree repair` in the repository. " +
						"If that is gone, save what you need, delete the folder, and discard again.")
		}
		r.head, r.Ignored = r.Run("rev-parse", "HEAD"), append(r.Ignored, r.IgnoredPaths(".")...)
		r.tree, r.Nested = r.Tree()
	}
	// The agent may have left the branch, whose commits a discard would lose too.
	commits := []string{"log", "-z", "--format=%s", "--max-count=1000", r.head, cmp.Or(r.Tip(w.Branch), r.head)}
	r.baseTip = r.Tip(w.Base)
	if r.baseTip != "" {
		r.fork, _ = r.Ask("merge-base", r.baseTip, r.head)
		commits = append(commits, "^"+r.baseTip)
	}
	if fetched := r.RemoteTip(r.RemoteOf(w.Base), w.Base); fetched != "" {
		r.since, _ = r.Ask("merge-base", r.head, fetched, cmp.Or(r.baseTip, fetched))
		commits = append(commits, "^"+fetched)
	}
	r.since = cmp.Or(r.since, r.fork, r.head)
	r.fork, r.Commits = cmp.Or(r.fork, r.head), append(r.Commits, r.List(append(commits, "--")...)...)
	r.Content = store.Hash(fmt.Append(nil, r.head, r.Tip(w.Branch), r.tree, r.Ignored, r.Nested))
	r.Version = store.Hash(fmt.Append(nil, r.Content, r.Commits))
	return r, r.Err
}

// Review changes no file, index or branch.
func (s *Service) Review(ctx context.Context, id string) (Review, error) {
	w, err := s.get(ctx, id)
	if err != nil {
		return Review{}, err
	}
	r, err := inspect(ctx, w)
	if err != nil || r.head == "" {
		return r.Review, err
	}
	r.Diffs = r.Compare(r.since, r.tree, r.Entries(r.since, r.tree))
	return r.Review, r.Err
}

// withReviewed acts on a worktree that is at rest and as it was reviewed. The act outlives its request.
func (s *Service) withReviewed(
	ctx context.Context, id, version string, act func(context.Context, inspection) error,
) error {
	w, err := s.get(ctx, id)
	if err != nil {
		return err
	}
	leave, err := s.holdPlace(ctx, w.Path)
	if err != nil {
		return err
	}
	defer leave()
	release, err := s.locks.Take(ctx, w.Repository)
	if err != nil {
		return err
	}
	defer release()
	ctx = context.WithoutCancel(ctx)
	if err := s.AtRest(ctx, w.Path); err != nil {
		return err
	}
	r, err := inspect(ctx, w)
	if err != nil {
		return err
	} else if version != r.Version && version != cmp.Or(r.Content, r.Version) {
		return agents.Problemf(CodeStale, "The worktree has changed since you reviewed it, so nothing was done.").
			WithRemedy("Look at it again.")
	}
	defer s.Changed("worktrees")
	return act(ctx, r)
}
