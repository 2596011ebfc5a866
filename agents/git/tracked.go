package git

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"time"

	"tailscale.com/util/lru"

	"perch/agents/folder"
)

// settled is how old an index must be before its times vouch for its content.
const settled = 2 * time.Second

// tracked remembers answers, since each turn asks again and git reads the whole index for each.
var tracked = struct {
	sync.Mutex
	lru.Cache[trackedQuery, []string]
}{Cache: lru.Cache[trackedQuery, []string]{MaxEntries: 256}}

type trackedQuery struct {
	dir, glob      string
	size, modified int64
	inode          uint64
}

// Tracked lists the files of a checkout's index that match a glob, which is relative to dir. The paths are absolute.
// Outside a checkout there are none.
func Tracked(ctx context.Context, dir, glob string) (paths []string, err error) {
	top := folder.CheckoutTop(dir)
	if top == "" {
		return nil, nil
	}
	var query trackedQuery
	if index, err := os.Stat(filepath.Join(folder.GitDir(top), "index")); err == nil &&
		time.Since(index.ModTime()) > settled {
		query = trackedQuery{dir, glob, index.Size(), index.ModTime().UnixNano(), index.Sys().(*syscall.Stat_t).Ino}
	}
	tracked.Lock()
	paths, known := tracked.GetOk(query)
	tracked.Unlock()
	if known {
		return slices.Clone(paths), nil
	}
	g := At(ctx, top)
	g.Dir = dir
	for _, name := range g.List("ls-files", "-z", "--", ":(glob)"+glob) {
		paths = append(paths, filepath.Join(dir, name))
	}
	if g.Err == nil && query.dir != "" {
		tracked.Lock()
		defer tracked.Unlock()
		tracked.Set(query, slices.Clone(paths))
	}
	return paths, g.Err
}
