package git

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Tree stores the files as they are, and lists the repositories inside, whose files no tree holds. It leaves the index
// alone. `git add` would do the same, but it runs `git status` in each of those repositories, under their own config.
func (g *Repo) Tree() (tree string, nested []string) {
	g.withIndex(func() {
		var gone, present []string
		changed := g.List("diff-files", "-z", "--name-status", "--no-renames", "--ignore-submodules=dirty")
		for pair := range slices.Chunk(changed, 2) {
			if pair[0] == "D" {
				gone = append(gone, pair[len(pair)-1])
			} else {
				present = append(present, pair[len(pair)-1])
			}
		}
		g.Feed(joined(gone), "update-index", "--force-remove", "-z", "--stdin")
		for _, name := range g.List("ls-files", "-z", "--others", "--exclude-standard") {
			name, isRepository := strings.CutSuffix(name, "/")
			if isRepository && At(g.ctx, filepath.Join(g.Dir, name)).Run("rev-parse", "-q", "--verify", "HEAD") == "" {
				nested = append(nested, name)
			} else {
				present = append(present, name)
			}
		}
		g.Feed(joined(present), "update-index", "--add", "--remove", "--replace", "-z", "--stdin")
		tree = g.Run("write-tree")
	})
	nested = append(nested, g.submodules(tree)...)
	slices.Sort(nested)
	return tree, nested
}

// submodules lists the folders that a tree holds only as a commit's id, unless they are empty.
func (g *Repo) submodules(tree string) (paths []string) {
	for _, line := range g.List("ls-tree", "-r", "-d", "-z", tree) {
		if _, name, _ := strings.Cut(line, "\t"); strings.HasPrefix(line, gitlink) {
			if inside, err := os.ReadDir(filepath.Join(g.Dir, name)); len(inside) > 0 || os.IsPermission(err) {
				paths = append(paths, name)
			}
		}
	}
	return paths
}

// withIndex does work on an index of its own, which starts as a copy of the real one.
func (g *Repo) withIndex(work func()) {
	index := g.Run("rev-parse", "--path-format=absolute", "--git-path", "index")
	if g.Err != nil {
		return
	}
	dir, err := os.MkdirTemp("", "perch-index")
	g.Err = err
	if err != nil {
		return
	}
	defer os.RemoveAll(dir)
	scratch, env := filepath.Join(dir, "index"), g.env
	if info, err := os.Stat(index); err == nil {
		// git judges by the index's own time which entries it must read again.
		data, err := os.ReadFile(index)
		g.Err = errors.Join(err, os.WriteFile(scratch, data, 0o600), os.Chtimes(scratch, time.Time{}, info.ModTime()))
	}
	g.env = append(slices.Clip(env), "GIT_INDEX_FILE="+scratch)
	work()
	g.env = env
}

// IgnoredPaths lists what git ignores in a folder. One that is ignored as a whole is one entry, with a slash.
func (g *Repo) IgnoredPaths(dir string) (paths []string) {
	all := g.List("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory",
		"--", ":(literal)"+dir)
	slices.Sort(all)
	for i, path := range all {
		// A folder that merely holds nothing else is listed before its content.
		if !strings.HasSuffix(path, "/") || i+1 == len(all) || !strings.HasPrefix(all[i+1], path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// Ignores reports whether git would add nothing in a folder: a rule covers it, and it holds no tracked file.
func (g *Repo) Ignores(dir string) bool {
	_, covered := g.Ask("check-ignore", "--quiet", "--no-index", "--", "./"+dir)
	return covered && g.Run("ls-files", "--", ":(literal)"+dir) == ""
}

// IgnoredMatching lists the ignored files that match any of some patterns, which begin at a folder of the checkout.
func (g *Repo) IgnoredMatching(below string, patterns []string) []string {
	if len(patterns) == 0 {
		return nil
	}
	list := []string{"ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--"}
	for _, pattern := range patterns {
		list = append(list, ":(glob)"+filepath.Join(strings.TrimPrefix(below, "/"), pattern))
	}
	return g.List(list...)
}
