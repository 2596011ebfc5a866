package session

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"perch/agents"
	"perch/store"
)

const (
	adoptedKey  = "adopted_through"
	extendedKey = "adopted_spans"
)

// Adoption is a conversation that began outside perch.
type Adoption struct {
	// ID is a UUID that depends only on the source, which makes adopting safe to repeat.
	ID string
	agents.Details
	// Spec is not checked, so that history can be read even where its folder or agent is missing.
	Spec agents.Spec
	// Conversation is the agent's own id, which the next prompt resumes.
	Conversation string
	// ForkAt, if set, makes that prompt go on in a copy of the conversation. See agents.Launch.
	ForkAt          string
	Created, Active time.Time
	// History holds turns, messages, tool calls, asks, compactions and notices. A turn or an ask that it leaves open is
	// closed, and ids of prompts and asks are replaced.
	History []Past
	// Notes go to the agent with the first prompt.
	Notes []string
	// Write, if not nil, is committed with the session.
	Write func(*store.Tx) error
}

// Past is an event with the time at which it happened.
type Past struct {
	At      time.Time
	Payload agents.Payload
}

// Adopt creates an idle session with a ready-made log, in one commit. If the id is taken it changes nothing. It needs
// no Start and starts no agent.
func (m *Manager) Adopt(ctx context.Context, a Adoption) (adopted bool, err error) {
	if id, err := uuid.Parse(a.ID); err != nil || id.String() != a.ID {
		return false, agents.Problemf(agents.CodeInvalid, "%q cannot be the id of a session.", shorten(a.ID, 80)).
			WithRemedy("Use a UUID in lower case.")
	}
	if err := checkHistory(a.History); err != nil {
		return false, err
	}
	_, err = m.send(ctx, a.ID, &command{creates: true, act: func(o *owner, _ *Reply) error {
		adopted = o.state.Seq == 0
		if adopted {
			(&adopter{owner: o, asks: map[string]string{}}).adopt(a)
		}
		return nil
	}})
	return adopted && err == nil, err
}

// LastTurnEnd is when a turn ended, or the last one before it. It is zero if none has.
func (m *Manager) LastTurnEnd(ctx context.Context, id string, turn int64) (time.Time, error) {
	var at int64
	err := m.store.QueryRow(ctx,
		`SELECT at FROM events WHERE session = ? AND kind = ? AND turn <= ? ORDER BY seq DESC LIMIT 1`,
		id, (*agents.TurnEnded)(nil).Kind(), turn).Scan(&at)
	if errors.Is(err, store.ErrNotFound) {
		return time.Time{}, nil
	}
	return time.UnixMilli(at), err
}

func checkHistory(history []Past) error {
	for _, past := range history {
		if !historic(past.Payload) {
			return fmt.Errorf("a history cannot hold a %s event", past.Payload.Kind())
		}
	}
	return nil
}

func historic(payload agents.Payload) bool {
	switch payload.(type) {
	case *agents.TurnStarted, *agents.PromptSteered, *agents.TurnEnded, *agents.Message,
		*agents.ToolCalled, *agents.ToolFinished,
		*agents.AskOpened, *agents.AskClosed, *agents.Compacted, *agents.Cleared, *agents.Notice:
		return true
	}
	return false
}

// Adopted reports whether an event is ready-made history. A follower sees those as new events, but must not act on
// them.
func Adopted(ctx context.Context, db *store.Store, e store.Event) (bool, error) {
	var through int64
	if _, err := db.Setting(ctx, e.Session, adoptedKey, &through); err != nil || e.Seq <= through {
		return e.Seq <= through, err
	}
	var spans [][2]int64
	_, err := db.Setting(ctx, e.Session, extendedKey, &spans)
	return slices.ContainsFunc(spans, func(span [2]int64) bool { return span[0] <= e.Seq && e.Seq <= span[1] }), err
}

// adopter is an owner whose clock shows the past.
type adopter struct {
	owner *owner
	now   time.Time
	asks  map[string]string // the log's ids of open asks, by the history's
}

func (d *adopter) adopt(a Adoption) {
	o := d.owner
	a.Title, a.Workspace = shorten(oneLine(a.Title), 199), oneLine(a.Workspace)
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
	through := o.state.Seq
	o.draft.also(func(tx *store.Tx) error { return tx.SetSetting(a.ID, adoptedKey, through) })
	if !a.Active.IsZero() {
		o.state.Active = a.Active.UTC().Truncate(time.Millisecond)
	}
}

func (d *adopter) replay(history []Past) {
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
			started.Prompt = &agents.Prompt{ID: uuid.NewString(), Text: o.blobs().text(e.Prompt.Text, inlinePrompt),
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
	o, at := d.owner, d.now.UTC().Truncate(time.Millisecond)
	before := o.state
	o.emit(payload)
	if o.state.Seq > before.Seq {
		o.state, o.draft.events[len(o.draft.events)-1].At = apply(before, at, payload), at
	}
}
