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
	"perch/agents/git"
	"perch/store"
)

// Worktree is a checkout that perch made for a session. It stays until it is discarded, even if the session is deleted.
type Worktree struct {
	ID         string `json:"id" doc:"That of the session which it was made for."`
	Path       string `json:"path"`
	Repository string `json:"repository"`
	Branch     string `json:"branch"`
	Base       string `json:"base" doc:"The branch that it started from, and merges into."`
	Stray      bool   `json:"stray,omitempty" doc:"Found on disk but not in the database, as after a restore. Its base is the repository's branch."`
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
	return append(all, s.strays(all)...), err
}

// strays are the worktrees on disk that have no row. Their id is the start of the one that they had.
func (s *Service) strays(known []Worktree) (found []Worktree) {
	top := filepath.Join(s.Dir, "worktrees")
	names, _ := fs.Glob(os.DirFS(top), "*/*")
	for _, name := range names {
		w := Worktree{ID: filepath.Dir(name), Path: filepath.Join(top, name), Stray: true}
		info, err := os.Lstat(w.Path)
		if err != nil || !info.IsDir() ||
			slices.ContainsFunc(known, func(k Worktree) bool { return k.Path == w.Path }) {
			continue
		}
		if slices.ContainsFunc(slices.Concat(known, found), func(k Worktree) bool { return k.ID == w.ID }) {
			w.ID += "-" + store.Hash([]byte(name))[:6]
		}
		if own := folder.Checkout(w.Path); samePlace(folder.CheckoutTop(w.Path), w.Path) &&
			!samePlace(own.Repository, w.Path) {
			w.Repository, w.Branch, w.Base = own.Repository, own.Branch, folder.Checkout(own.Repository).Branch
		}
		found = append(found, w)
	}
	return found
}

func (s *Service) get(ctx context.Context, id string) (Worktree, error) {
	all, err := s.List(ctx)
	if i := slices.IndexFunc(all, func(w Worktree) bool { return w.ID == id }); i >= 0 {
		return all[i], err
	}
	return Worktree{}, cmp.Or[error](err, agents.Problemf(agents.CodeNotFound, "There is no such worktree.").
		WithRemedy("It may have been discarded."))
}

