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
	if _, format := s.driver(agent); err == nil &&
		format != nil && agent == state.Spec.Agent && switched.ID == 0 && !s.inBox(state.Spec) {
		err = s.copyThrough(ctx, id, turn, &a)
	}
	if err == nil && a.ForkAt == "" {
		err = seed.Source{Store: s.Store, Sessions: s.Sessions}.Fork(ctx, state, turn, agent, &a)
	}
	if err != nil {
		return state, err
	}
	return s.adopt(ctx, a)
}

// copyThrough has a fork's agent copy its conversation through a turn, if a copy can end there.
func (s *Service) copyThrough(ctx context.Context, id string, turn int64, a *eventlog.Adoption) error {
	conversation, err := s.conversationAt(ctx, id, turn)
	if err != nil {
		return err
	}
	t, err := s.locate(ctx, a.Spec.Agent, conversation)
	if agents.HasCode(err, agents.CodeNotFound) {
		return agents.Problemf(agents.CodeNotFound, "The agent has no record of this turn.").
			WithRemedy("Choose a later turn, or start a new session.")
	} else if err != nil {
		return err
	}
	defer t.Close()
	ended := a.History[len(a.History)-1].At
	point, exact, err := t.forkPoint(func(r record) bool { return !after(r.At, ended) })
	if exact {
		a.Conversation, a.ForkAt = conversation, point
	}
	return err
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
	point, exact, err := t.forkPoint(func(r record) bool { return r.position < until })
	if err != nil {
		return state, err
	} else if !exact {
		return state, agents.Problemf(agents.CodeUnsupported,
			"The next prompt was typed during this turn, and the agent can copy only both together.").
			WithRemedy("Fork from the next turn, or continue the conversation here and fork that session.")
	}
	a.ForkAt = point
	return s.adopt(ctx, a)
}

// forkPoint is the point of the last record that the fork is to have. It is not exact if a copy through it would
// hold the next prompt too: Codex copies whole turns, and a prompt that is typed during one joins it.
func (t *transcript) forkPoint(within func(record) bool) (point string, exact bool, err error) {
	summarised, next := false, ""
	err = t.back(storage.End, func(r record) bool {
		if within(r) {
			point = r.Point
			return point == ""
		}
		if r.Prompt() != nil {
			next = r.Point
		}
		// An agent that links its records loads none from before a summary.
		summarised = summarised || r.ID != "" && r.compacts()
		return true
	})
	if err == nil && (point == "" || summarised) {
		err = agents.Problemf(agents.CodeUnsupported,
			"The agent can no longer go back to this turn: it has been compacted or removed.").
			WithRemedy("Choose a later turn.")
	}
	return point, point != next, err
}

// forkID is the same for a repeated request.
func forkID(key, source string) string {
	return uuid.NewSHA1(uuid.NameSpaceURL, []byte("fork:"+source+":"+cmp.Or(key, rand.Text()))).String()
}

func forkTitle(title string) string { return "Fork of " + cmp.Or(title, "a session") }
