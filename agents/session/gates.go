package session

import (
	"context"
	"slices"

	"perch/agents"
)

// gateCheck is the gates' check of one prompt.
type gateCheck struct {
	prompt  string
	turn    int64
	process agents.Process
	cancel  context.CancelFunc

	done       chan struct{} // closed once the fields below are set
	pauseOwner string
	err        error
}

// cleared reports whether the gates have passed the next prompt. The owner is woken when they have decided.
func (o *owner) cleared() bool {
	if !slices.ContainsFunc(o.m.hooks, func(h Hooks) bool { return h.Gate != nil }) {
		return true
	}
	p := o.gateCheck
	if p == nil || p.prompt != o.state.Queue[0].ID || p.turn != o.state.TurnNumber() || p.process != o.state.Process {
		o.beginGateCheck()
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
	o.dropGateCheck()
	if p.pauseOwner == "" {
		o.trouble(agents.LaunchProblem(p.err))
	} else {
		o.setPause(p.pauseOwner, agents.LaunchProblem(p.err))
	}
	return false
}

func (o *owner) beginGateCheck() {
	o.dropGateCheck()
	ctx, cancel := context.WithCancel(o.m.life)
	p, state := &gateCheck{
		prompt: o.state.Queue[0].ID, turn: o.state.TurnNumber(), process: o.state.Process, cancel: cancel,
		done: make(chan struct{}),
	}, o.state
	o.gateCheck = p
	check := func() {
		defer o.wake()
		defer close(p.done)
		for _, h := range o.m.hooks {
			if h.Gate != nil && p.err == nil {
				p.pauseOwner, p.err = h.PauseOwner, h.Gate(ctx, state)
			}
		}
	}
	// A gate may read the session from the store, so it starts after the commit.
	o.draft.then(func() { o.m.workers.Go(check) })
}

// dropGateCheck forgets a check, whose verdict no longer counts.
func (o *owner) dropGateCheck() {
	if o.gateCheck != nil {
		o.gateCheck.cancel()
		o.gateCheck = nil
	}
}
