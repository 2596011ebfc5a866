package git

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Uncommitted is a path that differs from HEAD. Its states are those of `git status --short`.
type Uncommitted struct {
	Path         string
	Staged, Disk byte
}

// Untracked reports whether git does not know the file yet.
func (u Uncommitted) Untracked() bool { return u.Staged == '?' }

func (u Uncommitted) unmerged() bool {
	return u.Staged == 'U' || u.Disk == 'U' || u.Staged == u.Disk && (u.Disk == 'A' || u.Disk == 'D')
}

// Status lists what is uncommitted in the whole checkout. It does not look into submodules.
func (g *Repo) Status() (files []Uncommitted) {
	for _, line := range g.List("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all",
		"--ignore-submodules=dirty") {
		files = append(files, Uncommitted{strings.TrimSuffix(line[len("XY "):], "/"), line[0], line[1]})
	}
	return files
}

// Conflicts are the files that still need a decision. A text whose markers are gone has had one, even if nobody has
// told git.
func (g *Repo) Conflicts(files []Uncommitted) (paths []string) {
	const readable = 16 << 20
	for _, file := range files {
		if !file.unmerged() {
			continue
		}
		path, text := filepath.Join(g.Dir, file.Path), []byte{0}
		if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() && info.Size() < readable {
			text, _ = os.ReadFile(path)
		}
		// git writes no markers into a file that it may not merge, and leaves our side there.
		if file.Staged != file.Disk || bytes.IndexByte(text, 0) >= 0 || conflictMarker.Match(text) ||
			g.Run("hash-object", "--", file.Path) == g.Run("rev-parse", ":2:"+file.Path) {
			paths = append(paths, file.Path)
		}
	}
	return paths
}

var conflictMarker = regexp.MustCompile(`(?m)^(<{7,}|>{7,}) `)

// UnderWay names the merge, rebase, cherry-pick or revert that this checkout has not finished, or is empty.
func (g *Repo) UnderWay() string {
	dir := g.Run("rev-parse", "--absolute-git-dir")
	for mark := range slices.Chunk([]string{"rebase-merge", "rebase", "rebase-apply", "rebase", "MERGE_HEAD", "merge",
		"CHERRY_PICK_HEAD", "cherry-pick", "REVERT_HEAD", "revert"}, 2) {
		if _, err := os.Stat(filepath.Join(dir, mark[0])); err == nil && g.Err == nil {
			return mark[1]
		}
	}
	return ""
}

// Subjects are those of the commits that one has and the others lack, the newest first.
func (g *Repo) Subjects(most int, commit string, others ...string) []string {
	if commit == "" {
		return nil
	}
	return g.List(append([]string{"log", "-z", "--format=%s", "--max-count=" + strconv.Itoa(most)},
		Only(commit, others...)...)...)
}

// Unsaved names what only this checkout has: uncommitted files, and the work in repositories inside it, at any depth.
func Unsaved(ctx context.Context, top string) (paths []string) {
	g := Open(ctx, top)
	for _, file := range g.Status() {
		paths = append(paths, file.Path)
	}
	for _, name := range g.submodules("HEAD") {
		inside := At(ctx, filepath.Join(top, name))
		own := inside.Run("rev-list", "-1", "--all", "--not", "--remotes", "HEAD")
		if own != "" || inside.Err != nil || inside.movedOn() || len(Unsaved(ctx, inside.Dir)) > 0 {
			paths = append(paths, name)
		}
	}
	if g.Err != nil {
		paths = append(paths, top)
	}
	return paths
}

// movedOn reports whether a commit was made here that no remote is known to have.
func (g *Repo) movedOn() bool {
	const makes = `--grep-reflog=^\(commit\|revert\|cherry-pick\|merge\|pull\|rebase\|am\)`
	made := g.Run("log", "--walk-reflogs", "--basic-regexp", makes, "--format=%H", "HEAD")
	return made != "" && g.Feed(made+"\n", "rev-list", "-1", "--stdin", "--not", "--remotes") != ""
}