func (s *Service) create(ctx context.Context, id, dir string, request agents.NewWorktree) (string, error) {
	root, checkout := folder.CheckoutTop(dir), folder.Checkout(dir)
	if checkout.Repository == "" {
		return "", agents.Problemf(agents.CodeBadFolder, "%s is not in a git repository.", dir).
			WithRemedy("Choose a repository, or start without a worktree.")
	}
	w := Worktree{
		ID: id, Repository: checkout.Repository,
		Path:   filepath.Join(s.Dir, "worktrees", id[:8], filepath.Base(checkout.Repository)),
		Branch: cmp.Or(strings.Join(strings.Fields(request.Branch), "-"), "perch/"+id[:8]),
		Base:   cmp.Or(strings.TrimSpace(request.Base), checkout.Branch),
	}
	release, err := s.locks.Take(ctx, w.Repository)
	if err != nil {
		return "", err
	}
	defer release()
	g := git.Open(ctx, root)
	_, valid := g.Ask("check-ref-format", git.Heads+w.Branch)
	clash := clashingBranch(g, w.Branch)
	switch taken, start := g.Tip(w.Branch) != "", g.Tip(w.Base); {
	case g.Err != nil:
		return "", g.Err
	case !valid || strings.EqualFold(w.Branch, "HEAD") || w.Branch == "@" || strings.HasPrefix(w.Branch, "-"):
		return "", agents.Problemf(agents.CodeInvalid, "%q cannot be the name of a branch.", w.Branch).
			WithRemedy("Use letters, digits, dashes and slashes.")
	case taken:
		return "", agents.Problemf(agents.CodeInvalid, "The branch %s exists already.", w.Branch).
			WithRemedy("Choose another name.")
	case clash != "":
		return "", agents.Problemf(agents.CodeInvalid, "A branch %s cannot stand beside the branch %s.", w.Branch,
			clash).
			WithRemedy("Choose another name.")
	case w.Base == "":
		return "", agents.Problemf(agents.CodeInvalid, "%s is not on a branch.", root).
			WithRemedy("Name the base branch.")
	case start == "":
		return "", agents.Problemf(agents.CodeInvalid, "There is no branch %q to start from.", w.Base).
			WithRemedy("Name a local branch that has a commit.")
	}
	// The row comes first, so that whatever a crash leaves can be discarded.
	if err := s.Store.Exec(ctx, `INSERT INTO worktrees VALUES (?, ?, ?, ?, ?, ?)`, w.ID, w.Path,
		w.Repository, w.Branch, w.Base,
		strings.TrimSpace(strings.ReplaceAll(request.Setup, "\r\n", "\n"))); err != nil {
		return "", err
	}
	defer s.Changed("worktrees")
	// The files are written apart, since the config can differ by branch and folder.
	g.Run("worktree", "add", "--quiet", "--no-checkout", "--no-track", "-b", w.Branch, w.Path, git.Heads+w.Base)
	if err = g.Err; err == nil {
		inside := git.Open(ctx, w.Path)
		inside.Run("reset", "--quiet", "--hard")
		if err = inside.Err; err == nil {
			fillSubmodules(ctx, root, w.Path)
		}
	}
	resolved, _ := filepath.EvalSymlinks(dir)
	same := filepath.Join(w.Path, strings.TrimPrefix(cmp.Or(resolved, dir), root))
	if err == nil {
		err = os.MkdirAll(same, 0o777)
	}
	if err != nil {
		warn(ctx, s.remove(context.WithoutCancel(ctx), w, g.Err == nil))
	}
	return same, err
}

// clashingBranch finds a branch whose name is a folder of this one, or the reverse, which git cannot store.
func clashingBranch(g *git.Repo, name string) string {
	for other := range strings.FieldsSeq(g.Run("for-each-ref", "--format=%(refname:lstrip=2)", git.Heads)) {
		if strings.HasPrefix(other, name+"/") || strings.HasPrefix(name, other+"/") {
			return other
		}
	}
	return ""
}

// Discard removes a worktree and its branch, if they are as they were reviewed, and archives its sessions.
func (s *Service) Discard(ctx context.Context, id, version string) error {
	return s.withReviewed(ctx, id, version, func(ctx context.Context, r inspection) error {
		dirs, err := s.Store.SessionDirs(ctx)
		for id, dir := range dirs {
			if !folder.Within(dir, r.Path) {
				continue
			}
			_, changeErr := s.Sessions.Change(ctx, agents.Caller{}, id, agents.Changes{Archived: new(true)})
			err = errors.Join(err, changeErr, s.Sessions.Park(ctx, id))
		}
		if err != nil {
			return err
		}
		if err := s.remove(ctx, r.Worktree, true); err != nil {
			return err
		}
		return s.Discarded(ctx, r.Path)
	})
}

func (s *Service) remove(ctx context.Context, w Worktree, withBranch bool) error {
	if err := os.RemoveAll(w.Path); err != nil {
		return err
	}
	if _, err := os.Stat(w.Repository); err == nil {
		// This fails only for a worktree that git has already forgotten.
		git.Open(ctx, w.Repository).Run("worktree", "remove", "--force", "--force", w.Path)
		g := git.Open(ctx, w.Repository)
		if withBranch && g.Tip(w.Branch) != "" && g.CheckoutOf(w.Branch) == "" {
			g.Run("branch", "--quiet", "-D", "--", w.Branch)
		}
		if g.Err != nil {
			return g.Err
		}
	}
	_ = os.Remove(filepath.Dir(w.Path))
	defer s.Changed("worktrees")
	return s.Store.Exec(ctx, `DELETE FROM worktrees WHERE id = ?`, w.ID)
}
