package usage

import (
	"cmp"
	"context"
	"regexp"

	"perch/agents/folder"
	"perch/store"
)

// inWorktree finds, in the path of one of perch's worktrees, the start of its session's id.
var inWorktree = regexp.MustCompile(`/worktrees/([^/]{8})/[^/]`)

// projectOf is a folder's repository, or else the folder. A worktree that is gone still counts for its repository.
func (s *Service) projectOf(ctx context.Context, dir string) (string, error) {
	if found := inWorktree.FindStringSubmatch(dir); found != nil {
		repositories, err := store.Column[string](ctx, s.Store, `SELECT repository FROM worktree_projects WHERE id = ?`,
			found[1])
		if err != nil {
			return "", err
		}
		if len(repositories) > 0 {
			return repositories[0], nil
		}
	}
	return cmp.Or(folder.Checkout(dir).Repository, dir), nil
}
