package files

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const maxEntries = 5000

// FileListing is a folder's content: folders first, then by name.
type FileListing struct {
	Path    string      `json:"path"`
	Entries []FileEntry `json:"entries"`
	More    int         `json:"more,omitempty" doc:"How many entries are left out."`
}

// FileEntry is one name in a folder.
type FileEntry struct {
	Name   string `json:"name"`
	Folder bool   `json:"folder,omitempty" doc:"Also set on a symlink to a folder that the session can reach."`
	Link   bool   `json:"link,omitempty"`
	Size   int64  `json:"size,omitempty"`
}

func (s *Service) list(ctx context.Context, in *PathRequest) (FileListing, error) {
	reach, at, err := s.locate(ctx, in.ID, in.Path)
	if err != nil {
		return FileListing{}, err
	}
	dir, _, err := at.open()
	if err != nil {
		return FileListing{}, err
	}
	defer dir.Close()
	found, err := dir.ReadDir(-1)
	if err != nil {
		return FileListing{}, at.explain(err)
	}
	entries := make([]FileEntry, 0, len(found))
	for _, e := range found {
		if e.Name() != ".git" {
			entries = append(entries, reach.describe(at, e))
		}
	}
	slices.SortFunc(entries, inTreeOrder)
	shown := min(len(entries), maxEntries)
	return FileListing{at.shown, entries[:shown], len(entries) - shown}, nil
}

// describe tells nothing of a symlink's target that is out of reach.
func (c scope) describe(in place, e fs.DirEntry) FileEntry {
	entry := FileEntry{Name: e.Name(), Link: e.Type() == fs.ModeSymlink}
	info, err := e.Info()
	if entry.Link {
		var target place
		if target, err = c.locate(filepath.Join(in.full(), e.Name())); err == nil {
			info, err = os.Lstat(target.full())
		}
	}
	if err == nil && info.IsDir() {
		entry.Folder = true
	} else if err == nil {
		entry.Size = info.Size()
	}
	return entry
}

func inTreeOrder(a, b FileEntry) int {
	switch {
	case a.Folder == b.Folder:
		return cmp.Or(cmp.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)), cmp.Compare(a.Name, b.Name))
	case a.Folder:
		return -1
	}
	return 1
}
