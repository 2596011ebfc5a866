package worktree

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"perch/agents/git"
)

const maxCopied = 100 << 20

// copyIgnored gives a new checkout the original's ignored files that match, unless it would track them. It replaces
// no file, and writes through no link that leads out.
func copyIgnored(ctx context.Context, original, root, below string, patterns []string) error {
	if len(patterns) == 0 {
		return nil
	}
	from := git.At(ctx, original)
	names := from.IgnoredMatching(below, patterns)
	target, err := os.OpenRoot(root)
	if err = errors.Join(from.Err, err); err != nil || len(names) == 0 {
		return err
	}
	defer target.Close()
	// On another branch a secret may not be ignored, and would be committed.
	inside := git.At(ctx, root)
	ignored := git.Fields(inside.Feed(strings.Join(names, "\x00"), "check-ignore", "-z", "--stdin"))
	if len(ignored) < len(names) {
		err = errors.New("this branch does not ignore them all")
	}
	room := int64(maxCopied)
	for _, name := range ignored {
		info, failure := os.Stat(filepath.Join(original, name))
		if failure != nil || !info.Mode().IsRegular() {
			continue
		} else if room -= info.Size(); room < 0 {
			return errors.New("they are over 100 MiB")
		}
		err = errors.Join(err, copyFile(filepath.Join(original, name), target, name, info.Mode().Perm()))
	}
	return err
}

func copyFile(source string, target *os.Root, name string, mode fs.FileMode) error {
	from, err := os.Open(source)
	if err != nil {
		return err
	}
	defer from.Close()
	if err := target.MkdirAll(path.Dir(name), 0o777); err != nil {
		return err
	}
	to, err := target.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	return errors.Join(err, to.Close())
}
