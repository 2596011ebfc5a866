package evidence

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"perch/agents"
	"perch/agents/folder"
	"perch/agents/git"
	"perch/agents/snapshot"
)

const (
	listingLimit = 5 * time.Minute
	// refusalTime is how long folders that are too large are not tried again.
	refusalTime = 5 * time.Minute
	// cachedTrees and cachedFiles bound what is kept in memory. The last tree is kept whatever its size.
	cachedTrees = 32
	cachedFiles = 200_000
)

// tree is the files of a session's folders at one moment.
type tree struct {
	id       string
	listings map[string]snapshot.Listing // by root
	size     int
	newest   time.Time

	folders string // its key in the cache
	taken   time.Time
	err     error
}

// contentOf is the part of a tree's id that is the same for the same files, whenever they were written.
func contentOf(id string) string {
	content, _, _ := strings.Cut(id, ".")
	return content
}

// files calls each with absolute paths.
func (t *tree) files(each func(path string, file snapshot.Listed)) {
	for root, listing := range t.listings {
		for name, file := range listing.Files {
			each(filepath.Join(root, name), file)
		}
	}
}

// rootsOf is the whole checkout that a session works in, since a check may read any of it, and the added folders.
func rootsOf(ctx context.Context, spec agents.Spec) []string {
	dir := snapshot.Resolved(spec.Dir)
	home, _ := os.UserHomeDir()
	if top := folder.CheckoutTop(dir); top != "" && top != dir && top != snapshot.Resolved(home) {
		if below, _ := folder.Relative(dir, top); !git.At(ctx, top).Ignores(below) {
			dir = top
		}
	}
	roots := []string{dir}
	for _, extra := range spec.ExtraDirs {
		if _, err := os.Stat(extra); err == nil {
			roots = append(roots, snapshot.Resolved(extra))
		}
	}
	slices.Sort(roots)
	return slices.Compact(roots)
}

func keyOf(spec agents.Spec) string { return strings.Join(spec.Folders(), "\x00") }

// cached is the last tree of a session's folders. It is never nil.
func (s *Service) cached(spec agents.Spec) *tree {
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := slices.IndexFunc(s.trees, func(t *tree) bool { return t.folders == keyOf(spec) }); i >= 0 {
		return s.trees[i]
	}
	return &tree{}
}

func (s *Service) cache(t *tree) {
	s.mu.Lock()
	defer s.mu.Unlock()
	kept, size := []*tree{t}, t.size
	for _, other := range s.trees {
		if other.folders != t.folders && len(kept) < cachedTrees && size+other.size <= cachedFiles {
			kept, size = append(kept, other), size+other.size
		}
	}
	s.trees = kept
}

// treeNow lists a session's files. A listing that outlasts ctx goes on, so that the next is quick.
func (s *Service) treeNow(ctx context.Context, spec agents.Spec) (*tree, error) {
	release, err := s.locks.Take(ctx, keyOf(spec))
	if err != nil {
		return nil, err
	}
	done := make(chan *tree, 1)
	started := s.spawn(func() {
		defer release()
		t := s.cached(spec)
		if !errors.Is(t.err, snapshot.ErrTooLarge) || time.Since(t.taken) > refusalTime {
			t = s.list(spec, t)
			s.cache(t)
		}
		done <- t
	})
	if !started {
		release()
		return nil, context.Canceled
	}
	select {
	case t := <-done:
		return t, t.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (s *Service) list(spec agents.Spec, last *tree) *tree {
	ctx, cancel := context.WithTimeout(s.life, listingLimit)
	defer cancel()
	t := &tree{listings: map[string]snapshot.Listing{}, folders: keyOf(spec), taken: time.Now()}
	content, stamps := sha256.New(), sha256.New()
	for _, root := range rootsOf(ctx, spec) {
		listing, err := s.snapshots.List(ctx, root, last.listings[root])
		if err != nil {
			return &tree{folders: t.folders, taken: t.taken, err: err}
		}
		t.listings[root], t.size = listing, t.size+len(listing.Files)
		if listing.Newest.After(t.newest) {
			t.newest = listing.Newest
		}
		_, _ = fmt.Fprint(content, root, "\x00")
		for _, name := range slices.Sorted(maps.Keys(listing.Files)) {
			_, _ = fmt.Fprint(content, name, "\x00", listing.Files[name].Version, "\x00")
			_, _ = fmt.Fprintln(stamps, listing.Files[name].Changed)
		}
	}
	t.id = fmt.Sprintf("%.12x.%.8x", content.Sum(nil), stamps.Sum(nil))
	return t
}

// Tree names a session's files as they are now. It is empty if they cannot be listed before ctx ends.
func (s *Service) Tree(ctx context.Context, state agents.Session) string {
	t, err := s.treeNow(ctx, state.Spec)
	if err != nil {
		return ""
	}
	return t.id
}
