package worktree

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"perch/store"
)

const (
	maxFileBytes = 10 << 20
	maxTreeBytes = 1 << 30
	maxFiles     = 200_000
	readable     = 4
)

// shadow is perch's own repository for the snapshots of one checkout. It shares no config, index, ref or object with
// the person's, and holds files byte for byte.
type shadow struct {
	*git
	gitDir string
	data   string
}

// snapshot is two object ids: a tree, and a blob that lists the paths which exist but were left out.
type snapshot string

func (s snapshot) parts() (tree, left string) {
	tree, left, _ = strings.Cut(string(s), " ")
	return tree, left
}

func (s snapshot) tree() string {
	tree, _ := s.parts()
	return tree
}

func shadowName(root string) string { return store.Hash([]byte(root))[:20] }

// openShadow waits until nothing else uses the checkout's shadow. The caller must release it.
func (s *Service) openShadow(ctx context.Context, root string) (_ shadow, release func(), err error) {
	if release, err = s.lock(ctx, shadowName(root)); err != nil {
		return shadow{}, nil, err
	}
	sh := shadow{newGit(ctx, root), filepath.Join(s.snapshotsDir(), shadowName(root)), s.Dir}
	sh.env = append(sh.env, "GIT_DIR="+sh.gitDir, "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
	return sh, release, nil
}

func (sh shadow) prepare() error {
	_ = os.Remove(filepath.Join(sh.gitDir, "index.lock"))
	attributes := filepath.Join(sh.gitDir, "info", "attributes")
	if info, err := os.Stat(attributes); err == nil && info.Size() > 0 {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(attributes), 0o700); err != nil {
		return err
	}
	if sh.run("init", "--quiet", "--template="); sh.err != nil {
		return sh.err
	}
	return os.WriteFile(attributes, []byte("* -text -filter -ident !eol !working-tree-encoding !diff\n"), 0o600)
}

// take stores the files that the person's git tracks or would add.
func (sh shadow) take() (snapshot, error) {
	theirs := inRepository(sh.ctx, sh.dir)
	paths, left := theirs.list("ls-files", "-z", "--cached", "--others", "--exclude-standard"), theirs.ignored()
	if theirs.err != nil {
		return "", theirs.err
	}
	kept, skipped, err := sh.choose(paths)
	if err == nil {
		err = sh.prepare()
	}
	if err != nil {
		return "", err
	}
	gone := slices.DeleteFunc(sh.list("ls-files", "-z"), func(path string) bool {
		_, found := slices.BinarySearch(kept, path)
		return found
	})
	if len(gone) > 0 {
		sh.feed(joined(gone), "update-index", "--force-remove", "-z", "--stdin")
	}
	sh.feed(joined(kept), "update-index", "--add", "--remove", "--replace", "-z", "--stdin")
	list := strings.TrimSpace(sh.feed(joined(append(left, skipped...)), "hash-object", "-w", "--stdin"))
	return snapshot(sh.run("write-tree") + " " + list), sh.err
}

// choose sorts the paths that exist into those that a snapshot holds, and the rest.
func (sh shadow) choose(paths []string) (kept, skipped []string, err error) {
	tooLarge := problem(CodeGitFailed, "Add what is generated to .gitignore.", "The checkout has over 200,000 files or 1 GiB.")
	if len(paths) > maxFiles {
		return nil, nil, tooLarge
	}
	folders := map[string]bool{".": true}
	var isFolder func(string) bool // and not reached through a link
	isFolder = func(dir string) bool {
		if _, known := folders[dir]; !known {
			info, err := os.Lstat(filepath.Join(sh.dir, dir))
			folders[dir] = err == nil && info.IsDir() && isFolder(path.Dir(dir))
		}
		return folders[dir]
	}
	var size int64
	slices.Sort(paths)
	for _, name := range slices.Compact(paths) {
		full := filepath.Join(sh.dir, name)
		info, err := os.Lstat(full)
		switch {
		case errors.Is(err, fs.ErrNotExist) || !isFolder(path.Dir(name)) || within(sh.data, sh.dir) && within(full, sh.data):
		case err == nil && (info.Mode()&fs.ModeSymlink != 0 || info.Mode().IsRegular() && info.Size() <= maxFileBytes && syscall.Access(full, readable) == nil):
			kept, size = append(kept, name), size+info.Size()
		case err != nil || !info.IsDir() || strings.HasSuffix(name, "/"):
			skipped = append(skipped, name)
		}
	}
	if size > maxTreeBytes {
		return nil, nil, tooLarge
	}
	return kept, skipped, nil
}

// between lists what differs. A path that either snapshot left out is unknown, and so neither added nor deleted.
func (sh shadow) between(from, to snapshot) []entry {
	if from.tree() == to.tree() {
		return nil
	}
	left := map[string]bool{}
	for _, s := range []snapshot{from, to} {
		_, list := s.parts()
		for _, name := range sh.list("cat-file", "blob", list) {
			left[strings.TrimSuffix(name, "/")] = true
		}
	}
	return slices.DeleteFunc(sh.entries(from.tree(), to.tree()), func(e entry) bool {
		for name := e.path; name != "."; name = path.Dir(name) {
			if left[name] {
				return true
			}
		}
		return false
	})
}

// has relies on the shadow never being packed.
func (sh shadow) has(s snapshot) bool {
	return !slices.ContainsFunc(strings.Fields(string(s)), func(id string) bool {
		_, err := os.Stat(filepath.Join(sh.gitDir, "objects", id[:2], id[2:]))
		return err != nil
	})
}

// keepOnly frees all that these snapshots do not need.
func (sh shadow) keepOnly(snapshots []snapshot) error {
	var ids []string
	for _, s := range snapshots {
		if sh.has(s) {
			ids = append(ids, strings.Fields(string(s))...)
		}
	}
	if len(ids) == 0 {
		return os.RemoveAll(sh.gitDir)
	}
	// The checkout may be gone.
	sh.dir, sh.env = sh.gitDir, append(sh.env, "GIT_WORK_TREE="+sh.gitDir)
	sh.run(append([]string{"prune", "--"}, ids...)...)
	return sh.err
}
