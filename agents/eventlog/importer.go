package eventlog

import (
	"time"

	"github.com/google/uuid"

	"perch/agents"
	"perch/store"
)

// Importer adds ready-made history to a session, for its owner.
type Importer struct {
	// State is the session's, which Append advances.
	State     *agents.Session
	Append    func(store.Event, agents.Payload)
	NextAskID func() string

	now  time.Time
	asks map[string]string // the log's ids of open asks, by the history's
}

// Adopt appends all the events of a new session.
func (d *Importer) Adopt(a Adoption) {
	a.Title, a.Workspace = agents.Shorten(agents.OneLine(a.Title), 199), agents.OneLine(a.Workspace)
	a.Spec.Confinement = nil // whoever was let into the source is not let into its copy
	d.now = a.Created
	d.emit(&agents.SessionCreated{Details: a.Details, Spec: a.Spec})
	d.Replay(a.History)
	if a.Conversation != "" {
		d.emit(&agents.ConversationBound{ID: a.Conversation, ForkAt: a.ForkAt})
	}
	if d.State.Unread {
		d.emit(&agents.Seen{})
	}
	if !a.Active.IsZero() {
		d.State.Active = a.Active.UTC().Truncate(time.Millisecond)
	}
}

// Replay appends a history. A turn or an ask that it leaves open is closed.
func (d *Importer) Replay(history []Past) {
	d.asks = map[string]string{}
	for _, past := range history {
		if _, starts := past.Payload.(*agents.TurnStarted); starts {
			d.endTurn(agents.TurnEnded{Outcome: agents.OutcomeCompleted})
		}
		d.now = past.At
		d.add(past.Payload)
	}
	d.endTurn(agents.TurnEnded{Outcome: agents.OutcomeCompleted})
}

func (d *Importer) add(payload agents.Payload) {
	switch e := payload.(type) {
	case *agents.TurnStarted:
		var started agents.TurnStarted
		if e.Prompt != nil {
			started.Prompt = &agents.Prompt{ID: uuid.NewString(), Text: e.Prompt.Text,
				Author: e.Prompt.Author, Attachments: e.Prompt.Attachments, Confined: e.Prompt.Confined}
		}
		d.emit(&started)
	case *agents.TurnEnded:
		d.endTurn(*e)
	case *agents.AskOpened:
		opened := *e
		opened.Ask.ID = d.NextAskID()
		d.asks[e.Ask.ID] = opened.Ask.ID
		d.emit(&opened)
	case *agents.AskClosed:
		if closed := *e; d.asks[e.ID] != "" {
			closed.ID = d.asks[e.ID]
			delete(d.asks, e.ID)
			d.emit(&closed)
		}
	case *agents.AgentSwitched:
		switched := *e
		switched.From.Conversation = "" // It is still the source's.
		d.emit(&switched)
	default:
		d.emit(payload)
	}
}

func (d *Importer) endTurn(e agents.TurnEnded) {
	clear(d.asks)
	for _, ask := range d.State.Asks {
		d.emit(&agents.AskClosed{ID: ask.ID})
	}
	if s := d.State; s.Running() {
		e.DurationMS = max(0, d.now.Sub(s.Turn.Started).Milliseconds())
		d.emit(&e)
	}
}

func (d *Importer) emit(payload agents.Payload) {
	d.Append(store.Event{At: d.now, Imported: true}, payload)
}
