package undo

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"time"

	"perch/agents"
	"perch/agents/folder"
	"perch/agents/snapshot"
	"perch/store"
)

// Snapshots go for a reason that is known: a deletion, a discard, their number or their age. That the database has no
// row for one is no reason, since a restore brings an older database.
const (
	keptChanges = 200 // for each session
	keptTime    = 30 * 24 * time.Hour
)

// forget drops the changes that meet a condition, and their records.
func (s *Service) forget(ctx context.Context, condition string, args ...any) error {
	var records []snapshot.Record
	err := s.Store.Query(ctx, func(rows *sql.Rows) (bool, error) {
		var id, name string
		err := rows.Scan(&id, &name)
		records = append(records, s.snapshots.Record(id, name))
		return true, err
	}, `SELECT session, record FROM changes WHERE `+condition, args...)
	if err != nil || len(records) == 0 {
		return err
	}
	for _, record := range records {
		if record.Name != "" {
			err = errors.Join(err, record.Remove())
		}
	}
	if err != nil {
		return err
	}
	defer s.Changed("changes")
	return s.Store.Exec(ctx, `DELETE FROM changes WHERE `+condition, args...)
}

func (s *Service) keepNewest(ctx context.Context, id string) error {
	return s.forget(ctx,
		`session = ?1 AND id NOT IN (SELECT id FROM changes WHERE session = ?1 ORDER BY id DESC LIMIT ?2)`,
		id, keptChanges)
}

// forgetSessions erases all that is kept for deleted sessions.
func (s *Service) forgetSessions(ctx context.Context, ids []string) (err error) {
	if len(ids) == 0 {
		return nil
	}
	// Git objects are shared between sessions, so those that stay must be done with them first.
	if err := s.convertAll(ctx); err != nil {
		warn(ctx, err)
	}
	for _, id := range ids {
		err = errors.Join(err, s.forgetSession(ctx, id))
	}
	return errors.Join(err, s.endUses(ctx, func(use snapshot.Use) bool { return slices.Contains(ids, use.Session) }))
}

func (s *Service) forgetSession(ctx context.Context, id string) error {
	release, err := s.locks.Take(ctx, id)
	if err != nil {
		return err
	}
	defer release()
	if t := s.turnOf(id); t != nil {
		s.leave(t, false)
	}
	return errors.Join(s.forgetObjects(ctx, `session = ?`, id), s.snapshots.RemoveRecords(id),
		s.forget(ctx, `session = ?`, id))
}

// forgetObjects removes the git objects of the checkouts that some changes were made in, unless others still need them.
func (s *Service) forgetObjects(ctx context.Context, condition string, args ...any) error {
	ids, err := s.Store.SessionDirs(ctx)
	if err != nil {
		return err
	}
	existing, _ := json.Marshal(ids) // Strings always encode.
	roots, err := store.Column[string](ctx, s.Store, `SELECT DISTINCT root FROM changes WHERE before != '' AND `+
		condition+` AND root NOT IN (SELECT root FROM changes WHERE record = '' AND after != ''
		AND session IN (SELECT key FROM json_each(?)))`, append(args, string(existing))...)
	for _, root := range roots {
		err = errors.Join(err, os.RemoveAll(s.snapshots.GitDir(root)))
	}
	return err
}

// ForgetFolder erases what is kept for a folder that has been removed on purpose.
func (s *Service) ForgetFolder(ctx context.Context, dir string) error {
	const inside = `substr(root || '/', 1, length(?1)) = ?1`
	root := snapshot.Resolved(dir)
	return errors.Join(os.RemoveAll(s.snapshots.GitDir(dir)), s.forget(ctx, inside, dir+"/"),
		s.forget(ctx, inside, root+"/"),
		s.endUses(ctx, func(use snapshot.Use) bool { return folder.Within(use.Root, root) }))
}

// endUses frees the folders' snapshots that nothing else needs. One that stays is brought up to date, so that it holds
// nothing but what is on disk.
func (s *Service) endUses(ctx context.Context, ended func(snapshot.Use) bool) (err error) {
	byRoot := map[string][]snapshot.Use{}
	for _, use := range s.snapshots.Uses() {
		if ended(use) {
			byRoot[use.Root] = append(byRoot[use.Root], use)
		}
	}
	for root, uses := range byRoot {
		err = errors.Join(err, s.inFolder(ctx, root, func(w *watched) (err error) {
			needed := true
			for _, use := range uses {
				if needed, err = s.snapshots.EndUse(use); err != nil {
					return err
				}
			}
			if !needed || s.scan(w, nil) != nil && len(w.turns) == 0 {
				return w.Empty()
			}
			return nil
		}))
	}
	return err
}

// expire frees what is too old, and what a deletion under an earlier release left.
func (s *Service) expire(ctx context.Context) error {
	before := time.Now().Add(-keptTime)
	running := func(id string) bool { return s.turnOf(id) != nil }
	deleted, err := store.Column[string](ctx, s.Store, `SELECT DISTINCT session FROM changes`)
	deleted = slices.DeleteFunc(deleted, func(id string) bool {
		_, err := s.Sessions.Get(ctx, id)
		return !agents.HasCode(err, agents.CodeNotFound)
	})
	return errors.Join(err, s.forgetSessions(ctx, deleted), s.forget(ctx, `at < ?`, before.Unix()),
		s.snapshots.Expire(before, running),
		s.endUses(ctx, func(use snapshot.Use) bool { return use.Last.Before(before) && !running(use.Session) }))
}
