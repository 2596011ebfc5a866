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
}

type inspection struct {
	Review
	*git.Repo
	head, tree, fork, baseTip string // tree has the files as they are, and fork is where the branch left the base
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
		commits = append(commits, "--not", r.baseTip)
	}
	r.fork, r.Commits = cmp.Or(r.fork, r.head), append(r.Commits, r.List(append(commits, "--")...)...)
	r.Version = store.Hash(fmt.Append(nil, r.head, r.tree, r.Commits, r.Ignored, r.Nested))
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
	r.Diffs = r.Compare(r.fork, r.tree, r.Entries(r.fork, r.tree))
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
	release, err := s.locks.Take(ctx, w.Repository)
	if err != nil {
		return err
	}
	defer release()
	ctx = context.WithoutCancel(ctx)
	if err := s.atRest(ctx, w.Path); err != nil {
		return err
	}
	r, err := inspect(ctx, w)
	if err != nil {
		return err
	} else if r.Version != version {
		return agents.Problemf(CodeStale, "The worktree has changed since you reviewed it, so nothing was done.").
			WithRemedy("Look at it again.")
	}
	defer s.Changed("worktrees")
	return act(ctx, r)
}

// Merge commits what is uncommitted and brings the branch into its base. A refusal leaves both as they were.
func (s *Service) Merge(ctx context.Context, id, version, message string) error {
	return s.withReviewed(ctx, id, version, func(ctx context.Context, r inspection) error {
		if r.Missing || r.baseTip == "" {
			return agents.Problemf(agents.CodeNotFound, "The worktree's folder, or the branch %s, is gone.", r.Base).
				WithRemedy("Merge the branch in a terminal.")
		}
		_, merging := r.Ask("rev-parse", "--verify", "--quiet", "MERGE_HEAD")
		if merging || len(r.List("ls-files", "-z", "--unmerged")) > 0 || r.Rebasing(r.Branch) {
			return agents.Problemf(CodeConflict, "A merge or rebase is under way in the worktree.").
				WithRemedy("Ask the agent to finish it.")
		} else if r.Rebasing(r.Base) {
			return agents.Problemf(CodeDirty, "Nothing was merged, since %s is being rebased.", r.Base).
				WithRemedy("Finish or abort the rebase, then merge again.")
		}
		var target *git.Repo
		if checkout := r.CheckoutOf(r.Base); checkout != "" {
			target = git.Open(ctx, checkout)
			if err := cmp.Or(s.atRest(ctx, checkout), clean(target)); err != nil {
				return err
			}
		}
		commit := r.head
		if r.tree != r.Run("rev-parse", r.head+"^{tree}") {
			state, _ := s.Sessions.Get(ctx, id)
			commit = r.Commit(cmp.Or(strings.TrimSpace(message), state.Title, "Work on "+r.Branch), r.tree, "-p",
				r.head)
		}
		merged, err := r.merged(commit)
		if err != nil {
			return err
		}
		if target == nil {
			r.Run("update-ref", "-m", "merge "+r.Branch, git.Heads+r.Base, merged, r.baseTip)
		} else if target.Run("merge", "--quiet", "--ff-only", "--no-autostash", "--no-overwrite-ignore",
			merged); target.Err != nil {
			return target.Err
		}
		r.Run("reset", "--quiet", commit, "--")
		return r.Err
	})
}

// merged is a commit that holds both the base and this one. It moves no branch.
func (r inspection) merged(commit string) (string, error) {
	if r.Err == nil && commit == r.fork {
		return "", agents.Problemf(agents.CodeInvalid, "%s already has all of this work.", r.Base).
			WithRemedy("Discard the worktree if you are done with it.")
	} else if r.fork == r.baseTip {
		return commit, r.Err
	}
	output, clean := r.Ask("merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", r.baseTip, commit)
	result := git.Fields(output)
	if r.Err != nil || len(result) == 0 {
		return "", agents.Problemf(git.CodeFailed, "The merge could not be tried: %v", r.Err).
			WithRemedy("Merging needs git 2.38 or later.")
	} else if !clean {
		return "", agents.Problemf(CodeConflict, "Nothing was merged, since it conflicts with %s in %s.", r.Base,
			some(result[1:])).WithRemedy("Ask the agent to merge " + r.Base + " into its branch, then try again.")
	}
	merged := r.Commit("Merge branch '"+r.Branch+"'", result[0], "-p", r.baseTip, "-p", commit)
	return merged, r.Err
}

func clean(g *git.Repo) error {
	dirty := g.List("status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal",
		"--ignore-submodules=dirty")
	if g.Err != nil || len(dirty) == 0 {
		return g.Err
	}
	for i := range dirty {
		dirty[i] = dirty[i][len("XY "):]
	}
	return agents.Problemf(CodeDirty, "Nothing was merged, since %s has uncommitted changes: %s.", g.Dir, some(dirty)).
		WithRemedy("Commit or stash them, then merge again.")
}

// some names the first few of a list.
func some(names []string) string {
	if len(names) <= 8 {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:8], ", "), len(names)-8)
}
