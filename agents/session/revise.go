package session

import (
	"context"

	"perch/agents"
	"perch/agents/session/run"
	"perch/store"
)

// Revision is a session in a feature's hands, for one commit.
type Revision struct {
	o      *owner
	caller agents.Caller
}

// Revise runs change on the session's goroutine. change must refuse before it changes anything. It is given a sealed
// session too, and one that does not exist, whose Seq is 0.
func (m *Manager) Revise(
	ctx context.Context, caller agents.Caller, id string, change func(Revision) error,
) (agents.Reply, error) {
	act := func(o *owner, _ *agents.Reply) error { return change(Revision{o, caller}) }
	return m.once(ctx, caller, id, []any{"revise", id}, &command{creates: true, act: act})
}

// State includes what the revision has done so far.
func (r Revision) State() agents.Session { return r.o.state }

// Untold is stored with the revision's events.
func (r Revision) Untold() *run.Untold { return &r.o.private.Untold }

// Emit appends an event, and clips the payload's long texts.
func (r Revision) Emit(payload agents.Payload) { r.o.emit(payload) }

// Replay appends an event from elsewhere as it is. payload is nil for a feature's kind.
func (r Revision) Replay(e store.Event, payload agents.Payload) { r.o.apply(e, payload) }

// SetSpec also tells a running agent.
func (r Revision) SetSpec(spec agents.Spec) {
	r.o.setSpec(spec)
	r.o.readCheckout()
}

// SetPause replaces an owner's pause. A nil cause lifts it.
func (r Revision) SetPause(owner string, cause *agents.Problem) { r.o.setPause(owner, cause) }

// CloseAsks withdraws the open ones.
func (r Revision) CloseAsks() { r.o.closeAsks() }

// Write is committed with the events.
func (r Revision) Write(write func(*store.Tx) error) { r.o.draft.also(write) }

// GoOn lifts a pause for trouble, and has the agent carry on from an unfinished turn. With retry it gets that turn's
// prompt again.
func (r Revision) GoOn(ctx context.Context, retry bool) (err error) {
	var prompt agents.Prompt
	if retry {
		prompt, err = r.o.lastPrompt(ctx, r.caller)
	}
	if prompt.ID == "" && err == nil {
		prompt, err = r.o.continuation(r.caller)
	}
	if r.o.setPause(agents.PauseTrouble, nil); err == nil && prompt.ID != "" {
		r.o.enqueue(prompt, true, &agents.Reply{})
	}
	return err
}
