package session

import (
	"context"

	"perch/agents"
	"perch/store"
)

// SetRules replaces the rules of one owner, which is the name of a feature.
func (m *Manager) SetRules(
	ctx context.Context, caller agents.Caller, id, feature string, rules []agents.Rule,
) (agents.Reply, error) {
	return m.note(ctx, caller, id, []any{"rules", feature, rules}, func(o *owner, _ *agents.Reply) error {
		spec := o.state.Spec
		spec.Rules = without(spec.Rules, func(r agents.Rule) bool { return r.Owner == feature })
		for _, rule := range rules {
			rule.Owner = feature
			spec.Rules = append(spec.Rules, rule)
		}
		o.setSpec(spec)
		return nil
	})
}

// Record appends a feature's own event, such as a notice, to a session's log. write, if not nil, is committed with it.
func (m *Manager) Record(
	ctx context.Context, caller agents.Caller, id string, payload agents.Payload, write func(*store.Tx) error,
) (agents.Reply, error) {
	return m.note(ctx, caller, id, []any{"record", payload}, func(o *owner, _ *agents.Reply) error {
		o.emit(payload)
		if write != nil {
			o.draft.also(write)
		}
		return nil
	})
}

// SetPause holds a session's queue in a feature's name. A nil cause lifts the pause.
func (m *Manager) SetPause(
	ctx context.Context, caller agents.Caller, id, feature string, cause *agents.Problem,
) (agents.Reply, error) {
	return m.note(ctx, caller, id, []any{"pause", feature, cause}, func(o *owner, _ *agents.Reply) error {
		o.setPause(feature, cause)
		return nil
	})
}
