package worktree

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"syscall"
)

const (
	executable = "100755"
	link       = "120000"
	gitlink    = "160000"
)

// checkRoom refuses steps that would have to remove, or write through, something that they do not name.
func checkRoom(root string, steps []entry) error {
	named := map[string]bool{}
	for _, e := range steps {
		named[filepath.Join(root, e.path)] = e.from.mode != absent
	}
	blocked := func(name string) error {
		return problem(CodeConflict, "Move it away, then try again.", "%s is in the way of the undo.", name)
	}
	for _, e := range steps {
		if e.from.mode != absent {
			continue
		}
		for dir := path.Dir(e.path); dir != "."; dir = path.Dir(dir) {
			full := filepath.Join(root, dir)
			if info, err := os.Lstat(full); err == nil && !info.IsDir() && !named[full] {
				return blocked(full)
			}
		}
		if parent, err := os.Lstat(filepath.Join(root, path.Dir(e.path))); err == nil && !parent.IsDir() {
			continue
		}
		if err := filepath.WalkDir(filepath.Join(root, e.path), func(name string, found fs.DirEntry, err error) error {
			if err == nil && !found.IsDir() && !named[name] {
				return blocked(name)
			}
			return nil
		}); err != nil {
			return err
		}
	}
	return nil
}

// write carries out the steps, removals first. Each file appears whole or not at all.
func (sh shadow) write(steps []entry) error {
	root, err := os.OpenRoot(sh.dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, e := range steps {
		if e.to.mode != absent {
			continue
		}
		if err := root.Remove(e.path); err != nil {
			return err
		}
		for dir := path.Dir(e.path); dir != "." && syscall.Rmdir(filepath.Join(sh.dir, dir)) == nil; {
			dir = path.Dir(dir)
		}
	}
	for _, e := range steps {
		if e.to.mode == absent {
			continue
		}
		content := sh.feed("", "cat-file", "blob", e.to.id)
		if sh.err != nil {
			return sh.err
		}
		if err := replace(root, e, content); err != nil {
			return err
		}
	}
	return nil
}

func replace(root *os.Root, e entry, content string) (err error) {
	if err := root.MkdirAll(path.Dir(e.path), 0o777); err != nil {
		return err
	}
	staged := path.Join(path.Dir(e.path), ".perch-"+rand.Text())
	defer func() { _ = root.Remove(staged) }()
	permissions := fs.FileMode(0o666)
	present, statErr := root.Lstat(e.path)
	regular := statErr == nil && present.Mode().IsRegular()
	if regular {
		permissions = present.Mode().Perm() &^ 0o111
	} else if statErr == nil && present.IsDir() {
		_ = root.Remove(e.path)
	}
	if e.to.mode == executable {
		permissions |= permissions & 0o444 >> 2
	}
	if e.to.mode == link {
		err = root.Symlink(content, staged)
	} else if err = root.WriteFile(staged, []byte(content), permissions); regular {
		err = errors.Join(err, root.Chmod(staged, permissions))
	}
	if err != nil {
		return err
	}
	return root.Rename(staged, e.path)
}
