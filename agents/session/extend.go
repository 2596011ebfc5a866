package session

import (
	"context"
	"slices"

	"perch/agents"
	"perch/agents/eventlog"
	"perch/agents/session/run"
	"perch/store"
)

// Extend adds an extension to a session's log, and ends its process, which knows nothing of it. It is refused as busy
// if another turn has begun since, so it is safe to repeat.
func (m *Manager) Extend(ctx context.Context, id string, e eventlog.Extension) error {
	if err := eventlog.CheckHistory(e.History); err != nil {
		return err
	}
	_, err := m.send(ctx, id, &command{changes: true, act: func(o *owner, _ *agents.Reply) error {
		if o.state.Running() || o.state.TurnNumber() != e.After {
			return errBusy()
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
			active := o.state.Active
			o.importer().Replay(e.History)
			if active.After(o.state.Active) {
				o.state.Active = active
			}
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
	rewinds, err := eventlog.Rewinds(ctx, o.m.store, o.id)
	return rewinds.Cover(turn), err
}

// Outdate ends a session's process, background work included, because its conversation goes on elsewhere. It is
// refused during a turn.
func (m *Manager) Outdate(ctx context.Context, id string) error {
	_, err := m.send(ctx, id, &command{act: func(o *owner, _ *agents.Reply) error {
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
		o.endRun(run.EndOutdated)
	}
}
