package undo

import (
	"context"
	"slices"
	"time"

	"perch/agents"
	"perch/agents/undo/activity"
	"perch/store"
)

// watch scans at the edges of a turn's calls and of the person's commands. It holds an approval back until the files
// are known as the call will find them, and a result until they are known as it left them.
func (s *Service) watch(state agents.Session, events []store.Event) {
	t := s.turnOf(state.ID)
	if t != nil && t.Number != turnNumber(state) {
		t = nil
	}
	var asks []string
	var called, finished, harmless bool
	for _, e := range events {
		finished = finished || t != nil && slices.Contains(commandKinds, e.Kind)
		if !slices.Contains(activity.Kinds, e.Kind) {
			continue
		}
		switch payload, _ := agents.Event(e).Payload(); p := payload.(type) {
		case *agents.ToolCalled:
			called = called || activity.Writes(&p.Call)
			if t != nil && activity.Writes(&p.Call) {
				t.calls.Store(p.Call.ID, true)
			}
		case *agents.ToolFinished:
			if t != nil {
				_, known := t.calls.LoadAndDelete(p.ID)
				finished = finished || known
			}
		case *agents.AskOpened:
			harmless = p.Auto && !activity.Writes(p.Ask.Call)
		case *agents.AskClosed:
			if p.Answer != nil && (!p.Auto || !harmless) {
				asks = append(asks, activity.AskName(state.ID, p.ID))
			}
		}
	}
	acts := called || len(asks) > 0
	if t != nil && acts {
		t.acted.Store(true)
	}
	var patience time.Duration
	switch {
	case t == nil && (!acts || !state.Running()):
		return
	case len(asks) > 0 && t != nil && !t.hasSnapshot():
		patience = turnPatience
	case len(asks) > 0:
		patience = approvalPatience
	case finished:
		patience = resultPatience
	case !called || t != nil && t.scanTime() > quickScan:
		return
	}
	waiting, cancel := context.WithTimeout(s.life, patience)
	defer cancel()
	_ = s.await(waiting, func() error {
		if t == nil {
			return s.beginLate(state)
		}
		select {
		case <-t.taken:
		case <-s.life.Done():
			return nil
		}
		s.look(t, func() []string {
			if waiting.Err() != nil {
				return nil
			}
			return asks
		})
		return nil
	})
}

// beginLate is for a turn that passed no gate, as when the agent goes on by itself.
func (s *Service) beginLate(state agents.Session) error {
	waiting, cancel := context.WithTimeout(s.life, turnPatience)
	defer cancel()
	t, snap, err := s.open(waiting, waiting, state, turnNumber(state), false)
	if err == nil {
		snap()
		t.acted.Store(true)
	}
	return err
}
