package git

import (
	"cmp"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"perch/agents"
)

// Heads is the prefix of a local branch's full name.
const Heads = "refs/heads/"

// FreeBranch is a name like the wanted one that no branch has, here or on a remote, and that is not one to avoid.
func (g *Repo) FreeBranch(wanted string, avoid ...string) string {
	refs := strings.Fields(g.Run("for-each-ref", "--format=%(refname)", Heads, "refs/remotes/"))
	if group, _, nested := strings.Cut(wanted, "/"); nested && slices.Contains(refs, Heads+group) {
		wanted = strings.ReplaceAll(wanted, "/", "-")
	}
	for n, name := 2, wanted; ; n, name = n+1, wanted+"-"+strconv.Itoa(n) {
		taken := func(ref string) bool { return strings.Contains(strings.ToLower(ref)+"/", "/"+name+"/") }
		if !slices.Contains(avoid, name) && !slices.ContainsFunc(refs, taken) {
			return name
		}
	}
}

var word = regexp.MustCompile(`[\pL\d]+`)

// BranchFor names a branch after a title's first words, or after an id if it has none.
func BranchFor(title, id string) string {
	const most = 40
	name := ""
	for _, next := range word.FindAllString(strings.ToLower(strings.ReplaceAll(title, "'", "")), -1) {
		if slices.Contains([]string{"a", "an", "the"}, next) {
			continue
		} else if name != "" && len(name)+len(next) >= most {
			break
		}
		name += "-" + agents.Head(next, most)
	}
	return "perch/" + cmp.Or(strings.TrimPrefix(name, "-"), id[:8])
}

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

// Trial makes a commit that no branch has, to try something with.
func (g *Repo) Trial(tree, parent string) string {
	return g.Run("-c", "user.name=perch", "-c", "user.email=perch@localhost", "commit-tree", "--no-gpg-sign",
		"-m", "Trial", "-p", parent, tree)
}
