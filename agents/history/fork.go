package history

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"time"

	"github.com/google/uuid"

	"perch/agents"
	"perch/agents/eventlog"
	"perch/agents/handover/seed"
	"perch/agents/history/storage"
	"perch/store"
)

// Fork makes a session that remembers another through one turn, or through its last finished one if turn is 0.
func (s *Service) Fork(ctx context.Context, key, id string, turn int64, agent string) (agents.Session, error) {
	if err := s.CatchUp(ctx, id); err != nil {
		return agents.Session{}, err
	}
	state, err := s.Sessions.Get(ctx, id)
	if err != nil {
		return state, err
	}
	if turn == 0 {
		err := s.Sessions.Remembered(ctx, id, func(last eventlog.TurnSpan) bool {
			turn = last.Number
			return false
		})
		if err != nil {
			return state, err
		}
	}
	now := time.Now()
	a := eventlog.Adoption{ID: forkID(key, id), Spec: state.Spec, Created: now, Active: now,
		Details: agents.Details{Title: forkTitle(state.Title), Workspace: state.Workspace}}
	a.Spec.Rules = nil
	if err := s.Sessions.Excerpt(ctx, id, turn, &a); err != nil {
		return state, err
	}
	// An agent that lacks the turn, or cannot copy its conversation, is told what has happened.
	agent = cmp.Or(agents.NameOf(s.Drivers(), agent), state.Spec.Agent)
	switched, err := s.Store.FirstEvent(ctx,
		store.EventQuery{Session: id, Kinds: store.Kinds(&agents.AgentSwitched{}), FromTurn: turn, NoData: true})
	if _, format := s.driver(agent); err != nil {
		return state, err
	} else if format == nil || agent != state.Spec.Agent || switched.ID != 0 || s.inBox(state.Spec) {
		if err := (seed.Source{Store: s.Store, Sessions: s.Sessions}).Fork(ctx, state, turn, agent, &a); err != nil {
			return state, err
		}
		return s.adopt(ctx, a)
	}
	if a.Conversation, err = s.conversationAt(ctx, id, turn); err != nil {
		return state, err
	}
	t, err := s.locate(ctx, state.Spec.Agent, a.Conversation)
	if agents.HasCode(err, agents.CodeNotFound) {
		return state, agents.Problemf(agents.CodeNotFound, "The agent has no record of this turn.").
			WithRemedy("Choose a later turn, or start a new session.")
	} else if err != nil {
		return state, err
	}
	defer t.Close()
	ended := a.History[len(a.History)-1].At
	if a.ForkAt, err = t.forkPoint(func(r record) bool {
		return !r.At.Truncate(time.Millisecond).After(ended)
	}); err != nil {
		return state, err
	}
	return s.adopt(ctx, a)
}

// conversationAt is the conversation in which a turn took place. Adopted turns come before their binding.
func (s *Service) conversationAt(ctx context.Context, id string, turn int64) (string, error) {
	var bound agents.ConversationBound
	query := store.EventQuery{Session: id, Kinds: store.Kinds(&bound), ThroughTurn: turn, Backwards: true}
	e, err := s.Store.FirstEvent(ctx, query)
	if err == nil && e.ID == 0 {
		e, err = s.Store.FirstEvent(ctx, store.EventQuery{Session: id, Kinds: query.Kinds})
	}
	if err == nil && e.ID != 0 {
		err = json.Unmarshal(e.Data, &bound)
	}
	return bound.ID, err
}

// ForkConversation is Fork for a transcript, even one that a terminal holds. turn is as in its events.
func (s *Service) ForkConversation(ctx context.Context, key, id string, turn int64) (state agents.Session, err error) {
	t, err := s.described(ctx, id)
	if err != nil {
		return state, err
	}
	defer t.Close()
	until := int64(storage.End)
	if turn > 0 {
		_, err = t.Forward(positionOf(turn), func(position int64, data []byte) bool {
			if position > positionOf(turn) && t.record(position, data).Prompt() != nil {
				until = position
			}
			return until == storage.End
		})
	}
	if err != nil {
		return state, err
	}
	a, _, err := s.adoption(ctx, t, until)
	if err != nil {
		return state, err
	}
	a.ID, a.Title, a.Notes = forkID(key, id), forkTitle(a.Title), []string{eventlog.ForkNote}
	if a.ForkAt, err = t.forkPoint(func(r record) bool { return r.position < until }); err != nil {
		return state, err
	}
	return s.adopt(ctx, a)
}

// forkPoint is the point of the last record that the fork is to have.
func (t *transcript) forkPoint(within func(record) bool) (point string, err error) {
	summarised := false
	err = t.back(storage.End, func(r record) bool {
		if within(r) {
			point = r.Point
		} else if r.ID != "" {
			// An agent that links its records loads none from before a summary.
			summarised = summarised || r.compacts()
		}
		return point == ""
	})
	if err == nil && (point == "" || summarised) {
		err = agents.Problemf(agents.CodeUnsupported,
			"The agent can no longer go back to this turn: it has been compacted or removed.").
			WithRemedy("Choose a later turn.")
	}
	return point, err
}

// forkID is the same for a repeated request.
func forkID(key, source string) string {
	return uuid.NewSHA1(uuid.NameSpaceURL, []byte("fork:"+source+":"+cmp.Or(key, rand.Text()))).String()
}

func forkTitle(title string) string { return "Fork of " + cmp.Or(title, "a session") }
