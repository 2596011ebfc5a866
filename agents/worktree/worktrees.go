package worktree

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"perch/agents"
	"perch/agents/folder"
	"perch/agents/session"
)

// Worktree is a checkout that perch made for a session. It stays until it is discarded, even if the session is deleted.
type Worktree struct {
	ID         string `json:"id" doc:"That of the session which it was made for."`
	Path       string `json:"path"`
	Repository string `json:"repository"`
	Branch     string `json:"branch"`
	Base       string `json:"base" doc:"The branch that it started from, and merges into."`
}

// List returns the worktrees, the newest first.
func (s *Service) List(ctx context.Context) ([]Worktree, error) {
	all := []Worktree{}
	err := s.Store.Query(ctx, func(rows *sql.Rows) (bool, error) {
		var w Worktree
		err := rows.Scan(&w.ID, &w.Path, &w.Repository, &w.Branch, &w.Base)
		all = append(all, w)
		return true, err
	}, `SELECT id, path, repository, branch, base FROM worktrees ORDER BY rowid DESC`)
	return all, err
}

func (s *Service) get(ctx context.Context, id string) (Worktree, error) {
	all, err := s.List(ctx)
	if i := slices.IndexFunc(all, func(w Worktree) bool { return w.ID == id }); i >= 0 {
		return all[i], err
	}
	return Worktree{}, cmp.Or[error](err, problem(agents.CodeNotFound, "It may have been discarded.", "There is no such worktree."))
}

func (s *Service) create(ctx context.Context, id, dir string, request session.NewWorktree) (string, error) {
	root, checkout := rootOf(dir), folder.Checkout(dir)
	if checkout.Repository == "" {
		return "", problem(agents.CodeBadFolder, "Choose a repository, or start without a worktree.", "%s is not in a git repository.", dir)
	}
	w := Worktree{
		ID: id, Repository: checkout.Repository, Path: filepath.Join(s.Dir, "worktrees", id[:8], filepath.Base(checkout.Repository)),
		Branch: cmp.Or(strings.Join(strings.Fields(request.Branch), "-"), "perch/"+id[:8]),
		Base:   cmp.Or(strings.TrimSpace(request.Base), checkout.Branch),
	}
	release, err := s.lock(ctx, w.Repository)
	if err != nil {
		return "", err
	}
	defer release()
	g := inRepository(ctx, root)
	_, valid := g.ask("check-ref-format", heads+w.Branch)
	switch taken, start := g.tip(w.Branch) != "", g.tip(w.Base); {
	case g.err != nil:
		return "", g.err
	case !valid || strings.HasPrefix(w.Branch, "-"):
		return "", problem(agents.CodeInvalid, "Use letters, digits, dashes and slashes.", "%q cannot be the name of a branch.", w.Branch)
	case taken:
		return "", problem(agents.CodeInvalid, "Choose another name.", "The branch %s exists already.", w.Branch)
	case w.Base == "":
		return "", problem(agents.CodeInvalid, "Name the base branch.", "%s is not on a branch.", root)
	case start == "":
		return "", problem(agents.CodeInvalid, "Name a local branch that has a commit.", "There is no branch %q to start from.", w.Base)
	}
	// The row comes first, so that whatever a crash leaves can be discarded.
	if err := s.Store.Exec(ctx, `INSERT INTO worktrees VALUES (?, ?, ?, ?, ?, ?)`, w.ID, w.Path, w.Repository, w.Branch, w.Base,
		strings.TrimSpace(strings.ReplaceAll(request.Setup, "\r\n", "\n"))); err != nil {
		return "", err
	}
	defer s.Changed("worktrees")
	// The files are written apart, since the config can differ by branch and folder.
	g.run("worktree", "add", "--quiet", "--no-checkout", "--no-track", "-b", w.Branch, w.Path, heads+w.Base)
	if err = g.err; err == nil {
		inside := inRepository(ctx, w.Path)
		inside.run("reset", "--quiet", "--hard")
		err = inside.err
	}
	same := filepath.Join(w.Path, strings.TrimPrefix(dir, root))
	if err == nil {
		err = os.MkdirAll(same, 0o777)
	}
	if err != nil {
		warn(ctx, s.remove(context.WithoutCancel(ctx), w, g.err == nil))
	}
	return same, err
}

const heads = "refs/heads/"

// tip is a local branch's commit, or empty.
func (g *git) tip(branch string) string {
	if _, exists := g.ask("show-ref", "--verify", "--quiet", heads+branch); !exists {
		return ""
	}
	return g.run("show-ref", "--verify", "--hash", heads+branch)
}

// checkoutOf is where a branch is checked out, or empty.
func (g *git) checkoutOf(branch string) (path string) {
	for line := range strings.SplitSeq(g.run("worktree", "list", "--porcelain"), "\n") {
		if rest, ok := strings.CutPrefix(line, "worktree "); ok {
			path = rest
		} else if line == "branch "+heads+branch {
			return path
		}
	}
	return ""
}

// rebasing reports whether any checkout is rebasing a branch. It is then checked out nowhere, and an abort sets it back.
func (g *git) rebasing(branch string) bool {
	common := g.run("rev-parse", "--path-format=absolute", "--git-common-dir")
	if g.err != nil {
		return false
	}
	files := os.DirFS(common)
	main, _ := fs.Glob(files, "rebase-*/head-name")
	linked, _ := fs.Glob(files, "worktrees/*/rebase-*/head-name")
	return slices.ContainsFunc(append(main, linked...), func(name string) bool {
		content, _ := fs.ReadFile(files, name)
		return strings.TrimSpace(string(content)) == heads+branch
	})
}

// Discard removes a worktree and its branch, if they are as they were reviewed, and archives its sessions.
func (s *Service) Discard(ctx context.Context, id, version string) error {
	return s.withReviewed(ctx, id, version, func(ctx context.Context, r inspection) error {
		var inside []string
		err := s.Store.Query(ctx, func(rows *sql.Rows) (bool, error) {
			var id, dir string
			err := rows.Scan(&id, &dir)
			if within(dir, r.Path) {
				inside = append(inside, id)
			}
			return true, err
		}, `SELECT id, dir FROM sessions`)
		for _, id := range inside {
			_, changeErr := s.Sessions.Change(ctx, session.Caller{}, id, session.Changes{Archived: new(true)})
			err = errors.Join(err, changeErr, s.Sessions.Park(ctx, id))
		}
		if err != nil {
			return err
		}
		if err := s.remove(ctx, r.Worktree, true); err != nil {
			return err
		}
		sh, release, err := s.openShadow(ctx, r.Path)
		if err != nil {
			return err
		}
		defer release()
		return s.forget(sh, "true")
	})
}

func (s *Service) remove(ctx context.Context, w Worktree, withBranch bool) error {
	if err := os.RemoveAll(w.Path); err != nil {
		return err
	}
	if _, err := os.Stat(w.Repository); err == nil {
		// This fails only for a worktree that git has already forgotten.
		inRepository(ctx, w.Repository).run("worktree", "remove", "--force", "--force", w.Path)
		g := inRepository(ctx, w.Repository)
		if withBranch && g.tip(w.Branch) != "" && g.checkoutOf(w.Branch) == "" {
			g.run("branch", "--quiet", "-D", "--", w.Branch)
		}
		if g.err != nil {
			return g.err
		}
	}
	_ = os.Remove(filepath.Dir(w.Path))
	defer s.Changed("worktrees")
	return s.Store.Exec(ctx, `DELETE FROM worktrees WHERE id = ?`, w.ID)
}
