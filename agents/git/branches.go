package git

import (
	"io/fs"
	"os"
	"slices"
	"strings"
)

// Heads is the prefix of a local branch's full name.
const Heads = "refs/heads/"

// Tip is a local branch's commit, or empty.
func (g *Repo) Tip(branch string) string {
	if _, exists := g.Ask("show-ref", "--verify", "--quiet", Heads+branch); !exists {
		return ""
	}
	return g.Run("show-ref", "--verify", "--hash", Heads+branch)
}

// CheckoutOf is where a branch is checked out, or empty.
func (g *Repo) CheckoutOf(branch string) (path string) {
	for line := range strings.SplitSeq(g.Run("worktree", "list", "--porcelain"), "\n") {
		if rest, ok := strings.CutPrefix(line, "worktree "); ok {
			path = rest
		} else if line == "branch "+Heads+branch {
			return path
		}
	}
	return ""
}

// Rebasing reports whether any checkout is rebasing a branch. It is then checked out nowhere, and an abort sets it
// back.
func (g *Repo) Rebasing(branch string) bool {
	common := g.Run("rev-parse", "--path-format=absolute", "--git-common-dir")
	if g.Err != nil {
		return false
	}
	files := os.DirFS(common)
	main, _ := fs.Glob(files, "rebase-*/head-name")
	linked, _ := fs.Glob(files, "worktrees/*/rebase-*/head-name")
	return slices.ContainsFunc(append(main, linked...), func(name string) bool {
		content, _ := fs.ReadFile(files, name)
		return strings.TrimSpace(string(content)) == Heads+branch
	})
}

// Commit makes a commit that no branch has yet. args are its tree and parents.
func (g *Repo) Commit(message string, args ...string) string {
	return strings.TrimSpace(g.Feed(message+"\n", append([]string{"commit-tree", "--no-gpg-sign"}, args...)...))
}
