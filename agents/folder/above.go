package folder

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
)

// Above lists the entries with these names in dir and in its parents up to the repository's root, relative to dir.
// Hidden entries of the home folder are the user's own config, and are left out.
func Above(dir string, names ...string) (found []string) {
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return nil
	}
	home, _ := os.UserHomeDir()
	home, _ = filepath.EvalSymlinks(home)
	exists := func(name string) bool {
		_, err := os.Lstat(filepath.Join(dir, name))
		return err == nil
	}
	for up, top := "", CheckoutTop(dir); ; up, dir = up+"../", filepath.Dir(dir) {
		for _, name := range names {
			if own := dir == home && strings.HasPrefix(name, "."); !own && exists(name) {
				found = append(found, up+name)
			}
		}
		if dir == top || dir == filepath.Dir(dir) {
			return found
		}
	}
}

// AboveMatching is Above for every name that passes a test. Outside a repository it looks in dir alone.
func AboveMatching(dir string, matches func(name string) bool) (found []string) {
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return nil
	}
	home, _ := os.UserHomeDir()
	home, _ = filepath.EvalSymlinks(home)
	for up, top := "", cmp.Or(CheckoutTop(dir), dir); ; up, dir = up+"../", filepath.Dir(dir) {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			own := dir == home && strings.HasPrefix(entry.Name(), ".")
			if !own && matches(entry.Name()) {
				found = append(found, up+entry.Name())
			}
		}
		if dir == top {
			return found
		}
	}
}
