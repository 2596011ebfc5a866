package push

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"perch/agents"
	"perch/store"
)

// hold is a reason not to send a note. The zero value is none.
type hold struct {
	reason string
	// lifts is set if the note stays in the queue, to be judged again.
	lifts bool
}

// judge decides from the state of things now, so that what waited in the queue is not stale when it arrives.
func (s *Service) judge(ctx context.Context, sub Subscription, n note, wasHeld bool) (hold, error) {
	if slices.Contains(sub.Off, n.kind.Name) {
		return hold{reason: "This kind is switched off."}, nil
	}
	if n.session == "" {
		return hold{}, nil
	}
	var session agents.Session
	state, _, err := s.store.SessionState(ctx, n.session)
	if errors.Is(err, store.ErrNotFound) {
		return hold{reason: "The session was deleted."}, nil
	} else if err != nil {
		return hold{}, err
	} else if err := json.Unmarshal(state, &session); err != nil {
		return hold{}, err
	}
	open := slices.ContainsFunc(session.Asks, func(ask agents.Ask) bool { return ask.ID == n.ask })
	unattended := open || n.endsTurn() && session.Unread
	switch {
	case session.Muted:
		return hold{reason: "The session is muted."}, nil
	case s.config.Visible(n.session):
		// A phone that has just been put away counts as visible for a moment, so what nobody has dealt with is kept.
		return hold{reason: "The session was on a screen.", lifts: unattended}, nil
	case n.ask != "" && !open:
		return hold{reason: "The ask was already answered."}, nil
	case !unattended && (wasHeld || n.kind.Name == kindDone):
		return hold{reason: "The turn had already been seen."}, nil
	}
	return hold{}, nil
}
