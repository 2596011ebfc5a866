package session

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"time"

	"perch/agents"
	"perch/store"
)

// reclaimWait is how long a deletion's reply waits for the space to return, which a backup under way delays.
const reclaimWait = 3 * time.Second

// Delete ends a session's process and removes all its data. It returns when both are gone.
func (m *Manager) Delete(ctx context.Context, caller agents.Caller, id string) error {
	asked := false
	_, err := m.once(ctx, caller, id, []any{"delete", id},
		&command{creates: true, urgent: true, act: func(o *owner, _ *agents.Reply) error {
			asked = true
			if o.state.Seq == 0 {
				return agents.NoSession()
			}
			if record := o.private.Run; record != nil {
				o.draft.then(func() { o.runGone(record) })
			}
			o.draft.erase = true
			o.draft.then(func() {
				if err := o.finishDeletion(); err != nil {
					o.loaded = false
					slog.Warn("a deleted session is not erased yet; the next start goes on", "session", id, "err", err)
				}
			})
			return nil
		}})
	if !asked && agents.HasCode(err, agents.CodeNotFound) {
		return nil // a repeat, which finds the session gone
	}
	return err
}

func (o *owner) erase(tx *store.Tx) error {
	var run string
	if record := o.private.Run; record != nil {
		run = record.Launch.Run
	}
	if err := tx.DeleteSession(o.id, run); err != nil {
		return err
	}
	return tx.Announce(&agents.SessionDeleted{ID: o.id})
}

// finishDeletion removes what is left of the session, if it has been deleted. Its owner does this, so that the id
// cannot be used again meanwhile.
func (o *owner) finishDeletion() error {
	m := o.m
	run, err := m.store.DeletedRun(m.life, o.id)
	if errors.Is(err, store.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	if run != "" {
		m.runs.Remove(run)
	}
	if err := errors.Join(os.RemoveAll(m.FilesDir(o.id)), os.RemoveAll(m.runs.KeptDir(o.id))); err != nil {
		slog.Warn("a session's files could not be removed", "session", o.id, "err", err)
	}
	if err := m.store.Purge(m.life, o.id); err != nil {
		return err
	}
	select {
	case <-m.reclaim():
	case <-time.After(reclaimWait):
	}
	return nil
}

// reclaim gives freed space back in the background. The channel is closed when that ends.
func (m *Manager) reclaim() <-chan struct{} {
	done := make(chan struct{})
	m.workers.Go(func() {
		defer close(done)
		if err := m.store.Reclaim(m.life); err != nil && m.life.Err() == nil {
			slog.Warn("freed space could not be given back; the next start tries again", "err", err)
		}
	})
	return done
}
