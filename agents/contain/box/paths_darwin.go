package box

import (
	"errors"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

func shortPath(dir *os.File, name string) string { return filepath.Join(dir.Name(), name) }

// linkOpen gives an open file another name. macOS links only by path, which may lead elsewhere by now.
func linkOpen(source, dir *os.File, name string) error {
	if err := unix.Linkat(unix.AT_FDCWD, source.Name(), int(dir.Fd()), name, 0); err != nil {
		return err
	}
	var opened, linked unix.Stat_t
	err := errors.Join(unix.Fstat(int(source.Fd()), &opened),
		unix.Fstatat(int(dir.Fd()), name, &linked, unix.AT_SYMLINK_NOFOLLOW))
	if err != nil || opened.Ino != linked.Ino {
		return errors.Join(errors.New(name+" was replaced"), unix.Unlinkat(int(dir.Fd()), name, 0))
	}
	return nil
}
