package snapshot

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
)

// Apply carries out changes in one folder, with the record's content. Each file appears whole or not at all, and a
// folder is removed only if it is empty.
func (r Record) Apply(root *os.Root, changes []Change) error {
	downwards := slices.SortedFunc(slices.Values(changes), func(a, b Change) int {
		return strings.Compare(path.Join("/", a.Name), path.Join("/", b.Name))
	})
	upwards := slices.Clone(downwards)
	slices.Reverse(upwards)
	for _, pass := range []struct {
		order []Change
		act   func(*os.Root, Change) error
	}{{downwards, unlock}, {upwards, vacate}, {downwards, r.create}, {upwards, setMode}} {
		for _, c := range pass.order {
			if err := pass.act(root, c); err != nil {
				return fmt.Errorf("%s: %w", c.Path(), err)
			}
		}
	}
	return nil
}

// unlock lets the later passes write in a folder whose mode is going to change anyway.
func unlock(root *os.Root, c Change) error {
	if c.From.Kind != Dir {
		return nil
	}
	return root.Chmod(c.Name, c.From.Mode|0o700)
}

func vacate(root *os.Root, c Change) error {
	if c.From.Kind == Absent || c.To.Kind != Absent && (c.From.Kind == Dir) == (c.To.Kind == Dir) {
		return nil
	}
	return root.Remove(c.Name)
}

func (r Record) create(root *os.Root, c Change) error {
	if c.To.Kind == Dir && c.From.Kind != Dir {
		return root.Mkdir(c.Name, 0o700)
	}
	if !c.To.HasContent() {
		return nil
	}
	content, err := r.Content(c.To)
	if err != nil {
		return err
	}
	staged := path.Join(path.Dir(c.Name), ".perch-"+rand.Text())
	defer func() { _ = root.Remove(staged) }()
	if c.To.Kind == Link {
		err = root.Symlink(string(content), staged)
	} else {
		err = errors.Join(root.WriteFile(staged, content, 0o600), root.Chmod(staged, c.To.Mode))
	}
	if err != nil {
		return err
	}
	return root.Rename(staged, c.Name)
}

func setMode(root *os.Root, c Change) error {
	if c.To.Kind != Dir {
		return nil
	}
	return root.Chmod(c.Name, c.To.Mode)
}
