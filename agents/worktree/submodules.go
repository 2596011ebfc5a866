package worktree

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"perch/agents"
	"perch/agents/git"
	"perch/store"
)

// submodule is a folder that a checkout holds as a commit's id.
type submodule struct{ path, commit string }

func submodules(ctx context.Context, root string) (found []submodule) {
	for _, line := range git.At(ctx, root).List("ls-tree", "-r", "-d", "-z", "HEAD") {
		entry, path, _ := strings.Cut(line, "\t")
		commit, ok := strings.CutPrefix(entry, "160000 commit ")
		if info, err := os.Lstat(filepath.Join(root, path)); ok && err == nil && info.IsDir() {
			found = append(found, submodule{path, commit})
		}
	}
	return found
}

// fillSubmodules gives a new checkout its submodules, at any depth, from the objects that the original has. It fetches
// nothing, so one whose commit is not there stays empty.
func fillSubmodules(ctx context.Context, original, root string) {
	for _, sub := range submodules(ctx, root) {
		from, to := filepath.Join(original, sub.path), filepath.Join(root, sub.path)
		if _, err := os.Stat(filepath.Join(from, ".git")); err != nil || !isEmpty(to) {
			continue
		}
		if err := copyCommit(ctx, from, to, sub.commit); err != nil {
			slog.Info("a submodule stays empty", "err", errors.Join(err, os.RemoveAll(to), os.Mkdir(to, 0o777)))
			continue
		}
		fillSubmodules(ctx, from, to)
	}
}

// copyCommit makes a repository with a commit and its history. Of the original's config it takes only the address.
func copyCommit(ctx context.Context, from, to, commit string) error {
	source, own := git.At(ctx, from), filepath.Join(to, ".git")
	source.Run("cat-file", "-e", commit)
	common := source.Run("rev-parse", "--path-format=absolute", "--git-common-dir")
	format := source.Run("rev-parse", "--show-object-format")
	address, _ := source.Ask("config", "--get", "remote.origin.url")
	if source.Err != nil {
		return source.Err
	}
	g := git.At(ctx, to)
	g.Run("--git-dir="+own, "init", "--quiet", "--template=", "--object-format="+format)
	borrowed := filepath.Join(own, "objects", "info", "alternates")
	err := errors.Join(g.Err, os.WriteFile(borrowed, []byte(filepath.Join(common, "objects")+"\n"), 0o666))
	if cut, missing := os.ReadFile(filepath.Join(common, "shallow")); missing == nil {
		err = errors.Join(err, os.WriteFile(filepath.Join(own, "shallow"), cut, 0o666))
	}
	if err != nil {
		return err
	}
	g = git.Open(ctx, to)
	g.Run("checkout", "--quiet", "--detach", commit)
	g.Run("repack", "--quiet", "-a", "-d")
	if address != "" {
		g.Run("remote", "add", "--", "origin", address)
	}
	return errors.Join(g.Err, os.Remove(borrowed))
}

func isEmpty(dir string) bool {
	entries, err := os.ReadDir(dir)
	return err == nil && len(entries) == 0
}

func emptySubmodules(ctx context.Context, root string) (paths []string) {
	for _, sub := range submodules(ctx, root) {
		dir := filepath.Join(root, sub.path)
		if isEmpty(dir) {
			paths = append(paths, sub.path)
			continue
		}
		for _, inner := range emptySubmodules(ctx, dir) {
			paths = append(paths, filepath.Join(sub.path, inner))
		}
	}
	return paths
}

// noteEmptySubmodules names, before a worktree's first turn, those that neither perch nor the set-up has filled.
func (s *Service) noteEmptySubmodules(ctx context.Context, state agents.Session) error {
	if state.TurnNumber() > 0 {
		return nil
	}
	var root string
	err := s.Store.QueryRow(ctx, `SELECT path FROM worktrees WHERE id = ?`, state.ID).Scan(&root)
	if errors.Is(err, store.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	empty := strings.Join(emptySubmodules(ctx, root), ", ")
	if empty == "" {
		return nil
	}
	problem := agents.Problemf("empty_submodules",
		"These submodules are empty, since the original checkout does not have their commits: %s.",
		agents.Shorten(empty, 500)).WithRemedy("To fetch them, run `git submodule update --init --recursive` here.")
	once := agents.Caller{Key: "submodules:" + state.ID + ":" + store.Hash([]byte(empty))[:8]}
	_, err = s.Sessions.Record(ctx, once, state.ID, &agents.Notice{Level: agents.LevelWarning, Problem: *problem}, nil)
	return err
}
