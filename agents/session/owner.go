package session

import (
	"log/slog"
	"time"

	"perch/agents"
	"perch/agents/eventlog"
	"perch/agents/session/gates"
	"perch/agents/session/run"
)

// retryAfter is the wait before a session whose commit failed is loaded again.
const retryAfter = time.Second

// owner is the goroutine that changes one session. Its fields are its own.
type owner struct {
	m     *Manager
	id    string
	inbox chan *command
	poke  chan struct{} // something outside the session has changed
	gone  chan struct{}
	board *eventlog.Board

	loaded  bool
	state   agents.Session // Seq is 0 while the session does not exist
	private private
	run     *run.Run
	// idleSince is zero unless the process could be parked.
	idleSince time.Time
	open      eventlog.Messages
	printed   run.Printed
	draft     draft
	gateCheck *gates.Check
	// waiters learn when the process that is being ended has gone, or that the session cannot be saved.
	waiters []chan<- error
	// distress is why the last commit failed.
	distress error
}

func newOwner(m *Manager, id string) *owner {
	return &owner{m: m, id: id, inbox: make(chan *command), poke: make(chan struct{}, 1), gone: make(chan struct{})}
}

// serve runs until the session has no process and nothing to do, or the manager closes.
//
// When a commit fails, the owner forgets all that it holds and loads the session again, just as a new server would.
func (o *owner) serve() {
	var release func()
	o.board, release = o.m.Board(o.id)
	defer release()
	defer o.detach()
	defer o.dropGateCheck()
	timer := time.NewTimer(0)
	defer timer.Stop()
	for {
		var c *command
		var batch *run.Batch
		select {
		case <-o.m.life.Done():
			return
		case c = <-o.inbox:
		case batch = <-o.run.Batches():
		case <-o.poke:
		case <-timer.C:
		}
		err := o.step(c, batch)
		if err != nil {
			o.fail(err)
		}
		switch deadline := o.printed.Due(o.deadline(), o.run, o.state.Running()); {
		case err != nil:
			timer.Reset(retryAfter)
		case !o.live() && c == nil:
			o.m.slots.Release(o.id)
			return
		case !o.live():
			timer.Reset(0)
		case deadline.IsZero():
			timer.Stop()
		default:
			timer.Reset(time.Until(deadline))
		}
	}
}

func (o *owner) step(c *command, batch *run.Batch) error {
	if !o.loaded {
		if err := o.load(); err != nil {
			c.finish(err)
			return err
		}
	}
	if batch != nil {
		if err := o.consume(batch); err != nil {
			return err
		}
	}
	var refusal error
	if c != nil {
		refusal = c.perform(o)
	}
	if !o.draft.erase {
		o.advance()
		o.printed.Poll(o.run, o.state.Running(), o.board)
		o.showEvents()
	}
	if err := o.commit(); err != nil {
		if c != nil && c.urgent && o.run != nil {
			o.run.Conn.Stop()
		}
		c.finish(err)
		return err
	}
	o.printed.Post(o.state.Running(), o.board)
	c.succeed(o.state, refusal)
	// Starting a process comes after the reply, which must not wait for it.
	if o.launchIfNeeded() {
		return o.commit()
	}
	return nil
}

func (o *owner) fail(err error) {
	if o.distress == nil || o.distress.Error() != err.Error() {
		slog.Error("a session could not be saved; it will carry on from its last commit", "session", o.id, "err", err)
	}
	if o.run != nil && !o.run.Committed {
		o.m.removeRun(o.private.Run.Launch.Run)
	}
	o.detach()
	o.dropGateCheck()
	o.tellWaiters(err)
	o.distress, o.loaded = err, false
}

// live reports whether the session has a process, wants one, or waits for a hold to run out.
func (o *owner) live() bool { return o.private.Run != nil || o.wantsTurn() || !o.holdEnds().IsZero() }

// wake makes the owner take a step. Any goroutine may call it.
func (o *owner) wake() {
	select {
	case o.poke <- struct{}{}:
	default:
	}
}
