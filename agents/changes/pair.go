package changes

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"perch/agents"
	"perch/agents/git"
	"perch/agents/snapshot"
	"perch/agents/undo"
	"perch/store"
)

// Further reasons why a side has no content.
const (
	overLimit = "past the 128 MiB that are compared at once"
	notKept   = "no longer kept"
)

// side is a file at one moment. A folder counts as absent, and a repository inside as a file that is left out.
type side struct {
	snapshot.State
	content []byte
}

func (s side) absent() bool { return s.Kind == snapshot.Absent }

func (s side) isText() bool { return s.LeftOut == "" && bytes.IndexByte(s.content, 0) < 0 }

func repositoryAt(commit string) side {
	return side{State: snapshot.State{Kind: snapshot.File, Hash: commit, LeftOut: snapshot.Repository}}
}

// pair is both sides of one file.
type pair struct {
	root, name, label string
	old, new          side
	renamed           *pair // the removal that this addition is the other half of

	current   bool   // new is what is on disk
	inGit     bool   // old comes from git
	filtered  bool   // git stores it through a program, so old may not be what was on disk
	generated bool   // by its attributes
	apart     string // why it is not the turn's own work
}

func (p *pair) same() bool {
	return p.old.Kind == p.new.Kind && p.old.Hash == p.new.Hash && p.old.gitMode() == p.new.gitMode()
}

func (s side) gitMode() string {
	switch {
	case s.absent():
		return ""
	case s.LeftOut == snapshot.Repository:
		return gitlink
	case s.Kind == snapshot.Link:
		return git.Link
	case s.Mode&0o100 != 0:
		return git.Executable
	}
	return ordinary
}

func (p *pair) version() string {
	parts := fmt.Appendf(nil, "%q %q %q %q %q", p.label, p.old.Hash, p.old.gitMode(), p.new.Hash, p.new.gitMode())
	return store.Hash(parts)[:20]
}

func stale(label string) error {
	return agents.Problemf(undo.CodeStale, "%s has changed since it was compared.", label).
		WithRemedy("Look at it again.")
}

func (c *comparison) onDisk(ctx context.Context, disk *os.Root, name string) (side, error) {
	if ctx.Err() != nil {
		return side{}, ctx.Err()
	}
	if c.room <= 0 {
		if info, err := disk.Lstat(name); err == nil && info.Mode().IsRegular() {
			return side{State: snapshot.State{Kind: snapshot.File, Mode: info.Mode().Perm(), LeftOut: overLimit,
				Hash: fmt.Sprint(info.Size(), info.ModTime().UnixNano())}}, nil
		}
	}
	state, content, err := snapshot.Read(disk, name)
	if os.IsPermission(err) {
		return side{State: snapshot.State{Kind: snapshot.File, LeftOut: snapshot.Unreadable}}, nil
	}
	if state.Kind != snapshot.Dir {
		c.room -= int64(len(content))
		return side{state, content}, err
	}
	if _, err := disk.Lstat(filepath.Join(name, ".git")); err == nil {
		head, _ := git.At(ctx, filepath.Join(disk.Name(), name)).Ask("rev-parse", "-q", "--verify", "HEAD")
		return repositoryAt(head), nil
	}
	return side{}, nil
}

func (c *comparison) recorded(record snapshot.Record, state snapshot.State) side {
	switch {
	case state.Kind == snapshot.Dir:
		return side{}
	case !state.HasContent():
		return side{State: state}
	case c.room <= 0:
		state.LeftOut = overLimit
		return side{State: state}
	}
	content, err := record.Content(state)
	if err != nil {
		state.LeftOut = notKept
	}
	c.room -= int64(len(content))
	return side{state, content}
}
