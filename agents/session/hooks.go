package session

import (
	"context"
	"slices"
	"time"

	"perch/agents"
	"perch/agents/session/gates"
	"perch/agents/session/run"
	"perch/agents/specs"
	"perch/store"
)

// Hooks are a feature's say in every session. Each may be nil. Those of one kind run in the order of Use.
type Hooks struct {
	// Spec runs when a session is created or changed.
	Spec specs.Step
	// Catalog adapts the models and commands that a session offers.
	Catalog func(context.Context, agents.Spec, *agents.Catalog) error

	// Gate runs before the first queued prompt starts an agent, and again before it starts a turn. It may take its time
	// and may give the session commands. Its refusal is trouble, or else a pause of PauseOwner, who lifts it.
	Gate       func(context.Context, agents.Session) error
	PauseOwner string
	// Launch runs just before an agent starts, when no earlier process of the session is left.
	Launch func(context.Context, *run.Plan) error

	// Watch sees events before they are committed, and so before the agent gets an answer among them. It runs on the
	// session's goroutine: it must bound its wait, and must give the session no command. It sees no sealed session.
	Watch func(agents.Session, []store.Event)
	// Allowances count as the session's own for one call. It must not block.
	Allowances func(agents.Session) []agents.Allowance
	// InUse spares an agent the idle timeout, but not being parked to make room for another. It must not block.
	InUse func(id string) bool
}

// Use adds a feature's hooks. Call it before Start.
func (m *Manager) Use(h Hooks) {
	m.hooks = append(m.hooks, h)
	if h.Gate != nil {
		m.gates = append(m.gates, gates.Gate{Check: h.Gate, PauseOwner: h.PauseOwner})
	}
	if h.Launch != nil {
		m.Starter.Steps = append(m.Starter.Steps, h.Launch)
	}
	if h.Spec != nil {
		m.Specs.Steps = append(m.Specs.Steps, h.Spec)
	}
}

func (o *owner) showEvents() {
	for _, h := range o.m.hooks {
		if h.Watch != nil && len(o.draft.events) > 0 && o.state.PauseOf(agents.PauseSealed) == nil {
			h.Watch(o.state, o.draft.events)
		}
	}
}

// inUseRecheck is how far an idle timeout is put off at a time.
const inUseRecheck = time.Minute

func (o *owner) inUse() bool {
	return slices.ContainsFunc(o.m.hooks, func(h Hooks) bool { return h.InUse != nil && h.InUse(o.id) })
}
