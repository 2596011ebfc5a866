package session

import (
	"context"
	"encoding/json"
	"log/slog"
	"math"
	"reflect"
	"time"

	"perch/agents"
	"perch/agents/eventlog"
	"perch/store"
)

// draft is all that a step has produced and not yet committed.
type draft struct {
	base   agents.Session // the committed state
	events []store.Event
	blobs  eventlog.Blobs
	frames []store.Frame
	writes []func(*store.Tx) error
	after  []func() // run once the commit is on disk
	dirty  bool     // the private state has changed in a way that replaying the spool would not repeat
	deltas bool
	erase  bool
	actor  string // while a command acts
}

func (d *draft) also(write func(*store.Tx) error) { d.writes = append(d.writes, write) }
func (d *draft) then(f func())                    { d.after = append(d.after, f) }

func (d *draft) empty() bool {
	return len(d.events) == 0 && len(d.frames) == 0 && len(d.writes) == 0 && !d.dirty && !d.erase
}

func (o *owner) blobs() eventlog.Blobs {
	if o.draft.blobs == nil {
		o.draft.blobs = eventlog.Blobs{}
	}
	return o.draft.blobs
}

// emit adds an event to the draft and applies it.
func (o *owner) emit(payload agents.Payload) {
	o.append(store.Event{At: time.Now(), Actor: o.draft.actor}, payload)
}

// append is emit for an event that has its time and its origin already.
func (o *owner) append(e store.Event, payload agents.Payload) {
	o.blobs().Clip(payload)
	data, err := json.Marshal(payload)
	if err != nil {
		slog.Error("an event could not be encoded", "session", o.id, "kind", payload.Kind(), "err", err)
		return
	}
	e.Kind, e.Data = payload.Kind(), data
	o.apply(e, payload)
}

func (o *owner) apply(e store.Event, payload agents.Payload) {
	e.At = e.At.UTC().Truncate(time.Millisecond)
	o.state = o.state.After(e.At, payload)
	e.Session, e.Seq, e.Turn = o.id, o.state.Seq, o.state.TurnNumber()
	o.draft.events = append(o.draft.events, e)
}

func (o *owner) notice(level agents.Level, p *agents.Problem) {
	o.emit(&agents.Notice{Level: level, Problem: *p})
}

// commit stores the draft in one transaction. Only then do readers see it and the agent get its frames.
func (o *owner) commit() error {
	d := &o.draft
	if d.empty() {
		if d.deltas {
			o.board.Post(o.state, nil, o.open)
		}
	} else {
		if err := o.save(); err != nil {
			return err
		}
		o.distress = nil
		if d.erase {
			o.state, o.private = agents.Session{ID: o.id}, private{}
		} else if o.run != nil {
			o.run.Saved(d.frames)
		}
		o.board.Post(o.state, d.events, o.open)
	}
	for _, f := range d.after {
		f()
	}
	*d = draft{base: o.state}
	return nil
}

func (o *owner) save() error {
	if o.run != nil {
		o.run.Checkpoint(&o.open)
	}
	d, s := &o.draft, o.state
	row := store.Session{
		ID: o.id, Seq: s.Seq, Active: s.Active, Dir: s.Spec.Dir, Archived: s.Archived, Live: o.live(),
		Prominent: s.Pinned && !s.Archived || s.Status != agents.StatusIdle, State: mustJSON(s),
		Private: mustJSON(o.private),
	}
	s.Seq = d.base.Seq
	listed := len(d.events) > 0 && !reflect.DeepEqual(s, d.base)
	// A commit that has begun is finished, even while the manager closes.
	return o.m.store.Write(context.Background(), func(tx *store.Tx) error {
		if err := tx.Append(d.events); err != nil {
			return err
		}
		if listed {
			row.Rev = d.events[len(d.events)-1].ID
		}
		if err := tx.PutSession(row); err != nil {
			return err
		}
		for id, data := range d.blobs {
			if err := tx.PutBlob(o.id, id, data, false); err != nil {
				return err
			}
		}
		for _, write := range d.writes {
			if err := write(tx); err != nil {
				return err
			}
		}
		if d.erase {
			return o.erase(tx)
		}
		if o.run == nil {
			return tx.DropFrames(o.id, math.MaxInt64)
		}
		return o.run.Save(tx, o.id, d.frames)
	})
}
