package session

import (
	"context"
	"strings"

	"github.com/google/uuid"

	"perch/agents"
)

const continuePrompt = "You were interrupted. Check what was already done, then continue where you left off."

// Send queues a prompt. One from the owner also lifts a pause for trouble and brings the session out of the archive.
func (m *Manager) Send(ctx context.Context, caller Caller, id string, request NewPrompt) (Reply, error) {
	if err := checkLength(request.Text); err != nil {
		return Reply{}, err
	}
	return m.do(ctx, caller, id, []any{"send", request}, func(o *owner, reply *Reply) error {
		if request.IfIdle && o.state.Status != agents.StatusIdle {
			return errBusy()
		}
		if caller.Confined && o.state.Spec.Confinement == nil {
			return agents.Problemf(agents.CodeUnavailable, "This session takes only its owner's prompts.")
		}
		prompt, err := o.newPrompt(caller, request)
		if err != nil {
			return err
		}
		if caller.Author == "" {
			o.setPause(agents.PauseTrouble, nil)
			if details := o.state.Details; details.Archived {
				details.Archived = false
				o.emit(&agents.DetailsChanged{Details: details})
			}
		}
		o.enqueue(prompt, false, reply)
		return nil
	})
}

// EditPrompt replaces the text of a prompt that is still queued.
func (m *Manager) EditPrompt(ctx context.Context, caller Caller, id, promptID, text string) (Reply, error) {
	return m.do(ctx, caller, id, []any{"edit", promptID, text}, func(o *owner, reply *Reply) error {
		i := queued(o.state, promptID)
		if i < 0 {
			return errNotQueued()
		}
		prompt := o.state.Queue[i]
		if err := checkPrompt(text, prompt.Attachments); err != nil {
			return err
		}
		prompt.Text = o.queuedText(agents.Text{Text: text})
		o.emit(&agents.PromptEdited{Prompt: prompt})
		reply.Prompt = &prompt
		return nil
	})
}

// RemovePrompt takes a prompt off the queue.
func (m *Manager) RemovePrompt(ctx context.Context, caller Caller, id, promptID string) (Reply, error) {
	return m.do(ctx, caller, id, []any{"remove", promptID}, func(o *owner, _ *Reply) error {
		if queued(o.state, promptID) < 0 {
			return errNotQueued()
		}
		o.emit(&agents.PromptsRemoved{IDs: []string{promptID}})
		if ask := o.trustAsk(); ask != nil && len(o.state.Queue) == 0 {
			o.closeAsk(&agents.AskClosed{ID: ask.ID})
		}
		return nil
	})
}

// Steer sends a queued prompt into the running turn. With no turn to steer, the prompt stays queued.
func (m *Manager) Steer(ctx context.Context, caller Caller, id, promptID string) (Reply, error) {
	return m.do(ctx, caller, id, []any{"steer", promptID}, func(o *owner, _ *Reply) error {
		i := queued(o.state, promptID)
		if i < 0 {
			return errNotQueued()
		}
		driver, err := m.driver(o.state.Spec.Agent)
		if err != nil {
			return err
		}
		if info := driver.Info(); !info.Steer {
			return agents.Problemf(agents.CodeUnsupported, "%s takes no messages during a turn.", info.Title).
				WithRemedy("The prompt runs when the turn ends.")
		}
		if record := o.private.Run; !o.state.Running() || record.Ending != "" || !record.StopBy.IsZero() ||
			!o.runFits(o.state.Queue[i]) {
			return nil
		}
		prompt := o.state.Queue[i]
		input, err := o.inputFor(prompt)
		if err != nil {
			return err
		}
		o.emit(&agents.PromptSteered{Prompt: prompt})
		o.run.conversation.Steer(input, (*sink)(o))
		return nil
	})
}

// Resume lifts the pause that trouble left. Without one it does nothing, so that two devices continue only once.
func (m *Manager) Resume(ctx context.Context, caller Caller, id string, action ResumeAction) (Reply, error) {
	return m.do(ctx, caller, id, []any{"resume", action}, func(o *owner, reply *Reply) error {
		if !o.pausedBy(agents.PauseTrouble) {
			return nil
		}
		var prompt agents.Prompt
		var err error
		switch action {
		case ResumeContinue:
			prompt, err = o.continuation(caller)
		case ResumeRetry:
			prompt, err = o.lastPrompt(ctx, caller)
		case ResumeFresh:
			if o.run != nil {
				o.private.Run.Stale = true
			}
			o.emit(&agents.ConversationBound{})
			o.emit(&agents.Cleared{})
		case ResumeQueue:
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
func (o *owner) continuation(caller Caller) (agents.Prompt, error) {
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
func (o *owner) lastPrompt(ctx context.Context, caller Caller) (agents.Prompt, error) {
	turn := o.state.Turn
	if turn == nil || turn.Outcome != agents.OutcomeFailed && turn.Outcome != agents.OutcomeInterrupted {
		return agents.Prompt{}, nil
	}
	events, err := o.m.store.EventsAfter(ctx, o.id, turn.Seq-1, turn.Seq, 0)
	if err != nil || len(events) == 0 {
		return agents.Prompt{}, err
	}
	payload, err := agents.Event(events[0]).Payload()
	started, ok := payload.(*agents.TurnStarted)
	if !ok || started.Prompt == nil {
		return agents.Prompt{}, err
	}
	prompt := *started.Prompt
	prompt.ID, prompt.Key = uuid.NewString(), caller.Key
	return prompt, nil
}

func (o *owner) newPrompt(caller Caller, request NewPrompt) (agents.Prompt, error) {
	if err := checkPrompt(request.Text, request.Attachments); err != nil {
		return agents.Prompt{}, err
	}
	if len(o.state.Queue) >= agents.MaxQueued {
		return agents.Prompt{}, agents.Problemf(agents.CodeQueueFull, "The queue is full: it holds %d prompts.",
			agents.MaxQueued).WithRemedy("Wait for some to run, or remove some.")
	}
	attachments, err := o.checkAttachments(request.Attachments)
	return agents.Prompt{ID: uuid.NewString(), Text: agents.Text{Text: request.Text}, Attachments: attachments,
		Author: caller.Author, Key: caller.Key, Confined: caller.Confined}, err
}

func (o *owner) enqueue(prompt agents.Prompt, first bool, reply *Reply) {
	prompt.Text = o.queuedText(prompt.Text)
	o.emit(&agents.PromptQueued{Prompt: prompt, First: first})
	reply.Prompt = &prompt
}

func checkPrompt(text string, attachments []agents.Attachment) error {
	if strings.TrimSpace(text) == "" && len(attachments) == 0 {
		return agents.Problemf(agents.CodeInvalid, "The prompt is empty.").
			WithRemedy("Write something, or attach a file.")
	}
	return checkLength(text)
}

func checkLength(text string) error {
	if len(text) > agents.MaxPromptBytes {
		return agents.Problemf(agents.CodeTooLarge, "The prompt has %d bytes. The limit is 1 MiB.", len(text)).
			WithRemedy("Attach the text as a file instead.")
	}
	return nil
}

func errNotQueued() error {
	return agents.Problemf(agents.CodeNotFound, "That prompt is no longer queued: it has started or was removed.").
		WithRemedy("Send a new prompt, or stop the turn.")
}
