package changes

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"perch/agents"
	"perch/agents/folder"
	"perch/agents/git"
	"perch/agents/snapshot"
	"perch/agents/undo"
	"perch/agents/worktree"
)

// The most that one comparison looks at, and holds in memory.
const (
	maxFiles = 20_000
	maxBytes = 128 << 20
)

// comparison is the work of one request.
type comparison struct {
	DiffSet
	service *Service
	dir     string   // the session's folder, resolved
	only    []string // labels; empty for all files
	history []undo.Recorded
	look    look
	room    int64

	pairs []*pair           // those that differ, before renames are found
	heads map[string]string // by root, for those in a repository
}

// earlier is where a path's old side is: a git object if that has a mode, and otherwise a state in a record.
type earlier struct {
	object git.Object
	record snapshot.Record
	state  snapshot.State
	// committed is what HEAD has, if git sees no change since. A sparse checkout may not have it on disk.
	committed git.Object
}

func (s *Service) compare(ctx context.Context, in InScope, only ...string) (*comparison, error) {
	state, err := s.Sessions.Get(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	c := &comparison{DiffSet: DiffSet{Scope: in.Scope, Turns: []int64{}, Files: []DiffFile{}}, service: s,
		dir: snapshot.Resolved(state.Spec.Dir), only: only, room: maxBytes, heads: map[string]string{}}
	if removed, err := s.Store.Setting(ctx, in.ID, worktree.RemovedKey, &worktree.Worktree{}); err != nil || removed {
		return c, err
	}
	if c.history, err = s.Undo.History(ctx, in.ID); err != nil {
		return nil, err
	}
	for _, change := range c.history {
		if change.Turn != 0 {
			c.Turns = append(c.Turns, change.Turn)
		}
	}
	switch in.Scope {
	case Turn:
		err = c.chooseTurn(in.Turn)
	case Unseen:
		c.look, err = s.lastLook(ctx, in.ID, in.Previous)
	}
	if err != nil {
		return nil, err
	}
	for _, root := range undo.Roots(state.Spec) {
		if err := c.compareFolder(ctx, root); err != nil {
			return nil, err
		}
	}
	return c, nil
}

func (c *comparison) chooseTurn(turn int64) error {
	if turn != 0 && !slices.Contains(c.Turns, turn) {
		return agents.Problemf(agents.CodeNotFound, "Turn %d changed no file, or its snapshot has expired.", turn).
			WithRemedy("Choose another turn.")
	}
	c.Turn = turn
	if turn == 0 && len(c.Turns) > 0 {
		c.Turn = c.Turns[len(c.Turns)-1]
	}
	return nil
}

func (c *comparison) compareFolder(ctx context.Context, root string) error {
	disk, err := os.OpenRoot(root)
	if err != nil {
		return agents.Problemf(agents.CodeBadFolder, "The session's folder cannot be read: %v.", err).
			WithRemedy("Put the folder back, then try again.")
	}
	defer disk.Close()
	repo := openCheckout(ctx, root)
	c.Repository = c.Repository || repo != nil && folder.Within(c.dir, root)
	var pairs []*pair
	if c.Scope == Turn {
		pairs, err = c.ofTurn(ctx, disk)
	} else {
		pairs, err = c.againstDisk(ctx, disk, repo)
	}
	if err == nil && repo != nil {
		repo.applyAttributes(pairs)
		err = repo.Err
	}
	c.pairs = append(c.pairs, slices.DeleteFunc(pairs, (*pair).same)...)
	return err
}

// againstDisk pairs the files as they are with the scope's earlier state.
func (c *comparison) againstDisk(ctx context.Context, disk *os.Root, repo *checkout) ([]*pair, error) {
	root, sources := disk.Name(), map[string]earlier{}
	if repo == nil {
		for _, change := range slices.Backward(c.history) {
			for _, file := range change.Files {
				if file.Root == root {
					sources[file.Name] = earlier{record: change.Record, state: file.From}
				}
			}
		}
	} else if err := c.fromGit(ctx, repo, sources); err != nil {
		return nil, err
	}
	for _, file := range c.look.Files {
		if file.Root == root {
			sources[file.Name] = earlier{record: c.look.record, state: file.To}
		}
	}
	pairs := c.newPairs(root, slices.Collect(maps.Keys(sources)))
	var wanted []blob
	for _, p := range pairs {
		source := sources[p.name]
		var err error
		if p.new, err = c.onDisk(ctx, disk, p.name); err != nil {
			return nil, err
		}
		if p.new.Kind == snapshot.Absent && isFile(source.committed) {
			p.current, wanted = false, append(wanted, blob{source.committed, &p.new})
		}
		p.inGit = source.object.Mode != ""
		if p.inGit {
			wanted = append(wanted, blob{source.object, &p.old})
		} else {
			p.old = c.recorded(source.record, source.state)
		}
	}
	if len(wanted) > 0 {
		c.room = repo.read(wanted, c.room)
	}
	return pairs, nil
}

// ofTurn pairs both sides of the turn's record.
func (c *comparison) ofTurn(ctx context.Context, disk *os.Root) ([]*pair, error) {
	at := slices.IndexFunc(c.history, func(change undo.Recorded) bool { return change.Turn == c.Turn })
	if c.Turn == 0 || at < 0 {
		return nil, nil
	}
	files, record := map[string]snapshot.Change{}, c.history[at].Record
	for _, file := range c.history[at].Files {
		if file.Root == disk.Name() {
			files[file.Name] = file
		}
	}
	pairs := c.newPairs(disk.Name(), slices.Collect(maps.Keys(files)))
	for _, p := range pairs {
		now, err := c.onDisk(ctx, disk, p.name)
		if err != nil {
			return nil, err
		}
		c.room += int64(len(now.content))
		file := files[p.name]
		p.old, p.new = c.recorded(record, file.From), c.recorded(record, file.To)
		p.current, p.apart = now.State == p.new.State, file.Apart
	}
	return pairs, nil
}

// newPairs sorts names, and leaves out those that are private, not asked for, or over the limit.
func (c *comparison) newPairs(root string, names []string) (pairs []*pair) {
	slices.Sort(names)
	for _, name := range names {
		full := filepath.Join(root, name)
		label := full
		if folder.Within(full, c.dir) {
			label, _ = filepath.Rel(c.dir, full)
		}
		// JSON carries a name that is not UTF-8 like this.
		label = string([]rune(label))
		switch {
		case len(c.only) > 0 && !slices.Contains(c.only, label), c.service.snapshots.Private(root, full):
		case len(c.pairs)+len(pairs) >= maxFiles:
			c.More++
		default:
			pairs = append(pairs, &pair{root: root, name: name, label: label, current: true})
		}
	}
	return pairs
}

// places is the paths in a folder that git need look at.
func (c *comparison) places(root string) (names []string) {
	if len(c.only) == 0 || strings.Contains(strings.Join(c.only, ""), "\uFFFD") {
		return []string{"."}
	}
	for _, label := range c.only {
		if !filepath.IsAbs(label) {
			label = filepath.Join(c.dir, label)
		}
		if name, err := filepath.Rel(root, label); err == nil && filepath.IsLocal(name) {
			names = append(names, name)
		}
	}
	return names
}
