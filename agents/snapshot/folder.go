package snapshot

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"syscall"
	"time"
)

// Folder is the last snapshot of one folder. It is for one goroutine at a time.
type Folder struct {
	Root string // with symlinks resolved
	dir  string
	skip func(path string) bool

	index
	unsaved bool
}

type index struct {
	Root    string
	Entries map[string]entry
	Taken   time.Time // when the scan began
}

// Step is a change that one scan found.
type Step struct {
	Change
	// At is when it happened. For a removal it is the latest that it can have. It is zero if the file's times do not
	// say.
	At time.Time
	// Moved says that the content is older than the change, so it was moved or unpacked here rather than written.
	Moved bool
}

func (f *Folder) contentDir() string { return filepath.Join(f.dir, "content") }

// load reads the index, and removes content that a crash left outside it. A damaged index is as none.
func (f *Folder) load() error {
	if err := os.MkdirAll(f.contentDir(), 0o700); err != nil {
		return err
	}
	if load(filepath.Join(f.dir, "index"), &f.index) != nil {
		f.index = index{}
	}
	stored, err := os.ReadDir(f.contentDir())
	missing := f.hashes()
	for _, file := range stored {
		if !missing[file.Name()] {
			err = errors.Join(err, os.Remove(filepath.Join(f.contentDir(), file.Name())))
		}
		delete(missing, file.Name())
	}
	for name, e := range f.Entries {
		if missing[e.Hash] {
			e.Settled = false
			f.Entries[name] = e
		}
	}
	return err
}

func (f *Folder) hashes() map[string]bool {
	hashes := make(map[string]bool, len(f.Entries))
	for _, e := range f.Entries {
		if e.HasContent() {
			hashes[e.Hash] = true
		}
	}
	return hashes
}

// Scan takes a new snapshot. It passes what has changed to keep, while the content that was replaced is still there.
//
// While steady, what was ignored stays so and what was not stays covered. A new line in .gitignore then hides no
// change, and a removed one makes no old file look new.
func (f *Folder) Scan(ctx context.Context, steady bool, keep func([]Step) error) error {
	if f.Entries == nil {
		if err := f.load(); err != nil {
			return err
		}
	}
	began, w := time.Now(), walk{ctx: ctx, root: f.Root, skip: f.skip}
	if steady {
		w.steady = f.Entries
	}
	if err := w.run(); err != nil {
		return err
	}
	if err := f.fill(ctx, w.found, began); err != nil {
		return err
	}
	steps := f.stepsTo(w.found)
	if len(steps) > 0 && f.Entries != nil {
		if err := keep(steps); err != nil {
			return err
		}
	}
	old := f.Entries
	f.index = index{f.Root, w.found, began}
	if maps.Equal(old, f.Entries) {
		return nil
	}
	f.unsaved = true
	current := f.hashes()
	for _, e := range old {
		if e.HasContent() && !current[e.Hash] {
			_ = os.Remove(filepath.Join(f.contentDir(), e.Hash))
		}
	}
	return nil
}

// fill stores the content of the files that may have changed.
func (f *Folder) fill(ctx context.Context, found map[string]entry, began time.Time) error {
	var unread []string
	var bytes int64
	for name, e := range found {
		old := f.Entries[name]
		switch {
		case !e.HasContent():
		case old.Settled && old.HasContent() && old.Size == e.Size && old.Modified == e.Modified &&
			old.Changed == e.Changed:
			found[name] = old
		default:
			unread, bytes = append(unread, name), bytes+e.Size
		}
	}
	if len(unread) == 0 {
		return nil
	}
	var disk syscall.Statfs_t
	if syscall.Statfs(f.dir, &disk) == nil && uint64(bytes) > disk.Bavail*uint64(disk.Bsize)/2 {
		return fmt.Errorf("%w: it would take over half of the free disk space", ErrTooLarge)
	}
	root, err := os.OpenRoot(f.Root)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, name := range unread {
		state, content, info, err := read(root, name)
		if gone(err) || err == nil && state.Kind == Absent {
			delete(found, name)
			continue
		}
		if err == nil && state.HasContent() {
			err = put(f.contentDir(), state.Hash, content)
		}
		if err = errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		e := entryOf(state, info)
		e.Settled = e.Changed < began.Add(-lagOf(e.Changed)).UnixNano()
		found[name] = e
	}
	return nil
}

// lagOf allows for file systems that keep whole seconds.
func lagOf(stamp int64) time.Duration {
	if stamp%int64(time.Second) == 0 {
		return 2 * time.Second
	}
	return ClockLag
}

// stepsTo lists the differences, in the order of their names.
func (f *Folder) stepsTo(found map[string]entry) (steps []Step) {
	var names []string
	for name, e := range found {
		if f.Entries[name].State != e.State {
			names = append(names, name)
		}
	}
	for name := range f.Entries {
		if _, still := found[name]; !still {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	for _, name := range names {
		if inLeftOut(f.Entries, name) || inLeftOut(found, name) {
			continue
		}
		from, to := f.Entries[name], found[name]
		moved := to.HasContent() && to.Hash != from.Hash && to.Modified < f.Taken.Add(-lagOf(to.Modified)).UnixNano()
		change := Change{Root: f.Root, Name: name, From: from.State, To: to.State}
		steps = append(steps, Step{change, f.dated(found, name), moved})
	}
	return steps
}

// inLeftOut reports whether a path is in a folder that was not entered, where nothing is known to be absent.
func inLeftOut(entries map[string]entry, name string) bool {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if e := entries[dir]; e.Kind == Dir && e.LeftOut != "" {
			return true
		}
	}
	return false
}

// dated is when a path changed. A removal, or a move of the folder that it is in, shows only in a folder above.
func (f *Folder) dated(found map[string]entry, name string) time.Time {
	for ; ; name = path.Dir(name) {
		e, exists := found[name]
		at := time.Unix(0, e.Changed)
		if exists && at.After(f.Taken.Add(-lagOf(e.Changed))) {
			// The last scan did not see it, so it is no older than that.
			if at.Before(f.Taken) {
				return f.Taken
			}
			return at
		}
		if name == "." {
			return time.Time{}
		}
	}
}

// Save makes the snapshot outlast the process.
func (f *Folder) Save() error {
	if !f.unsaved {
		return nil
	}
	err := save(filepath.Join(f.dir, "index"), f.index)
	f.unsaved = err != nil
	return err
}
