package snapshot

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"perch/agents/folder"
	"perch/store"
)

// Store is the snapshots in a data folder. It depends on no database, so a restore of one loses none of them.
type Store struct{ dir, data, home string }

// NewStore touches nothing.
func NewStore(data string) Store {
	home, _ := os.UserHomeDir()
	return Store{filepath.Join(data, "snapshots"), Resolved(data), Resolved(home)}
}

// Resolved is an absolute path with the symlinks followed in as much of it as exists.
func Resolved(path string) string {
	if root, rest, ok := folder.Locate([]string{"/"}, path); ok && filepath.IsAbs(path) {
		return filepath.Join(root, rest)
	}
	return path
}

func nameOf(root string) string { return store.Hash([]byte(root))[:20] }

// GitDir is where the releases that kept snapshots as git objects kept those of a checkout.
func (s Store) GitDir(root string) string { return filepath.Join(s.dir, nameOf(root)) }

func (s Store) folderDir(root string) string { return filepath.Join(s.dir, "folders", nameOf(root)) }

// Folder is the snapshot of a folder, whose symlinks are resolved. Use one value for a folder at a time.
func (s Store) Folder(root string) *Folder {
	return &Folder{Root: root, dir: s.folderDir(root), skip: func(path string) bool { return s.Private(root, path) }}
}

// largeIndex is the size of an index with about 1,500 files, whose scan takes some 20 ms.
const largeIndex = 150 << 10

// Lacks reports whether a folder has no saved snapshot.
func (s Store) Lacks(root string) bool {
	_, err := os.Stat(filepath.Join(s.folderDir(root), "index"))
	return err != nil
}

// Large reports whether a folder has a saved snapshot, of so many files that a person would notice a scan.
func (s Store) Large(root string) bool {
	info, err := os.Stat(filepath.Join(s.folderDir(root), "index"))
	return err == nil && info.Size() > largeIndex
}

// Private reports whether a path in a folder is never looked at. Such are perch's own data, and the hidden entries of
// the home folder, which hold keys and the agents' own memory.
func (s Store) Private(root, path string) bool {
	if folder.Within(path, s.data) && !folder.Within(root, s.data) {
		return true
	}
	rest, inHome := strings.CutPrefix(path, s.home+"/")
	hidden := strings.HasPrefix(rest, ".") || folder.Within(rest, "Library")
	return s.home != "" && inHome && hidden && folder.Within(s.home, root)
}

// Use notes that a session needs a folder's snapshot.
func (s Store) Use(root, session string) error {
	dir := filepath.Join(s.folderDir(root), "sessions")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, session), []byte(root), 0o600)
}

// Use is a session's need of a folder's snapshot.
type Use struct {
	Root, Session string
	Last          time.Time
}

// Uses lists them all.
func (s Store) Uses() (uses []Use) {
	for _, path := range s.glob("folders/*/sessions/*") {
		root, _ := os.ReadFile(path)
		if info, err := os.Stat(path); err == nil && len(root) > 0 {
			uses = append(uses, Use{string(root), info.Name(), info.ModTime()})
		}
	}
	return uses
}

// EndUse reports whether another session still needs the folder's snapshot. If none does, it is removed.
func (s Store) EndUse(use Use) (needed bool, err error) {
	dir := filepath.Join(s.folderDir(use.Root), "sessions")
	if err := os.RemoveAll(filepath.Join(dir, use.Session)); err != nil {
		return true, err
	}
	if others, _ := os.ReadDir(dir); len(others) > 0 {
		return true, nil
	}
	return false, os.RemoveAll(s.folderDir(use.Root))
}

// Empty removes a folder's snapshot. The next scan begins anew.
func (f *Folder) Empty() error {
	f.index, f.unsaved = index{}, false
	return errors.Join(os.RemoveAll(filepath.Join(f.dir, "index")), os.RemoveAll(f.contentDir()))
}

// Record is a session's record by its name.
func (s Store) Record(session, name string) Record {
	return Record{session, name, filepath.Join(s.dir, "changes", session, name)}
}

// NewRecord makes an empty record.
func (s Store) NewRecord(session string) (Record, error) {
	r := s.Record(session, strings.ToLower(rand.Text()[:16]))
	return r, os.MkdirAll(r.dir, 0o700)
}

// Having lists the records that have a part.
func (s Store) Having(part string) (records []Record) {
	for _, path := range s.glob("changes/*/*/" + part) {
		dir := filepath.Dir(path)
		records = append(records, s.Record(filepath.Base(filepath.Dir(dir)), filepath.Base(dir)))
	}
	return records
}

// RemoveRecords removes all of a session's.
func (s Store) RemoveRecords(session string) error {
	if !filepath.IsLocal(session) {
		return nil
	}
	return os.RemoveAll(filepath.Join(s.dir, "changes", session))
}

// Expire removes the records and git objects that were last written before a time.
func (s Store) Expire(before time.Time, spare func(session string) bool) (err error) {
	old := func(path string) bool {
		info, err := os.Stat(path)
		return err == nil && info.ModTime().Before(before)
	}
	for _, path := range s.glob("changes/*/*") {
		if old(path) && !spare(filepath.Base(filepath.Dir(path))) {
			err = errors.Join(err, os.RemoveAll(path))
		}
	}
	for _, path := range s.glob("*/index") {
		if old(path) && old(filepath.Dir(path)) {
			err = errors.Join(err, os.RemoveAll(filepath.Dir(path)))
		}
	}
	return err
}

func (s Store) glob(pattern string) []string {
	paths, _ := fs.Glob(os.DirFS(s.dir), pattern)
	for i := range paths {
		paths[i] = filepath.Join(s.dir, paths[i])
	}
	return paths
}

// InIgnored reports whether the saved snapshot of a folder has a path inside a folder that it leaves out.
func (s Store) InIgnored(root, path string) bool {
	var saved index
	name, err := filepath.Rel(root, path)
	return err == nil && load(filepath.Join(s.folderDir(root), "index"), &saved) == nil &&
		inLeftOut(saved.Entries, name)
}
