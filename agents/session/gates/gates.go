// Package gates runs the features' checks of a session's next prompt.
package gates

import (
	"context"

	"perch/agents"
)

// Gate may refuse a prompt. PauseOwner is who then holds the queue; if empty, the refusal is trouble.
type Gate struct {
	Check      func(context.Context, agents.Session) error
	PauseOwner string
}

// Check is one run of the gates.
type Check struct {
	state agents.Session
	ctx   context.Context
	// Cancel gives it up.
	Cancel context.CancelFunc

	done       chan struct{} // closed once the fields below are set
	PauseOwner string
	Err        error
}

// New is a check of a session's next prompt, which has yet to be Run.
func New(ctx context.Context, state agents.Session) *Check {
	c := &Check{state: state, done: make(chan struct{})}
	c.ctx, c.Cancel = context.WithCancel(ctx)
	return c
}

// Run stops at the first refusal.
func (c *Check) Run(gates []Gate) {
	defer close(c.done)
	for _, gate := range gates {
		if c.PauseOwner, c.Err = gate.PauseOwner, gate.Check(c.ctx, c.state); c.Err != nil {
			return
		}
	}
}

// Fits reports whether it is the check for a session as that now stands. A nil one is not.
func (c *Check) Fits(state agents.Session) bool {
	return c != nil && c.state.Queue[0].ID == state.Queue[0].ID && c.state.TurnNumber() == state.TurnNumber() &&
		c.state.Process == state.Process
}

// Done reports whether the gates have decided.
func (c *Check) Done() bool {
	select {
	case <-c.done:
		return true
	default:
		return false
	}
}
