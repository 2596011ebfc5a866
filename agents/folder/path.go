package folder

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// ExpandHome puts home in place of a ~ that stands alone or before the first slash. It cleans nothing, and leaves the
// path as it is if home is empty.
func ExpandHome(path, home string) string {
	if home != "" && (path == "~" || strings.HasPrefix(path, "~/")) {
		return home + path[1:]
	}
	return path
}

// Within reports whether a clean path is dir or lies below it. It compares names alone.
func Within(path, dir string) bool {
	return strings.HasPrefix(path+"/", strings.TrimSuffix(dir, "/")+"/")
}

// Relative is a path as seen from dir, and whether it is within dir. Neither need be clean.
func Relative(path, dir string) (rel string, within bool) {
	rel, err := filepath.Rel(dir, path)
	return rel, err == nil && Within(filepath.Clean(path), filepath.Clean(dir))
}

// WithinOnDisk is Within by files and not by names, since letter case, symlinks and mounts can give a folder several.
// The path must have its symlinks resolved, and need not exist.
func WithinOnDisk(path, dir string) bool {
	wanted, err := os.Stat(dir)
	if err != nil {
		return false
	}
	for ; ; path = filepath.Dir(path) {
		if info, err := os.Stat(path); err == nil && os.SameFile(info, wanted) {
			return true
		}
		if path == filepath.Dir(path) {
			return false
		}
	}
}

// IsOwnData reports whether a path that Locate gave is part of perch's data folder. A worktree lies in there too, and
// is open to its own sessions.
func IsOwnData(dir, rel, data string) bool {
	return WithinOnDisk(filepath.Join(dir, rel), data) && !WithinOnDisk(filepath.Dir(dir), data)
}

// Overlap reports whether a folder of one list is, or lies in, a folder of the other.
func Overlap(these, those []string) bool {
	return slices.ContainsFunc(these, func(a string) bool {
		return slices.ContainsFunc(those, func(b string) bool { return Within(a, b) || Within(b, a) })
	})
}
