package travel

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"perch/agents"
	"perch/agents/bundle"
	"perch/agents/folder"
	"perch/agents/git"
	"perch/agents/worktree"
)

// inOwnCopy brings the worktree that a session left up to date, if that loses nothing, or else makes a new one.
func (p *placing) inOwnCopy(ctx context.Context, earlier agents.Session) (string, error) {
	g := git.At(ctx, p.Repository)
	if p.takeCommits(g); g.Err != nil {
		return "", g.Err
	}
	// The commits of a shallow clone may lack parents that this copy lacks too.
	if _, whole := g.Ask("rev-list", "--objects", "--quiet", p.Head, "--not", "--all"); !whole {
		return p.inNewRepository(ctx)
	}
	own, _ := p.Worktrees.Holding(ctx, earlier.Spec.Dir) // With none it gets a new one.
	if earlier.ID == "" || own == nil || !p.untouched(ctx, earlier, *own) || p.overwrites(ctx, earlier, own.Path) {
		return p.inWorktree(ctx)
	}
	g = git.Open(ctx, own.Path)
	for _, file := range g.Status() {
		if path := filepath.Join(own.Path, file.Path); file.Untracked() {
			_ = os.Remove(path) // A repository inside stays, since it has not travelled.
		}
	}
	g.Run("reset", "--quiet", "--hard", p.Head)
	return own.Path, g.Err
}

// untouched reports whether a worktree is the session's alone and as it was left, and its commits are coming back.
func (p *placing) untouched(ctx context.Context, earlier agents.Session, own worktree.Worktree) bool {
	var left departure
	_, err := p.Store.Setting(ctx, earlier.ID, departureKey, &left)
	dirs, dirsErr := p.Store.SessionDirs(ctx)
	for id, dir := range dirs {
		if !folder.Within(dir, own.Path) {
			continue
		} else if other, _ := p.Sessions.Get(ctx, id); other.MovedTo == nil {
			return false
		}
	}
	g := git.At(ctx, own.Path)
	return err == nil && dirsErr == nil && left.State != "" && !own.Borrowed && own.Repository == p.Repository &&
		folder.Checkout(own.Path).Branch == own.Branch && g.Contains(p.Head, g.Resolve("HEAD")) &&
		p.StateOf(ctx, earlier) == left.State
}

// overwrites reports whether what arrives would replace something in a worktree that never travelled: an ignored file,
// or a repository inside. It is true if that cannot be told.
func (p *placing) overwrites(ctx context.Context, earlier agents.Session, top string) bool {
	g := git.Look(ctx, top)
	sent, _, err := p.uncommitted(ctx, earlier, top, p.Below)
	stayed, above := map[string]bool{}, map[string]bool{}
	for _, path := range slices.Concat(g.IgnoredPaths("."), sent) {
		path = strings.TrimSuffix(path, "/")
		info, gone := os.Lstat(filepath.Join(top, path))
		if _, travelled := slices.BinarySearch(sent, path); gone != nil || travelled && !info.IsDir() {
			continue
		}
		for stayed[path] = true; path != "."; path = filepath.Dir(path) {
			above[path] = true
		}
	}
	names := slices.Concat(p.Deleted, g.List("diff-tree", "-r", "-z", "--name-only", "HEAD", p.Head))
	for _, part := range []string{bundle.Files, bundle.Links} {
		err = cmp.Or(err, bundle.Each(p.Bundle, part, func(name, _ string) error {
			names = append(names, name)
			return nil
		}))
	}
	return err != nil || g.Err != nil || slices.ContainsFunc(names, func(name string) bool {
		for dir := filepath.Dir(name); dir != "."; dir = filepath.Dir(dir) {
			if stayed[dir] {
				return true
			}
		}
		_, submodule := os.Lstat(filepath.Join(top, name, ".git"))
		return above[name] || submodule == nil
	})
}
