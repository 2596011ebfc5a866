package snapshot

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"syscall"

	"perch/store"
)

// Record holds the content on both sides of one turn or undo, and named parts that describe it.
type Record struct {
	Session, Name string
	dir           string
}

// Save replaces a part.
func (r Record) Save(part string, value any) error { return save(filepath.Join(r.dir, part), value) }

// Load reads a part.
func (r Record) Load(part string, into any) error { return load(filepath.Join(r.dir, part), into) }

// Remove frees the record.
func (r Record) Remove() error { return os.RemoveAll(r.dir) }

// Size is that of a state's content, and whether the record has it.
func (r Record) Size(s State) (int64, bool) {
	if !s.HasContent() {
		return 0, s.LeftOut == ""
	}
	info, err := os.Stat(filepath.Join(r.dir, s.Hash))
	if err != nil {
		return 0, false
	}
	return info.Size(), true
}

// Has reports whether the record can bring a state back.
func (r Record) Has(s State) bool {
	_, has := r.Size(s)
	return has
}

var errDamaged = errors.New("its snapshot is damaged")

// Content is a file's content or a link's target, and nothing for any other state.
func (r Record) Content(s State) ([]byte, error) {
	if !s.HasContent() {
		return nil, nil
	}
	content, err := os.ReadFile(filepath.Join(r.dir, s.Hash))
	if err == nil && store.Hash(content) != s.Hash {
		return nil, errDamaged
	}
	return content, err
}

// Put stores content, and returns its hash.
func (r Record) Put(content []byte) (string, error) {
	hash := store.Hash(content)
	return hash, put(r.dir, hash, content)
}

// Keep takes a state's content from a folder's snapshot, if that has it.
func (r Record) Keep(f *Folder, s State) error { return r.link(f.contentDir(), s) }

// Share takes a state's content from another record, if that has it.
func (r Record) Share(other Record, s State) error { return r.link(other.dir, s) }

func (r Record) link(from string, s State) error {
	if !s.HasContent() {
		return nil
	}
	source := filepath.Join(from, s.Hash)
	err := os.Link(source, filepath.Join(r.dir, s.Hash))
	if err == nil || errors.Is(err, fs.ErrExist) || errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	// Not every file system has hard links.
	content, err := os.ReadFile(source)
	if err != nil {
		return err
	}
	return put(r.dir, s.Hash, content)
}

// Read is a path's present state and content. Whatever lies behind a symlink counts as absent.
func Read(root *os.Root, name string) (State, []byte, error) {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if info, err := root.Lstat(dir); err != nil || !info.IsDir() {
			return State{}, nil, nil //nolint:nilerr // What cannot be reached cannot be written, which Apply reports.
		}
	}
	state, content, _, err := read(root, name)
	if gone(err) {
		return State{}, nil, nil
	}
	return state, content, err
}

// Capture is Read, and gives the record the content, from known if that has it.
func (r Record) Capture(root *os.Root, name string, known Record) (State, error) {
	state, content, err := Read(root, name)
	switch {
	case err != nil || !state.HasContent():
		return state, err
	case known.Has(state):
		return state, r.Share(known, state)
	}
	return state, put(r.dir, state.Hash, content)
}

// Trim removes all but one part and the content of some changes.
func (r Record) Trim(part string, changes []Change) error {
	needed := map[string]bool{part: true}
	for _, c := range changes {
		needed[c.From.Hash], needed[c.To.Hash] = true, true
	}
	files, err := os.ReadDir(r.dir)
	for _, file := range files {
		if !needed[file.Name()] {
			err = errors.Join(err, os.Remove(filepath.Join(r.dir, file.Name())))
		}
	}
	return err
}

// Sync puts the record on disk, for when it is about to hold the only copy of something.
func (r Record) Sync() error {
	files, err := os.ReadDir(r.dir)
	names := []string{".", ".."}
	for _, file := range files {
		names = append(names, file.Name())
	}
	for _, name := range names {
		file, openErr := os.Open(filepath.Join(r.dir, name))
		if openErr != nil {
			return openErr
		}
		// File.Sync would flush the whole drive for each file on macOS. The commit that follows does that once.
		err = errors.Join(err, syscall.Fsync(int(file.Fd())), file.Close())
	}
	return err
}
