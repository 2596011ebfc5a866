package changes

import (
	"cmp"
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"perch/agents/folder"
	"perch/agents/git"
)

// checkout is git for one of a session's folders, which may lie below the top.
type checkout struct {
	*git.Repo
	root, below  string
	head, branch string // head is empty before the first commit
}

// openCheckout is nil for a folder that is in no repository, or that its repository ignores.
func openCheckout(ctx context.Context, root string) *checkout {
	top := folder.CheckoutTop(root)
	if top == "" {
		return nil
	}
	repo := &checkout{Repo: git.Look(ctx, top), root: root}
	repo.below, _ = filepath.Rel(top, root)
	if repo.below != "." && repo.Ignores(repo.below) {
		return nil
	}
	return repo
}

// name turns one of git's paths into one from the folder.
func (r *checkout) name(fromTop string) string {
	return strings.TrimSuffix(strings.TrimPrefix(fromTop, r.below+"/"), "/")
}

// fromGit fills in the paths that may differ from the scope's commit.
func (c *comparison) fromGit(ctx context.Context, repo *checkout, sources map[string]earlier) error {
	limits := []string{"--"}
	for _, name := range c.places(repo.root) {
		limits = append(limits, ":(literal)"+path.Join(repo.below, name))
	}
	if len(limits) == 1 {
		return repo.Err
	}
	repo.status(limits, sources)
	c.heads[repo.root] = repo.head
	if c.Scope == Uncommitted || repo.head == "" {
		return repo.Err
	}
	base, looked := c.look.Heads[repo.root]
	if looked && base == "" {
		base = repo.Run("hash-object", "-t", "tree", "--stdin")
	} else if looked {
		_, looked = repo.Ask("rev-parse", "-q", "--verify", base+"^{commit}")
	}
	if !looked {
		var err error
		if base, err = c.fork(ctx, repo); err != nil {
			return err
		}
	}
	diffTree := append([]string{"diff-tree", "-r", "-z", "--no-renames", "--raw", base, repo.head}, limits...)
	for entry := range slices.Chunk(repo.List(diffTree...), 2) {
		if f := strings.Fields(strings.TrimPrefix(entry[0], ":")); len(entry) == 2 && len(f) == 5 {
			source := earlier{object: git.Object{Mode: f[0], ID: f[2]}}
			if _, dirty := sources[repo.name(entry[1])]; !dirty {
				source.committed = git.Object{Mode: f[1], ID: f[3]}
			}
			sources[repo.name(entry[1])] = source
		}
	}
	return repo.Err
}

// status finds HEAD, and what HEAD has at each path that differs from it.
func (r *checkout) status(limits []string, sources map[string]earlier) {
	status := []string{"status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames",
		"--untracked-files=all", "--ignore-submodules=dirty"}
	for _, line := range r.List(append(status, limits...)...) {
		kind, rest, _ := strings.Cut(line, " ")
		switch kind {
		case "#":
			key, value, _ := strings.Cut(rest, " ")
			if key == "branch.oid" && value != "(initial)" {
				r.head = value
			} else if key == "branch.head" {
				r.branch = value
			}
		case "1":
			if f := strings.SplitN(rest, " ", 8); len(f) == 8 {
				sources[r.name(f[7])] = earlier{object: git.Object{Mode: f[2], ID: f[5]}}
			}
		case "u":
			if f := strings.SplitN(rest, " ", 10); len(f) == 10 {
				sources[r.name(f[9])] = earlier{object: git.Object{Mode: f[3], ID: f[7]}}
			}
		case "?":
			// A file that was taken out of the index is listed twice.
			if _, known := sources[r.name(rest)]; !known {
				sources[r.name(rest)] = earlier{}
			}
		}
	}
}

// fork is the commit at which the branch left its base, or HEAD if it has none. The base of a worktree is known. That
// of any other branch is taken to be the repository's default branch, here or at origin, whichever it left later.
func (c *comparison) fork(ctx context.Context, repo *checkout) (string, error) {
	const origin = "refs/remotes/origin/"
	worktrees, err := c.service.Worktrees(ctx)
	if err != nil {
		return "", err
	}
	names := []string{"main", "master", "trunk"}
	if ref, known := repo.Ask("symbolic-ref", "-q", origin+"HEAD"); known {
		names = slices.Insert(names, 0, strings.TrimPrefix(ref, origin))
	}
	for _, w := range worktrees {
		if w.Base != "" && folder.CheckoutTop(w.Path) == repo.Dir {
			names = slices.Insert(names, 0, w.Base)
		}
	}
	list := []string{"for-each-ref", "--format=%(refname)"}
	for _, name := range names {
		list = append(list, git.Heads+name, origin+name)
	}
	existing := strings.Fields(repo.Run(list...))
	for _, name := range names {
		refs := slices.DeleteFunc([]string{git.Heads + name, origin + name}, func(ref string) bool {
			return !slices.Contains(existing, ref) || ref == git.Heads+repo.branch
		})
		if len(refs) == 0 && name != repo.branch {
			continue
		} else if len(refs) == 0 {
			break
		}
		fork, related := repo.Ask(append([]string{"merge-base", repo.head}, refs...)...)
		if related && c.Scope == Branch && folder.Within(c.dir, repo.root) {
			c.Base = strings.TrimPrefix(strings.TrimPrefix(refs[0], git.Heads), "refs/remotes/")
		}
		return cmp.Or(fork, repo.head), repo.Err
	}
	return repo.head, repo.Err
}
