package mirror

import (
	"context"
	"os"
	"path/filepath"

	"perch/agents"
	"perch/agents/git"
)

// CheckAtRest refuses while a merge or the like has stopped inside. Outside, its conflicts look like any edit.
func (m Mirror) CheckAtRest() error {
	for name, what := range map[string]string{
		"MERGE_HEAD": "merge", "rebase-merge": "rebase", "rebase-apply": "rebase", "CHERRY_PICK_HEAD": "cherry-pick",
		"REVERT_HEAD": "revert",
	} {
		_, inside := os.Lstat(filepath.Join(m.Own(), name))
		if _, outside := os.Lstat(filepath.Join(m.GitDir, name)); inside == nil && outside != nil {
			return agents.Problemf(git.CodeConflict, "A %s is unfinished inside the container.", what).
				WithRemedy("Ask the agent to finish it, or run `!git " + what + " --abort`.")
		}
	}
	return nil
}

// CheckNested refuses while the owner's git would obey the config of a repository inside the checkout.
func (m Mirror) CheckNested(ctx context.Context) error {
	dir, key, err := git.NestedProgram(ctx, m.Top)
	if key == "" {
		return err
	}
	return agents.Problemf(agents.CodeUntrusted,
		"%s is a repository whose config sets %s, which your git would obey outside the container.", dir, key).
		WithRemedy("Remove that setting or that repository with Run outside, and take the step again.")
}
