package undo

import (
	"context"
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"perch/agents/folder"
	"perch/agents/git"
	"perch/agents/snapshot"
	"perch/agents/undo/activity"
	"perch/store"
)

// A row with no record is from a release that kept git objects. Its before and after each name a tree of the whole
// checkout, and a blob that lists the paths which the tree leaves out.

const apartUnknown = "from an older snapshot, which does not say who changed it"

// convertAll gives every such row a record.
func (s *Service) convertAll(ctx context.Context) error {
	sessions := map[int64]string{}
	err := s.Store.Query(ctx, func(rows *sql.Rows) (bool, error) {
		var change int64
		var id string
		err := rows.Scan(&change, &id)
		sessions[change] = id
		return true, err
	}, `SELECT id, session FROM changes WHERE record = '' AND after != ''`)
	for change, id := range sessions {
		if _, gone := s.Sessions.Get(ctx, id); gone != nil {
			continue
		}
		release, lockErr := s.locks.Take(ctx, id)
		if lockErr != nil {
			return lockErr
		}
		_, convertErr := s.recordOf(ctx, change)
		release()
		err = errors.Join(err, convertErr)
	}
	return err
}

// recordOf names a change's record, which it makes if need be. It is empty if the snapshot is gone. The caller holds
// the session's lock.
func (s *Service) recordOf(ctx context.Context, change int64) (string, error) {
	var id, name, top, before, after string
	var turn int64
	err := s.Store.QueryRow(ctx,
		`SELECT session, coalesce(turn, 0), record, root, before, after FROM changes WHERE id = ?`,
		change).Scan(&id, &turn, &name, &top, &before, &after)
	if errors.Is(err, store.ErrNotFound) {
		return "", nil
	}
	if err != nil || name != "" || !s.hasObjects(top, before+" "+after) {
		return name, err
	}
	state, err := s.Sessions.Get(ctx, id)
	if err != nil {
		return "", err
	}
	own, err := activity.Of(ctx, s.Store, id, turn, turn)
	if err != nil {
		return "", err
	}
	own.Roots = Roots(state.Spec)
	record, err := s.snapshots.NewRecord(id)
	if err != nil {
		return "", err
	}
	c := converter{git.Bare(ctx, s.snapshots.GitDir(top)), record, nil}
	changes := c.changes(snapshot.Resolved(top), own.Roots, before, after)
	for i := range changes {
		if turn != 0 && !evident(own, changes[i]) {
			changes[i].Apart = apartUnknown
		}
	}
	if err = errors.Join(c.Err, c.failure); err == nil {
		err = record.Save(outcomePart, outcome{Changes: changes})
	}
	if err != nil {
		return "", errors.Join(err, record.Remove())
	}
	return record.Name, s.Store.Exec(ctx, `UPDATE changes SET record = ? WHERE id = ?`, record.Name, change)
}

func (s *Service) hasObjects(top, ids string) bool {
	const both = 4
	all := strings.Fields(ids)
	return len(all) == both && !slices.ContainsFunc(all, func(id string) bool {
		_, err := os.Stat(filepath.Join(s.snapshots.GitDir(top), "objects", id[:2], id[2:]))
		return err != nil
	})
}

// evident reports whether an edit names a path, or the path's own time falls in one of the turn's commands.
func evident(own activity.Activity, change snapshot.Change) bool {
	var at time.Time
	for path := change.Path(); at.IsZero() && folder.Within(path, change.Root); path = filepath.Dir(path) {
		if info, err := os.Lstat(path); err == nil {
			at = snapshot.ChangedAt(info)
		}
	}
	return slices.ContainsFunc(own.Calls, func(c *activity.Call) bool {
		// A file's clock runs a little behind, and here no scan marks the start of the call.
		ran := own.Ran(c, at) || c.Ask != "" && c.Holds(at.Add(snapshot.ClockLag)) && len(own.Waits) == 0
		return !c.Refused && (c.Touches(change.Path(), false) || !c.Edit && ran)
	})
}

type converter struct {
	*git.Repo
	record  snapshot.Record
	failure error
}

// changes lists what differs in a session's folders. A path that either side left out is unknown.
func (c *converter) changes(top string, roots []string, before, after string) (changes []snapshot.Change) {
	from, fromLeft, _ := strings.Cut(before, " ")
	to, toLeft, _ := strings.Cut(after, " ")
	var left []string
	for _, name := range append(c.List("cat-file", "blob", fromLeft), c.List("cat-file", "blob", toLeft)...) {
		left = append(left, filepath.Join(top, name))
	}
	for _, e := range c.Entries(from, to) {
		path := filepath.Join(top, e.Path)
		root := rootOf(path, roots)
		if root == "" || inAny(path, left) {
			continue
		}
		name, _ := filepath.Rel(root, path)
		changes = append(changes,
			snapshot.Change{Root: root, Name: name, From: c.state(path, e.From), To: c.state(path, e.To)})
	}
	return changes
}

// state takes the mode from the file as it is, since git kept only whether it could be run. With no file to go by, it
// is for the owner alone.
func (c *converter) state(path string, object git.Object) snapshot.State {
	if object.Mode == git.Absent {
		return snapshot.State{}
	}
	hash, err := c.record.Put([]byte(c.Feed("", "cat-file", "blob", object.ID)))
	c.failure = errors.Join(c.failure, err)
	if object.Mode == git.Link {
		return snapshot.State{Kind: snapshot.Link, Hash: hash}
	}
	state := snapshot.State{Kind: snapshot.File, Mode: 0o600, Hash: hash}
	if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() {
		state.Mode = info.Mode().Perm()
	}
	if object.Mode != git.Executable {
		state.Mode &^= 0o111
	} else if state.Mode&0o100 == 0 {
		state.Mode |= state.Mode & 0o444 >> 2
	}
	return state
}
