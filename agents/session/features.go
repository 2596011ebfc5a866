package session

import (
	"context"

	"perch/agents"
)

// SetRules replaces the rules of one owner, which is the name of a feature.
func (m *Manager) SetRules(ctx context.Context, caller Caller, id, feature string, rules []agents.Rule) (Reply, error) {
	return m.do(ctx, caller, id, []any{"rules", feature, rules}, func(o *owner, _ *Reply) error {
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

// SetPause holds a session's queue in a feature's name. A nil cause lifts the pause.
func (m *Manager) SetPause(ctx context.Context, caller Caller, id, feature string, cause *agents.Problem) (Reply, error) {
	return m.do(ctx, caller, id, []any{"pause", feature, cause}, func(o *owner, _ *Reply) error {
		o.setPause(feature, cause)
		return nil
	})
}
