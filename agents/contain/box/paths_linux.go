package box

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// shortPath names a file through its open folder, since the path of a socket may have only 107 bytes.
func shortPath(dir *os.File, name string) string {
	return fmt.Sprintf("/proc/self/fd/%d/%s", dir.Fd(), name)
}

// linkOpen gives an open file another name.
func linkOpen(source, dir *os.File, name string) error {
	return unix.Linkat(unix.AT_FDCWD, fmt.Sprint("/proc/self/fd/", source.Fd()), int(dir.Fd()), name,
		unix.AT_SYMLINK_FOLLOW)
}
