package session

import (
	"context"
	"database/sql"
	"encoding/json"
	"slices"
	"time"

	"perch/agents"
	"perch/store"
)

// Extension is what has become of a session's conversation outside perch.
type Extension struct {
	// After is the session's last turn, as the caller saw it.
	After int64
	// Rewound, if not 0, is the first of the turns that the agent has forgotten. They run through After.
	Rewound int64
	// History follows the last turn that the agent remembers.
	History []Past
}

// Empty reports whether nothing has changed.
func (e Extension) Empty() bool { return e.Rewound == 0 && len(e.History) == 0 }

// Extend adds an extension to a session's log, and ends its process, which knows nothing of it. It is refused as busy
// if another turn has begun since, so it is safe to repeat.
func (m *Manager) Extend(ctx context.Context, id string, e Extension) error {
	if err := checkHistory(e.History); err != nil {
		return err
	}
	_, err := m.send(ctx, id, &command{act: func(o *owner, _ *Reply) error {
		if o.state.Running() || turnNumber(o.state) != e.After {
			return errBusy()
		}
		var spans [][2]int64
		if _, err := m.store.Setting(ctx, id, extendedKey, &spans); err != nil {
			return err
		}
		if e.Rewound > 0 {
			repeated, err := o.isRewound(ctx, e.Rewound)
			if err != nil {
				return err
			}
			if !repeated {
				o.emit(&agents.Rewound{First: e.Rewound, Last: e.After})
			}
		}
		if len(e.History) > 0 {
			from, active := o.state.Seq+1, o.state.Active
			(&adopter{owner: o, asks: map[string]string{}}).replay(e.History)
			if active.After(o.state.Active) {
				o.state.Active = active
			}
			spans = append(spans, [2]int64{from, o.state.Seq})
			o.draft.also(func(tx *store.Tx) error { return tx.SetSetting(id, extendedKey, spans) })
		}
		o.outdate()
		return nil
	}})
	return err
}

func (o *owner) isRewound(ctx context.Context, turn int64) (bool, error) {
	if slices.ContainsFunc(o.draft.events, func(e store.Event) bool {
		return e.Kind == (*agents.Rewound)(nil).Kind()
	}) {
		return true, nil
	}
	rewinds, err := Rewinds(ctx, o.m.store, o.id)
	return rewinds.Cover(turn), err
}

// Outdate ends a session's process, background work included, because its conversation goes on elsewhere. It is
// refused during a turn.
func (m *Manager) Outdate(ctx context.Context, id string) error {
	_, err := m.send(ctx, id, &command{act: func(o *owner, _ *Reply) error {
		if o.state.Running() {
			return errBusy()
		}
		o.outdate()
		return nil
	}})
	return err
}

func (o *owner) outdate() {
	if o.run != nil {
		o.endRun(endOutdated)
	}
}

// RewoundTurns are the turns that a session's agent has forgotten.
type RewoundTurns []agents.Rewound

// Cover reports whether a turn is among them.
func (all RewoundTurns) Cover(turn int64) bool {
	return slices.ContainsFunc(all, func(r agents.Rewound) bool { return r.Covers(turn) })
}

func (all *RewoundTurns) add(data []byte) error {
	*all = append(*all, agents.Rewound{})
	return json.Unmarshal(data, &(*all)[len(*all)-1])
}

// Rewinds reads them from a session's log.
func Rewinds(ctx context.Context, db *store.Store, id string) (all RewoundTurns, err error) {
	found, err := store.Column[[]byte](ctx, db, `SELECT data FROM events WHERE session = ? AND kind = 'rewound'`, id)
	for _, data := range found {
		if err := all.add(data); err != nil {
			return nil, err
		}
	}
	return all, err
}

// TurnSpan is a finished turn.
type TurnSpan struct {
	Number         int64
	Started, Ended time.Time
	// Answered says that the agent said or did something in it.
	Answered bool
	// Cleared says that the agent began a new conversation after it started.
	Cleared bool
}

// Remembered calls each for a session's finished turns that were not rewound, the latest first, until it returns false.
func (m *Manager) Remembered(ctx context.Context, id string, each func(TurnSpan) bool) error {
	var rewinds RewoundTurns
	var span TurnSpan
	return m.store.Query(ctx, func(r *sql.Rows) (bool, error) {
		var kind string
		var turn, at int64
		var data []byte
		if err := r.Scan(&kind, &turn, &at, &data); err != nil {
			return false, err
		}
		switch kind {
		case "rewound":
			return true, rewinds.add(data)
		case "cleared":
			span.Cleared = true
		case "turn_ended":
			span.Number, span.Ended, span.Answered = turn, time.UnixMilli(at), false
		case "turn_started":
			span.Started = time.UnixMilli(at)
			return span.Number != turn || rewinds.Cover(turn) || each(span), nil
		default:
			span.Answered = true
		}
		return true, nil
	}, `SELECT kind, turn, at, iif(kind = 'rewound', data, NULL) FROM events WHERE session = ?
AND kind IN ('rewound', 'cleared', 'turn_ended', 'turn_started', 'message', 'tool_called') ORDER BY seq DESC`, id)
}
