package snapshot

import (
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"perch/agents/folder"
	"perch/agents/git"
)

// limit is the most that a snapshot holds.
type limit struct {
	paths int
	bytes int64
	over  error
}

// ErrTooLarge is in the error of a folder that is over its limit.
var ErrTooLarge = errors.New("too large for a snapshot")

var (
	inRepository = limit{200_000, 1 << 30, fmt.Errorf("%w: over 200,000 files or 1 GiB", ErrTooLarge)}
	inPlain      = limit{20_000, 256 << 20, fmt.Errorf("%w: over 20,000 files or 256 MiB", ErrTooLarge)}
	// generated stands in for .gitignore outside a repository.
	generated = []string{"node_modules", ".venv", "__pycache__"}
)

const (
	// glance is how many entries of an ignored folder are looked at, to tell whether it has changed.
	glance = 200
	// ClockLag is how far a file's times may be behind the clock.
	ClockLag = 20 * time.Millisecond
)

// entry is a path as a scan found it.
type entry struct {
	State
	Size, Modified, Changed int64
	// Settled says that it was last changed well before it was read, so that equal times mean equal content.
	Settled bool
}

func entryOf(state State, info fs.FileInfo) entry {
	return entry{
		State: state, Size: info.Size(), Modified: info.ModTime().UnixNano(), Changed: ChangedAt(info).UnixNano(),
	}
}

// walk lists a folder, and reads no file.
type walk struct {
	ctx    context.Context
	root   string
	skip   func(path string) bool
	steady map[string]entry // whether these are ignored is not asked again
	limit  limit
	bytes  int64
	found  map[string]entry
}

// ignores is what git ignores in one checkout, below the folder that is walked.
type ignores struct {
	top, below string
	paths      map[string]bool // absolute
	listed     time.Time
	listings   int
}

// covers reports whether git ignores a path, or a folder that it is in.
func (g *ignores) covers(ctx context.Context, path string, changed time.Time) (bool, error) {
	const maxListings = 3
	// The list holds only what existed when it was made.
	if g.listings == 0 || g.listings < maxListings && changed.After(g.listed) {
		g.listed, g.paths = time.Now(), map[string]bool{}
		g.listings++
		repo := git.At(ctx, g.top)
		for _, name := range repo.IgnoredPaths(g.below) {
			g.paths[filepath.Join(g.top, name)] = true
		}
		if repo.Err != nil {
			return false, repo.Err
		}
	}
	for ; len(path) > len(g.top); path = filepath.Dir(path) {
		if g.paths[path] {
			return true, nil
		}
	}
	return false, nil
}

func (w *walk) run() error {
	info, err := os.Stat(w.root)
	if err != nil {
		return err
	}
	w.found, w.limit = map[string]entry{".": entryOf(stateOf(info), info)}, inPlain
	var rules *ignores
	if top := folder.CheckoutTop(w.root); top != "" {
		below, _ := filepath.Rel(top, w.root)
		// A folder that its repository ignores as a whole is no part of it.
		if repo := git.At(w.ctx, top); below == "." || !repo.Ignores(below) {
			rules, w.limit = &ignores{top: top, below: below}, inRepository
		}
	}
	return w.enter(".", rules)
}

// enter lists one folder. rules is nil outside a repository.
func (w *walk) enter(dir string, rules *ignores) error {
	if err := w.ctx.Err(); err != nil {
		return err
	}
	here := filepath.Join(w.root, dir)
	names, err := namesIn(here, w.limit.paths+1)
	if errors.Is(err, fs.ErrPermission) && dir != "." {
		closed := w.found[dir]
		closed.LeftOut = Unreadable
		w.found[dir] = closed
		return nil
	} else if err != nil && (dir == "." || !gone(err)) {
		return err
	}
	if dir != "." && slices.Contains(names, ".git") && folder.CheckoutTop(here) == here {
		rules = &ignores{top: here, below: "."}
	}
	for _, name := range names {
		if err := w.visit(path.Join(dir, name), rules); err != nil {
			return err
		}
	}
	return nil
}

func (w *walk) visit(name string, rules *ignores) error {
	full := filepath.Join(w.root, name)
	info, err := os.Lstat(full)
	if w.skip(full) || gone(err) || errors.Is(err, fs.ErrPermission) {
		return nil
	} else if err != nil {
		return err
	}
	state := stateOf(info)
	if state.Kind == Absent {
		return nil
	}
	if strings.EqualFold(info.Name(), ".git") {
		// A sandbox leaves empty ones behind.
		if inside, _ := namesIn(full, 1); len(inside) > 0 || state.Kind != Dir && info.Size() > 0 {
			w.found[name] = entryOf(State{Kind: state.Kind, LeftOut: Repository}, info)
		}
		return nil
	}
	var ignored bool
	switch before, known := w.steady[name]; {
	case known:
		ignored = before.LeftOut == Ignored
	case rules == nil:
		ignored = state.Kind == Dir && slices.Contains(generated, info.Name())
	default:
		if ignored, err = rules.covers(w.ctx, full, ChangedAt(info)); err != nil {
			return err
		}
	}
	found := entryOf(state, info)
	if ignored {
		found.State = leftOut(state, info, Ignored)
		if state.Kind == Dir {
			found.Hash, found.Changed = fingerprint(full, found.Changed)
		}
	} else if state.HasContent() {
		w.bytes += info.Size()
	}
	w.found[name] = found
	if len(w.found) > w.limit.paths || w.bytes > w.limit.bytes {
		return w.limit.over
	}
	if state.Kind == Dir && !ignored {
		return w.enter(name, rules)
	}
	return nil
}

func namesIn(dir string, most int) ([]string, error) {
	if info, err := os.Lstat(dir); err != nil || !info.IsDir() {
		return nil, err
	}
	file, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	names, err := file.Readdirnames(most)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return names, err
}

// fingerprint sums up the entries nearest the top of a folder, and gives the latest of their times and its own.
func fingerprint(dir string, changed int64) (string, int64) {
	sum, room := fnv.New64a(), glance
	for queue := []string{dir}; len(queue) > 0 && room > 0; queue = queue[1:] {
		names, _ := namesIn(queue[0], room)
		slices.Sort(names)
		room -= len(names)
		for _, name := range names {
			full := filepath.Join(queue[0], name)
			info, err := os.Lstat(full)
			if err != nil {
				continue
			}
			_, _ = fmt.Fprint(sum, full, info.Size(), info.ModTime().UnixNano())
			changed = max(changed, ChangedAt(info).UnixNano())
			if info.IsDir() {
				queue = append(queue, full)
			}
		}
	}
	return fmt.Sprint(sum.Sum64()), changed
}
