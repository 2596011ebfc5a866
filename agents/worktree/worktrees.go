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
	Borrowed   bool   `json:"borrowed,omitempty" doc:"The branch was there before it, and a discard leaves that."`
	Pull       int    `json:"pull,omitempty" doc:"The pull request from a fork that it was made for."`
	Stray      bool   `json:"stray,omitempty" doc:"Found on disk but not in the database, as after a restore. Its base is the repository's branch."`
}

// List returns the worktrees, the newest first.
func (s *Service) List(ctx context.Context) ([]Worktree, error) {
	all := []Worktree{}
	err := s.Store.Query(ctx, func(rows *sql.Rows) (bool, error) {
		var w Worktree
		err := rows.Scan(&w.ID, &w.Path, &w.Repository, &w.Branch, &w.Base, &w.Borrowed, &w.Pull)
		all = append(all, w)
		return true, err
	}, `SELECT id, path, repository, branch, base, borrowed, pull FROM worktrees ORDER BY rowid DESC`)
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

// Holding is the worktree that a folder is in, or nil.
func (s *Service) Holding(ctx context.Context, dir string) (*Worktree, error) {
	all, err := s.List(ctx)
	if i := slices.IndexFunc(all, func(w Worktree) bool { return folder.Within(dir, w.Path) }); i >= 0 {
		return &all[i], err
	}
	return nil, err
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
			err = errors.Join(err, changeErr, s.Sessions.Park(ctx, id), s.StopCommands(ctx, id),
				s.Store.SetSetting(ctx, id, RemovedKey, r.Worktree))
		}
		if err != nil {
			return err
		}
		if err := s.remove(ctx, r.Worktree, !r.Borrowed); err != nil {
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
