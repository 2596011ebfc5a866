package worktree

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/uuid"

	"perch/agents/folder"
	"perch/agents/git"
)

// Arrival asks for a worktree for a session that comes from elsewhere. The repository has its commits already.
type Arrival struct {
	Session, Path, Repository string
	// Branch is the name that it should have if that is free, and Commit where it stands.
	Branch, Base, Commit string
	Below                string
	// Foreign says that the code may be a stranger's, so it gets neither the project's set-up nor its ignored files.
	Foreign bool
}

// PathFor is a place for a session's worktree at which there is nothing yet.
func (s *Service) PathFor(session, repository string) string {
	for id := session; ; id = uuid.NewString() {
		if _, err := os.Lstat(filepath.Join(s.Dir, "worktrees", id[:8])); err != nil {
			return filepath.Join(s.Dir, "worktrees", id[:8], filepath.Base(repository))
		}
	}
}

// Receive makes it, on a new branch. One that the session had here before stays, under another id.
func (s *Service) Receive(ctx context.Context, a Arrival) error {
	release, err := s.locks.Take(ctx, a.Repository)
	if err != nil {
		return err
	}
	defer release()
	p := &plan{Repo: git.Open(ctx, a.Repository), start: a.Commit}
	p.Worktree = Worktree{ID: a.Session, Path: a.Path, Repository: a.Repository, Base: a.Base}
	if p.checkName(p.Base) != nil || p.Tip(p.Base) == "" {
		p.Base = folder.Checkout(a.Repository).Branch
	}
	if p.Branch = a.Branch; p.checkName(p.Branch) != nil || p.shadows(p.Branch) {
		p.Branch = git.BranchFor("", a.Session)
	}
	// A branch of that name on the remote is the session's own.
	if p.checkFree(p.Branch) != nil {
		p.Branch = p.FreeBranch(p.Branch, p.Branch)
	}
	if !a.Foreign {
		p.project = s.Projects.At(filepath.Join(a.Repository, a.Below))
		p.setup = p.project.Setup
	}
	if err := s.Store.Exec(ctx, `UPDATE worktrees SET id = ? WHERE id = ?`, uuid.NewString(), a.Session); err != nil {
		return err
	}
	return s.add(ctx, p, a.Below)
}

// shadows reports whether a new branch would change what a name such as origin/main or v1.0 means in the repository.
func (p *plan) shadows(branch string) bool {
	first, _, _ := strings.Cut(branch, "/")
	taken := append(strings.Fields(p.Run("remote")), "refs", "heads", "tags", "remotes")
	return slices.Contains(taken, first) || p.Tip(branch) == "" && p.Resolve(branch) != ""
}

// Withdraw removes what a Receive has made of a worktree that no session has come to use.
func (s *Service) Withdraw(ctx context.Context, path string) error {
	w, err := s.Holding(ctx, path)
	if w == nil || err != nil {
		return err
	}
	return s.remove(ctx, *w, !w.Stray)
}
