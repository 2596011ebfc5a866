package session

import (
	"context"

	"github.com/google/uuid"

	"perch/agents"
	"perch/agents/eventlog"
)

// Adopt creates an idle session with a ready-made log, in one commit. If the id is taken it changes nothing. It needs
// no Start and starts no agent.
func (m *Manager) Adopt(ctx context.Context, a eventlog.Adoption) (adopted bool, err error) {
	if id, err := uuid.Parse(a.ID); err != nil || id.String() != a.ID {
		return false, agents.Problemf(agents.CodeInvalid, "%q cannot be the id of a session.",
			agents.Shorten(a.ID, 80)).WithRemedy("Use a UUID in lower case.")
	}
	if err := eventlog.CheckHistory(a.History); err != nil {
		return false, err
	}
	_, err = m.send(ctx, a.ID, &command{creates: true, act: func(o *owner, _ *agents.Reply) error {
		adopted = o.state.Seq == 0
		if adopted {
			o.importer().Adopt(a)
			o.private.Notes, o.private.Seed = a.Notes, a.Seed
			if a.Write != nil {
				o.draft.also(a.Write)
			}
			o.readCheckout()
		}
		return nil
	}})
	return adopted && err == nil, err
}

func (o *owner) importer() *eventlog.Importer {
	return &eventlog.Importer{State: &o.state, NextAskID: o.nextAskID, Append: o.append}
}
