package session

import (
	"context"
	"slices"

	"perch/agents"
	"perch/store"
)

// Gate is a feature's say before a queued prompt starts an agent, and again before it starts a turn.
type Gate struct {
	// Owner owns the pause that a refusal leaves, and lifts it with SetPause. If it is empty, the refusal is trouble.
	Owner string
	// Check may take its time and may give the session commands. The prompt in question is the first in the queue.
	Check func(context.Context, agents.Session) error
	// Watch, if not nil, sees events before they are committed, and so before the agent gets an answer among them. It
	// runs on the session's goroutine: it must bound its wait, and must give the session no command.
	Watch func(agents.Session, []store.Event)
}

// AddGate adds a gate after the others. Call it before Start.
func (m *Manager) AddGate(gate Gate) { m.gates = append(m.gates, gate) }

func (o *owner) showGates() {
	for _, gate := range o.m.gates {
		if gate.Watch != nil && len(o.draft.events) > 0 {
			gate.Watch(o.state, o.draft.events)
		}
	}
}

// passage is the gates' check of one prompt.
type passage struct {
	prompt  string
	turn    int64
	process agents.Process
	cancel  context.CancelFunc

	done chan struct{} // closed once the fields below are set
	gate Gate
	err  error
}

// cleared reports whether the gates have passed the next prompt. The owner is woken when they have decided.
func (o *owner) cleared() bool {
	if len(o.m.gates) == 0 {
		return true
	}
	p := o.passage
	if p == nil || p.prompt != o.state.Queue[0].ID || p.turn != turnNumber(o.state) || p.process != o.state.Process {
		o.beginPassage()
		return false
	}
	select {
	case <-p.done:
	default:
		return false
	}
	if p.err == nil {
		return true
	}
	o.dropPassage()
	if p.gate.Owner == "" {
		o.trouble(asProblem(p.err))
	} else {
		o.setPause(p.gate.Owner, asProblem(p.err))
	}
	return false
}

func (o *owner) beginPassage() {
	o.dropPassage()
	ctx, cancel := context.WithCancel(o.m.life)
	p, state := &passage{
		prompt: o.state.Queue[0].ID, turn: turnNumber(o.state), process: o.state.Process, cancel: cancel,
		done: make(chan struct{}),
	}, o.state
	o.passage = p
	check := func() {
		defer o.wake()
		defer close(p.done)
		for p.gate = range slices.Values(o.m.gates) {
			if p.err = p.gate.Check(ctx, state); p.err != nil {
				return
			}
		}
	}
	// A gate may read the session from the store, so it starts after the commit.
	o.draft.then(func() { o.m.workers.Go(check) })
}

// dropPassage forgets a check, whose verdict no longer counts.
func (o *owner) dropPassage() {
	if o.passage != nil {
		o.passage.cancel()
		o.passage = nil
	}
}
