package snapshot

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"
)

// Listing is the files that a snapshot of a folder would cover, without their content. It is never written to.
type Listing struct {
	Files map[string]Listed
	// Newest is the latest that any of them, or a folder that they are in, can have changed.
	Newest time.Time
}

// Listed is a file or a link.
type Listed struct {
	// Version differs with its content, its kind and whether it may be run.
	Version string
	Changed int64 // as ChangedAt gives it, in nanoseconds

	size, modified int64
	settled        bool
}

// List reads only the files that may have changed since the last listing, and stores nothing. The root has its symlinks
// resolved.
func (s Store) List(ctx context.Context, root string, last Listing) (Listing, error) {
	began, w := time.Now(), walk{ctx: ctx, root: root, skip: func(path string) bool { return s.Private(root, path) }}
	if err := w.run(); err != nil {
		return Listing{}, err
	}
	opened, err := os.OpenRoot(root)
	if err != nil {
		return Listing{}, err
	}
	defer opened.Close()
	files, newest := make(map[string]Listed, len(w.found)), int64(0)
	for name, e := range w.found {
		if e.LeftOut == Ignored || e.LeftOut == Repository {
			continue
		}
		newest = max(newest, e.Changed)
		if e.Kind == Dir {
			continue
		}
		if old := last.Files[name]; old.settled && old.size == e.Size && old.modified == e.Modified &&
			old.Changed == e.Changed {
			files[name] = old
			continue
		}
		state, _, info, err := read(opened, name)
		if gone(err) || err == nil && state.Kind != File && state.Kind != Link {
			newest = max(newest, time.Now().UnixNano())
			continue
		}
		if err = errors.Join(err, ctx.Err()); err != nil {
			return Listing{}, err
		}
		now := entryOf(state, info)
		version := fmt.Sprintf("%d%o %.24s", now.Kind, now.Mode&0o100, now.Hash)
		if !now.HasContent() {
			version = fmt.Sprint(now.Hash, " ", now.Changed)
		}
		settled := now.Changed < began.Add(-lagOf(now.Changed)).UnixNano()
		files[name], newest = Listed{version, now.Changed, now.Size, now.Modified, settled}, max(newest, now.Changed)
	}
	return Listing{files, time.Unix(0, newest).Add(lagOf(newest))}, nil
}
