package worktree

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"perch/agents"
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
	*git
	head, tree, fork, baseTip string // tree has the files as they are, and fork is where the branch left the base
}

func inspect(ctx context.Context, w Worktree) (inspection, error) {
	r := inspection{Review: Review{Worktree: w, Diffs: []agents.Diff{}, Commits: []string{}, Ignored: []string{}}}
	_, err := os.Stat(w.Path)
	if r.Missing = os.IsNotExist(err); r.Missing {
		if r.git = newGit(ctx, w.Repository); rootOf(w.Repository) == w.Repository {
			r.git = inRepository(ctx, w.Repository)
			r.head = r.tip(w.Branch)
		}
		if r.tree = r.head; r.head == "" {
			return r, r.err
		}
	} else {
		r.git = inRepository(ctx, w.Path)
		if r.run("rev-parse", "--git-dir"); r.err != nil && strings.Contains(r.err.Error(), "not a git repository") {
			return r, problem(CodeGitFailed, "Run `git worktree repair` in the repository. If that is gone, save what you need, delete the folder, and discard again.",
				"%s has lost its link to the repository %s.", w.Path, w.Repository)
		}
		r.head, r.Ignored = r.run("rev-parse", "HEAD"), append(r.Ignored, r.ignored()...)
		r.withIndex(func() {
			r.run("add", "--all")
			r.tree = r.run("write-tree")
		})
		r.Nested = r.nested(r.tree)
	}
	// The agent may have left the branch, whose commits a discard would lose too.
	commits := []string{"log", "-z", "--format=%s", "--max-count=1000", r.head, cmp.Or(r.tip(w.Branch), r.head)}
	if r.baseTip = r.tip(w.Base); r.baseTip != "" {
		r.fork, _ = r.ask("merge-base", r.baseTip, r.head)
		commits = append(commits, "--not", r.baseTip)
	}
	r.fork, r.Commits = cmp.Or(r.fork, r.head), append(r.Commits, r.list(append(commits, "--")...)...)
	r.Version = store.Hash(fmt.Append(nil, r.head, r.tree, r.Commits, r.Ignored, r.Nested))
	return r, r.err
}

// nested lists the folders that a tree holds only as a commit's id, unless they are empty.
func (g *git) nested(tree string) (paths []string) {
	for _, line := range g.list("ls-tree", "-r", "-d", "-z", tree) {
		if _, name, _ := strings.Cut(line, "\t"); strings.HasPrefix(line, gitlink) {
			if inside, err := os.ReadDir(filepath.Join(g.dir, name)); len(inside) > 0 || os.IsPermission(err) {
				paths = append(paths, name)
			}
		}
	}
	return paths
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
	r.Diffs = r.diffs(r.fork, r.tree, r.entries(r.fork, r.tree))
	return r.Review, r.err
}

// withReviewed acts on a worktree that is at rest and as it was reviewed. The act outlives its request.
func (s *Service) withReviewed(ctx context.Context, id, version string, act func(context.Context, inspection) error) error {
	w, err := s.get(ctx, id)
	if err != nil {
		return err
	}
	release, err := s.lock(ctx, w.Repository)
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
		return problem(CodeStale, "Look at it again.", "The worktree has changed since you reviewed it, so nothing was done.")
	}
	defer s.Changed("worktrees")
	return act(ctx, r)
}

// Merge commits what is uncommitted and brings the branch into its base. A refusal leaves both as they were.
func (s *Service) Merge(ctx context.Context, id, version, message string) error {
	return s.withReviewed(ctx, id, version, func(ctx context.Context, r inspection) error {
		if r.Missing || r.baseTip == "" {
			return problem(agents.CodeNotFound, "Merge the branch in a terminal.", "The worktree's folder, or the branch %s, is gone.", r.Base)
		}
		_, merging := r.ask("rev-parse", "--verify", "--quiet", "MERGE_HEAD")
		if merging || len(r.list("ls-files", "-z", "--unmerged")) > 0 || r.rebasing(r.Branch) {
			return problem(CodeConflict, "Ask the agent to finish it.", "A merge or rebase is under way in the worktree.")
		} else if r.rebasing(r.Base) {
			return problem(CodeDirty, "Finish or abort the rebase, then merge again.", "Nothing was merged, since %s is being rebased.", r.Base)
		}
		var target *git
		if checkout := r.checkoutOf(r.Base); checkout != "" {
			target = inRepository(ctx, checkout)
			if err := cmp.Or(s.atRest(ctx, checkout), target.clean()); err != nil {
				return err
			}
		}
		commit := r.head
		if r.tree != r.run("rev-parse", r.head+"^{tree}") {
			state, _ := s.Sessions.Get(ctx, id)
			commit = r.commit(cmp.Or(strings.TrimSpace(message), state.Title, "Work on "+r.Branch), r.tree, "-p", r.head)
		}
		merged, err := r.merged(commit)
		if err != nil {
			return err
		}
		if target == nil {
			r.run("update-ref", "-m", "merge "+r.Branch, heads+r.Base, merged, r.baseTip)
		} else if target.run("merge", "--quiet", "--ff-only", "--no-autostash", "--no-overwrite-ignore", merged); target.err != nil {
			return target.err
		}
		r.run("reset", "--quiet", commit, "--")
		return r.err
	})
}

// merged is a commit that holds both the base and this one. It moves no branch.
func (r inspection) merged(commit string) (string, error) {
	if r.err == nil && commit == r.fork {
		return "", problem(agents.CodeInvalid, "Discard the worktree if you are done with it.", "%s already has all of this work.", r.Base)
	} else if r.fork == r.baseTip {
		return commit, r.err
	}
	output, clean := r.ask("merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", r.baseTip, commit)
	result := fields(output)
	if r.err != nil || len(result) == 0 {
		return "", problem(CodeGitFailed, "Merging needs git 2.38 or later.", "The merge could not be tried: %v", r.err)
	} else if !clean {
		return "", problem(CodeConflict, "Ask the agent to merge "+r.Base+" into its branch, then try again.",
			"Nothing was merged, since it conflicts with %s in %s.", r.Base, some(result[1:]))
	}
	merged := r.commit("Merge branch '"+r.Branch+"'", result[0], "-p", r.baseTip, "-p", commit)
	return merged, r.err
}

func (g *git) commit(message string, args ...string) string {
	return strings.TrimSpace(g.feed(message+"\n", append([]string{"commit-tree", "--no-gpg-sign"}, args...)...))
}

func (g *git) clean() error {
	dirty := g.list("status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal", "--ignore-submodules=dirty")
	if g.err != nil || len(dirty) == 0 {
		return g.err
	}
	for i := range dirty {
		dirty[i] = dirty[i][len("XY "):]
	}
	return problem(CodeDirty, "Commit or stash them, then merge again.", "Nothing was merged, since %s has uncommitted changes: %s.", g.dir, some(dirty))
}
