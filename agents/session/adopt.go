package session

import (
	"context"
	"time"

	"github.com/google/uuid"

	"perch/agents"
	"perch/agents/eventlog"
	"perch/store"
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
			(&adopter{owner: o, asks: map[string]string{}}).adopt(a)
		}
		return nil
	}})
	return adopted && err == nil, err
}

// adopter is an owner whose clock shows the past.
type adopter struct {
	owner *owner
	now   time.Time
	asks  map[string]string // the log's ids of open asks, by the history's
}

func (d *adopter) adopt(a eventlog.Adoption) {
	o := d.owner
	a.Title, a.Workspace = agents.Shorten(agents.OneLine(a.Title), 199), agents.OneLine(a.Workspace)
	a.Spec.Confinement = nil // whoever was let into the source is not let into its copy
	d.now = a.Created
	d.emit(&agents.SessionCreated{Details: a.Details, Spec: a.Spec})
	d.replay(a.History)
	o.private.Notes = a.Notes
	if a.Write != nil {
		o.draft.also(a.Write)
	}
	if a.Conversation != "" {
		d.emit(&agents.ConversationBound{ID: a.Conversation, ForkAt: a.ForkAt})
	}
	if o.state.Unread {
		d.emit(&agents.Seen{})
	}
	o.readCheckout()
	if !a.Active.IsZero() {
		o.state.Active = a.Active.UTC().Truncate(time.Millisecond)
	}
}

func (d *adopter) replay(history []eventlog.Past) {
	for _, past := range history {
		if _, starts := past.Payload.(*agents.TurnStarted); starts {
			d.endTurn(agents.TurnEnded{Outcome: agents.OutcomeCompleted})
		}
		d.now = past.At
		d.add(past.Payload)
	}
	d.endTurn(agents.TurnEnded{Outcome: agents.OutcomeCompleted})
}

func (d *adopter) add(payload agents.Payload) {
	o := d.owner
	switch e := payload.(type) {
	case *agents.TurnStarted:
		var started agents.TurnStarted
		if e.Prompt != nil {
			started.Prompt = &agents.Prompt{ID: uuid.NewString(), Text: e.Prompt.Text,
				Author: e.Prompt.Author, Attachments: e.Prompt.Attachments}
		}
		d.emit(&started)
	case *agents.TurnEnded:
		d.endTurn(*e)
	case *agents.AskOpened:
		opened := *e
		opened.Ask.ID = o.nextAskID()
		d.asks[e.Ask.ID] = opened.Ask.ID
		d.emit(&opened)
	case *agents.AskClosed:
		if closed := *e; d.asks[e.ID] != "" {
			closed.ID = d.asks[e.ID]
			delete(d.asks, e.ID)
			d.emit(&closed)
		}
	default:
		d.emit(payload)
	}
}

func (d *adopter) endTurn(e agents.TurnEnded) {
	clear(d.asks)
	for _, ask := range d.owner.state.Asks {
		d.emit(&agents.AskClosed{ID: ask.ID})
	}
	if s := &d.owner.state; s.Running() {
		e.DurationMS = max(0, d.now.Sub(s.Turn.Started).Milliseconds())
		d.emit(&e)
	}
}

func (d *adopter) emit(payload agents.Payload) {
	d.owner.append(store.Event{At: d.now, Imported: true}, payload)
}
