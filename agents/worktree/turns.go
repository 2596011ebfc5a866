package worktree

import (
	"context"
	"errors"
	"strings"
	"time"

	"perch/agents"
	"perch/agents/session"
	"perch/store"
)

const (
	// patience is how long a turn waits for its snapshot. A slower one goes on, so that the next is quick.
	patience     = 10 * time.Second
	snapshotTime = 5 * time.Minute

	keptChanges = 200 // for each checkout
	tidyEvery   = 20  // turns of a session
	listedFiles = 200
	inlineBytes = 24 << 10
)

// beforeTurn is a gate that never refuses.
func (s *Service) beforeTurn(ctx context.Context, state agents.Session) error {
	root := rootOf(state.Spec.Dir)
	if root == "" || state.Repository == "" || state.Process != agents.ProcessRunning {
		return nil
	}
	waiting, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	done := make(chan error, 1)
	go func() { done <- s.open(waiting, root, state) }()
	var err error
	select {
	case err = <-done:
	case <-waiting.Done():
		err = waiting.Err()
	}
	if err == nil || ctx.Err() != nil {
		return nil
	}
	if errors.Is(err, context.DeadlineExceeded) {
		err = problem("no_snapshot", "", "Reading the checkout took over 10 s.")
	}
	warn(ctx, s.explain(ctx, state.ID, err))
	return nil
}

// explain says why a turn has no snapshot, once for each cause in a row.
func (s *Service) explain(ctx context.Context, id string, cause error) error {
	const key = "snapshot_problem"
	var last string
	if _, err := s.Store.Setting(ctx, id, key, &last); err != nil || last == cause.Error() {
		return err
	}
	notice := &agents.Notice{Level: agents.LevelInfo, Problem: *problem("no_snapshot", "", "This turn has no snapshot, so it cannot be undone. %v", cause)}
	_, err := s.Sessions.Record(ctx, session.Caller{}, id, notice, func(tx *store.Tx) error { return tx.SetSetting(id, key, cause.Error()) })
	return err
}

// open begins the change of the next turn, unless that has stopped waiting. The same snapshot ends the last turn's.
func (s *Service) open(waiting context.Context, root string, state agents.Session) error {
	ctx, cancel := context.WithTimeout(s.life, snapshotTime)
	defer cancel()
	sh, release, err := s.openShadow(ctx, root)
	if err != nil {
		return err
	}
	defer release()
	if waiting.Err() != nil {
		return waiting.Err()
	}
	now, err := sh.take()
	if err != nil {
		return err
	}
	turn := int64(1)
	if state.Turn != nil {
		turn += state.Turn.Number
	}
	if err := s.settle(sh, state.ID, func() (snapshot, error) { return now, nil }); err != nil {
		return err
	}
	if waiting.Err() != nil {
		return waiting.Err()
	}
	return s.Store.Exec(waiting, `INSERT OR REPLACE INTO changes (session, turn, root, before) VALUES (?, ?, ?, ?)`, state.ID, turn, root, string(now))
}

func (s *Service) afterTurn(ctx context.Context, id string) error {
	var root string
	var turn int64
	err := s.Store.QueryRow(ctx, `SELECT root, turn FROM changes WHERE session = ? AND after = ''`, id).Scan(&root, &turn)
	if errors.Is(err, store.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, snapshotTime)
	defer cancel()
	sh, release, err := s.openShadow(ctx, root)
	if err != nil {
		return err
	}
	defer release()
	if err := s.settle(sh, id, sh.take); err != nil {
		return err
	}
	var count int
	if err := s.Store.QueryRow(ctx, `SELECT count(*) FROM changes WHERE root = ?`, root).Scan(&count); err != nil || count <= keptChanges && turn%tidyEvery != 0 {
		return err
	}
	return s.forget(sh, `id NOT IN (SELECT id FROM changes WHERE root = ?1 ORDER BY id DESC LIMIT ?2)`, keptChanges-tidyEvery)
}

// settle ends the change of a turn that is over, and tells the session. It drops one whose end it has missed.
func (s *Service) settle(sh shadow, id string, take func() (snapshot, error)) error {
	ctx := sh.ctx
	state, err := s.Sessions.Get(ctx, id)
	if err != nil || state.Turn == nil || state.Running() {
		return err
	}
	turn := state.Turn.Number
	var before snapshot
	err = s.Store.QueryRow(ctx, `SELECT before FROM changes WHERE session = ? AND turn = ? AND after = ''`, id, turn).Scan(&before)
	if errors.Is(err, store.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	const drop = `DELETE FROM changes WHERE session = ? AND turn <= ? AND after = ''`
	after, err := take()
	if err != nil || !sh.has(before) {
		return errors.Join(err, s.Store.Exec(ctx, drop, id, turn))
	}
	entries := sh.between(before, after)
	listed := entries[:min(len(entries), listedFiles)]
	event := &agents.FilesChanged{Turn: turn, Diffs: sh.diffs(before.tree(), after.tree(), listed), More: len(entries) - len(listed)}
	if state, err = s.Sessions.Get(ctx, id); err != nil || sh.err != nil || len(entries) == 0 || state.Turn.Number != turn {
		return errors.Join(err, sh.err, s.Store.Exec(ctx, drop, id, turn))
	}
	blobs := clip(event.Diffs)
	defer s.Changed("changes")
	_, err = s.Sessions.Record(ctx, session.Caller{}, id, event, func(tx *store.Tx) error {
		for name, data := range blobs {
			if err := tx.PutBlob(id, name, data, false); err != nil {
				return err
			}
		}
		return errors.Join(tx.Exec(`UPDATE changes SET after = ? WHERE session = ? AND turn = ?`, string(after), id, turn), tx.Exec(drop, id, turn))
	})
	return err
}

// clip keeps an event small by moving patches to blobs, which it returns.
func clip(diffs []agents.Diff) map[string][]byte {
	blobs, room := map[string][]byte{}, inlineBytes
	for i := range diffs {
		text := diffs[i].Patch.Text
		if len(text) <= max(room/2, 100) {
			room -= len(text)
			continue
		}
		head := text[:max(room/8, 100)]
		head = head[:strings.LastIndexByte(head, '\n')+1]
		diffs[i].Patch = agents.Text{Text: head, Blob: store.Hash([]byte(text)), Size: int64(len(text))}
		blobs[diffs[i].Patch.Blob], room = []byte(text), room-len(head)
	}
	return blobs
}
