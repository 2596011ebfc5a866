package session

import (
	"context"

	"github.com/google/uuid"

	"perch/agents"
)

const continuePrompt = "You were interrupted. Check what was already done, then continue where you left off."

// Resume lifts the pause that trouble left. Without one it does nothing, so that two devices continue only once.
func (m *Manager) Resume(
	ctx context.Context, caller agents.Caller, id string, action agents.ResumeAction,
) (agents.Reply, error) {
	return m.do(ctx, caller, id, []any{"resume", action}, func(o *owner, reply *agents.Reply) error {
		if o.state.PauseOf(agents.PauseTrouble) == nil {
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
	if o.state.Conversation == "" && o.private.Seed == "" {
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
