package history

import (
	"context"
	"errors"
	"log/slog"
	"slices"

	"perch/agents"
)

// gate runs before each launch and turn.
func (s *Service) gate(ctx context.Context, state agents.Session) error {
	err := s.takeBack(ctx, state)
	if agents.HasCode(err, agents.CodeBusy) {
		s.waiting.Store(state.ID, true)
		return err
	}
	if err != nil && ctx.Err() == nil {
		slog.Warn("turns from a terminal were not added", "session", state.ID, "err", err)
	}
	return nil
}

// CatchUp adds the turns that a session's conversation has had in a terminal, or pauses the session while one has it.
func (s *Service) CatchUp(ctx context.Context, id string) error {
	state, err := s.Sessions.Get(ctx, id)
	if err != nil {
		s.waiting.Delete(id)
		return err
	}
	var cause *agents.Problem
	if err = s.takeBack(ctx, state); agents.HasCode(err, agents.CodeBusy) {
		cause, err = errHeld(), nil
		s.waiting.Store(id, true)
	}
	if paused := isPaused(state); paused != (cause != nil) {
		if paused {
			s.waiting.Delete(id)
		}
		_, failed := s.Sessions.SetPause(ctx, agents.Caller{}, id, agents.PauseTerminal, cause)
		return errors.Join(err, failed)
	}
	if cause == nil && len(state.Queue) == 0 {
		s.waiting.Delete(id)
	}
	return err
}

func isPaused(state agents.Session) bool {
	return slices.ContainsFunc(state.Pauses, func(p agents.Pause) bool { return p.Owner == agents.PauseTerminal })
}

// takeBack makes a session's log, its agent's process and the agent's file agree on what has been said. It is refused
// as busy only while a terminal holds the conversation.
func (s *Service) takeBack(ctx context.Context, state agents.Session) error {
	_, format := s.driver(state.Spec.Agent)
	if format == nil || state.Conversation == "" || state.ForkAt != "" || state.Running() ||
		state.PauseOf(agents.PauseSealed) != nil {
		return nil
	} else if err := s.Fetch(ctx, state); err != nil {
		return err
	}
	t, err := s.locate(ctx, state.Spec.Agent, state.Conversation)
	if agents.HasCode(err, agents.CodeNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	defer t.Close()
	t.Dir = state.Spec.Dir
	if s.held(ctx, t.Conversation) {
		s.giveWay(ctx, state, t)
		return errHeld()
	}
	outside, err := s.madeOutside(ctx, state, t)
	if err == nil && !outside.Empty() {
		err = s.Sessions.Extend(ctx, state.ID, outside)
	}
	if err == nil && state.Process == agents.ProcessParked {
		err = t.pin()
	}
	if agents.HasCode(err, agents.CodeBusy) {
		return nil // a turn has begun, or another call has added the same
	}
	return err
}

// giveWay ends a session's process, which would write to the conversation without knowing what the terminal has.
// Background work keeps it until the terminal has changed something.
func (s *Service) giveWay(ctx context.Context, state agents.Session, t *transcript) {
	if state.Process == agents.ProcessParked {
		return
	}
	if len(state.Tasks) > 0 {
		if outside, err := s.madeOutside(ctx, state, t); err != nil || outside.Empty() {
			return
		}
	}
	if err := s.Sessions.Outdate(ctx, state.ID); err != nil {
		slog.Debug("an agent did not give way to a terminal", "session", state.ID, "err", err)
	}
}
