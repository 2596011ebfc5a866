package undo

import (
	"context"
	"slices"

	"perch/agents"
	"perch/agents/snapshot"
	"perch/store"
)

// followMove starts a turn's journal again in the folder that its session has moved to. A turn that has changed files
// already keeps the journal that it has.
func (s *Service) followMove(state agents.Session, events []store.Event) {
	if !state.Running() || !slices.ContainsFunc(events, func(e store.Event) bool {
		return e.Kind == (*agents.SpecChanged)(nil).Kind() && e.Actor == ""
	}) {
		return
	}
	t, dir := s.turnOf(state.ID), snapshot.Resolved(state.Spec.Dir)
	if t == nil || t.Number != turnNumber(state) || slices.Contains(t.Roots, dir) ||
		slices.Equal(t.Roots, Roots(state.Spec)) {
		return
	}
	waiting, cancel := context.WithTimeout(s.life, turnPatience)
	defer cancel()
	if t.acted.Load() {
		_ = s.await(waiting, func() error {
			s.look(t, nil)
			return nil
		})
	}
	missed := map[string]string{dir: "this turn had changed files elsewhere before it moved there"}
	if !t.acted.Load() || waiting.Err() == nil && !t.sawChanges() {
		if begun, snap, err := s.open(waiting, waiting, state, t.Number, true); err != nil {
			missed[dir] = cause(err)
		} else {
			snap()
			missed = begun.Missed
		}
	}
	if len(missed) > 0 {
		s.spawn(func() { warn(s.life, s.explain(s.life, state.ID, missed)) })
	}
}

func (t *turn) sawChanges() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return len(t.seen) > 0
}
