package session

import (
	"context"
	"encoding/json"
	"log/slog"
	"math"
	"reflect"
	"time"

	"perch/agents"
	"perch/store"
)

// draft is all that a step has produced and not yet committed.
type draft struct {
	base   agents.Session // the committed state
	events []store.Event
	blobs  blobs
	frames []store.Frame
	writes []func(*store.Tx) error
	after  []func() // run once the commit is on disk
	dirty  bool     // the private state has changed in a way that replaying the spool would not repeat
	deltas bool
	erase  bool
}

func (d *draft) also(write func(*store.Tx) error) { d.writes = append(d.writes, write) }
func (d *draft) then(f func())                    { d.after = append(d.after, f) }

func (d *draft) empty() bool {
	return len(d.events) == 0 && len(d.frames) == 0 && len(d.writes) == 0 && !d.dirty && !d.erase
}

func (o *owner) blobs() blobs {
	if o.draft.blobs == nil {
		o.draft.blobs = blobs{}
	}
	return o.draft.blobs
}

// emit adds an event to the draft and applies it.
func (o *owner) emit(payload agents.Payload) {
	o.blobs().clip(payload)
	data, err := json.Marshal(payload)
	if err != nil {
		slog.Error("an event could not be encoded", "session", o.id, "kind", payload.Kind(), "err", err)
		return
	}
	at := time.Now().UTC().Truncate(time.Millisecond)
	o.state = apply(o.state, at, payload)
	o.draft.events = append(o.draft.events, store.Event{
		Session: o.id, Seq: o.state.Seq, Turn: turnNumber(o.state), At: at, Kind: payload.Kind(), Data: data})
}

func (o *owner) notice(level agents.Level, p *agents.Problem) {
	o.emit(&agents.Notice{Level: level, Problem: *p})
}

// commit stores the draft in one transaction. Only then do readers see it and the agent get its frames.
func (o *owner) commit() error {
	d := &o.draft
	if d.empty() {
		if d.deltas {
			o.publish(nil)
		}
	} else {
		if err := o.save(); err != nil {
			return err
		}
		o.distress = nil
		if d.erase {
			o.state, o.private = agents.Session{ID: o.id}, private{}
		} else if o.run != nil {
			for _, frame := range d.frames {
				o.run.conn.Write(frame.Number, frame.Data)
			}
			o.run.committed, o.run.named, o.run.dropped = true, true, o.run.accepted
			o.run.conn.Release(o.private.Run.Rewind.Offset)
		}
		o.publish(d.events)
	}
	for _, f := range d.after {
		f()
	}
	*d = draft{base: o.state}
	return nil
}

func (o *owner) save() error {
	d, s := &o.draft, o.state
	o.checkpoint()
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
		return o.saveFrames(tx)
	})
}

func (o *owner) saveFrames(tx *store.Tx) error {
	if o.run == nil {
		return tx.DropFrames(o.id, math.MaxInt64)
	}
	if !o.run.named {
		if err := tx.SetSetting(o.id, lastRunKey, o.private.Run.Launch.Run); err != nil {
			return err
		}
	}
	for _, frame := range o.draft.frames {
		if err := tx.PutFrame(o.id, frame); err != nil {
			return err
		}
	}
	if o.run.accepted > o.run.dropped {
		return tx.DropFrames(o.id, o.run.accepted)
	}
	return nil
}
