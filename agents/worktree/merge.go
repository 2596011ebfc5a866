package worktree

import (
	"cmp"
	"context"
	"strings"

	"perch/agents"
	"perch/agents/git"
	"perch/agents/shell"
)

// Merge commits what is uncommitted and brings the branch into its base, with the person's own git.
func (s *Service) Merge(ctx context.Context, id, version, message string) error {
	return s.withReviewed(ctx, id, version, func(ctx context.Context, r inspection) error {
		state, _ := s.Sessions.Get(ctx, id) // It may have been deleted.
		script, err := s.mergeScript(ctx, r, cmp.Or(strings.TrimSpace(message), state.Title, "Work on "+r.Branch))
		if err != nil {
			return err
		}
		state.Spec.Dir = cmp.Or(state.Spec.Dir, r.Path)
		settings, err := s.Guard(ctx, state, s.Git.Login.Environ(ctx))
		if err != nil {
			return err
		}
		return s.Git.Run(ctx, r.Path, script, nil, settings...)
	})
}

// MergeScript is Merge for a caller that runs it, in the worktree.
func (s *Service) MergeScript(ctx context.Context, w Worktree) (string, error) {
	r, err := inspect(ctx, w)
	if err != nil {
		return "", err
	}
	return s.mergeScript(ctx, r, "Work on "+r.Branch)
}

// mergeScript tries the merge first, so that a refusal leaves both checkouts as they were.
func (s *Service) mergeScript(ctx context.Context, r inspection, message string) (string, error) {
	if r.Missing || r.baseTip == "" {
		return "", agents.Problemf(agents.CodeNotFound, "The worktree's folder, or the branch %s, is gone.", r.Base).
			WithRemedy("Push the branch instead, or merge it in a terminal.")
	} else if r.UnderWay() != "" || len(r.List("ls-files", "-z", "--unmerged")) > 0 || r.Rebasing(r.Branch) {
		return "", agents.Problemf(CodeConflict, "A merge or rebase is under way in the worktree.").
			WithRemedy("Ask the agent to finish it.")
	} else if r.Rebasing(r.Base) {
		return "", agents.Problemf(CodeDirty, "Nothing was merged, since %s is being rebased.", r.Base).
			WithRemedy("Finish or abort the rebase, then merge again.")
	}
	var lines []string
	commit := r.head
	if r.tree != r.Run("rev-parse", r.head+"^{tree}") {
		commit = r.Trial(r.tree, r.head)
		lines = []string{"git add -A", git.Line("commit", "-m", message)}
	}
	if err := r.checkMerge(commit); err != nil {
		return "", err
	}
	subject := shell.Line("Merge branch '" + r.Branch + "'")
	if checkout := r.CheckoutOf(r.Base); checkout != "" {
		if err := cmp.Or(s.AtRest(ctx, checkout), clean(git.Open(ctx, checkout))); err != nil {
			return "", err
		}
		return git.Script(append(lines, "work=$(git rev-parse HEAD)", shell.Line("cd", checkout),
			"git merge --commit --no-squash --no-autostash --no-overwrite-ignore -m "+subject+
				" $work || { git merge --abort 2>/dev/null; exit 1; }")...), r.Err
	}
	lines = append(lines, "merged=$(git rev-parse HEAD)")
	if r.fork != r.baseTip {
		lines = append(lines, "tree=$(git merge-tree --write-tree "+r.baseTip+" HEAD)",
			`sign=; [ "$(git config --bool commit.gpgSign)" != true ] || sign=-S`,
			"merged=$(git commit-tree $sign -m "+subject+" -p "+r.baseTip+" -p HEAD $tree)")
	}
	return git.Script(append(lines, git.Line("update-ref", git.Heads+r.Base)+" $merged "+r.baseTip)...), r.Err
}

func (r inspection) checkMerge(commit string) error {
	if r.Err == nil && commit == r.fork {
		return agents.Problemf(agents.CodeInvalid, "%s already has all of this work.", r.Base).
			WithRemedy("Remove the worktree if you are done with it.")
	} else if r.fork == r.baseTip {
		return r.Err
	}
	output, clean := r.Ask("merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", r.baseTip, commit)
	result := git.Fields(output)
	if r.Err != nil || len(result) == 0 {
		return agents.Problemf(git.CodeFailed, "The merge could not be tried: %v", r.Err).
			WithRemedy("Merging needs git 2.38 or later.")
	} else if !clean {
		return agents.Problemf(CodeConflict, "Nothing was merged, since it conflicts with %s in %s.", r.Base,
			agents.Some(result[1:])).WithRemedy("Update from base, and have the agent resolve the conflicts.")
	}
	return nil
}

// clean passes over untracked files, which git itself never overwrites.
func clean(g *git.Repo) error {
	var dirty []string
	for _, file := range g.Status() {
		if !file.Untracked() {
			dirty = append(dirty, file.Path)
		}
	}
	if work := g.UnderWay(); work != "" {
		dirty = []string{"a " + work + " is under way"}
	}
	if g.Err != nil || len(dirty) == 0 {
		return g.Err
	}
	return agents.Problemf(CodeDirty, "Nothing was merged, since %s has uncommitted changes: %s.", g.Dir,
		agents.Some(dirty)).WithRemedy("Commit or stash them, then merge again.")
}
