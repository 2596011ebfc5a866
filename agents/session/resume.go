package session

import (
	"context"

	"github.com/google/uuid"

	"perch/agents"
	"perch/agents/specs"
	"perch/store"
)

const continuePrompt = "You were interrupted. Check what was already done, then continue where you left off."

// Resume lifts the pause that trouble left. Without one it does nothing, so that two devices continue only once.
func (m *Manager) Resume(
	ctx context.Context, caller agents.Caller, id string, action agents.ResumeAction,
) (agents.Reply, error) {
	return m.do(ctx, caller, id, []any{"resume", action}, func(o *owner, reply *agents.Reply) error {
		if !o.pausedBy(agents.PauseTrouble) {
			return nil
		}
		var prompt agents.Prompt
		var err error
		switch action {
		case agents.ResumeContinue:
			prompt, err = o.continuation(caller)
		case agents.ResumeRetry:
			prompt, err = o.lastPrompt(ctx, caller)
		case agents.ResumeFresh:
			if o.run != nil {
				o.private.Run.Stale = true
			}
			o.emit(&agents.ConversationBound{})
			o.emit(&agents.Cleared{})
		case agents.ResumeQueue:
		default:
			err = agents.Problemf(agents.CodeInvalid, "There is no action %q.", action).
				WithRemedy("Use continue, retry, queue or fresh.")
		}
		if err != nil {
			return err
		}
		o.setPause(agents.PauseTrouble, nil)
		if prompt.ID != "" {
			o.enqueue(prompt, true, reply)
		}
		return nil
	})
}

// continuation tells the agent to carry on. An agent that was cut off before it stored anything has nothing to carry
// on from, and gets the prompt again.
func (o *owner) continuation(caller agents.Caller) (agents.Prompt, error) {
	if o.state.Conversation == "" {
		return o.lastPrompt(o.m.life, caller)
	}
	last, err := o.lastPrompt(o.m.life, caller)
	return agents.Prompt{
		ID: uuid.NewString(), Text: agents.Text{Text: continuePrompt}, Author: caller.Author, Key: caller.Key,
		Confined: last.Confined,
	}, err
}

// lastPrompt is a copy of the prompt of a turn that did not finish, or no prompt if there is no such turn.
func (o *owner) lastPrompt(ctx context.Context, caller agents.Caller) (agents.Prompt, error) {
	prompt, err := o.m.UnfinishedPrompt(ctx, o.state)
	if prompt.ID != "" {
		prompt.ID, prompt.Key = uuid.NewString(), caller.Key
	}
	return prompt, err
}

// Recovery takes a session out of trouble, on an account which may be the one that it has.
type Recovery struct {
	// If is checked in the same step, so that it never overrides what a person has just done.
	If func(agents.Session) bool
	To string
	// Retry sends the failed turn's prompt again. Otherwise the agent is told to carry on.
	Retry  bool
	Notice *agents.Notice
	// Write is committed with it.
	Write func(*store.Tx) error
}

// Recover changes the account and resumes, in one commit. It is refused with CodeAnswered unless move.If holds.
func (m *Manager) Recover(ctx context.Context, caller agents.Caller, id string, move Recovery) (agents.Reply, error) {
	return m.do(ctx, caller, id, []any{"move", move.To}, func(o *owner, reply *agents.Reply) error {
		if !move.If(o.state) {
			return agents.Problemf(agents.CodeAnswered, "This session has already gone on.")
		}
		var prompt agents.Prompt
		var err error
		if move.Retry {
			prompt, err = o.lastPrompt(ctx, caller)
		}
		if prompt.ID == "" && err == nil {
			prompt, err = o.continuation(caller)
		}
		if err != nil {
			return err
		}
		spec := o.state.Spec
		spec.Account = move.To
		if spec, err = m.Specs.Settle(ctx, specs.Draft{Spec: spec}); err != nil {
			return err
		}
		o.setSpec(spec)
		o.emit(move.Notice)
		o.setPause(agents.PauseTrouble, nil)
		if prompt.ID != "" {
			o.enqueue(prompt, true, reply)
		}
		o.draft.also(move.Write)
		return nil
	})
}
