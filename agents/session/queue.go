package session

import (
	"context"

	"github.com/google/uuid"

	"perch/agents"
)

// Send queues a prompt. One from the owner also lifts a pause for trouble and brings the session out of the archive.
func (m *Manager) Send(
	ctx context.Context, caller agents.Caller, id string, request agents.NewPrompt,
) (agents.Reply, error) {
	if err := agents.CheckLength(request.Text); err != nil {
		return agents.Reply{}, err
	}
	return m.do(ctx, caller, id, []any{"send", request}, func(o *owner, reply *agents.Reply) error {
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

// EditPrompt replaces the text of a prompt that is still queued, and ends its hold.
func (m *Manager) EditPrompt(
	ctx context.Context, caller agents.Caller, id, promptID, text string,
) (agents.Reply, error) {
	return m.do(ctx, caller, id, []any{"edit", promptID, text}, func(o *owner, reply *agents.Reply) error {
		i := o.state.Queued(promptID)
		if i < 0 {
			return errNotQueued()
		}
		prompt := o.state.Queue[i]
		if err := agents.CheckPrompt(text, prompt.Attachments); err != nil {
			return err
		}
		prompt.Text = o.blobs().Queued(agents.Text{Text: text}, o.state.Queue)
		o.endHold(promptID)
		o.emit(&agents.PromptEdited{Prompt: prompt})
		reply.Prompt = &prompt
		return nil
	})
}

// RemovePrompt takes a prompt off the queue.
func (m *Manager) RemovePrompt(ctx context.Context, caller agents.Caller, id, promptID string) (agents.Reply, error) {
	return m.do(ctx, caller, id, []any{"remove", promptID}, func(o *owner, _ *agents.Reply) error {
		if o.state.Queued(promptID) < 0 {
			return errNotQueued()
		}
		o.endHold(promptID)
		o.emit(&agents.PromptsRemoved{IDs: []string{promptID}})
		if ask := o.trustAsk(); ask != nil && len(o.state.Queue) == 0 {
			o.closeAsk(&agents.AskClosed{ID: ask.ID})
		}
		return nil
	})
}

// Steer sends a queued prompt into the running turn. With no turn to steer, the prompt stays queued.
func (m *Manager) Steer(ctx context.Context, caller agents.Caller, id, promptID string) (agents.Reply, error) {
	return m.do(ctx, caller, id, []any{"steer", promptID}, func(o *owner, _ *agents.Reply) error {
		i := o.state.Queued(promptID)
		if i < 0 {
			return errNotQueued()
		}
		driver, err := m.Agents.Driver(o.state.Spec.Agent)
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
		o.run.Conversation.Steer(input, (*sink)(o))
		return nil
	})
}

func (o *owner) newPrompt(caller agents.Caller, request agents.NewPrompt) (agents.Prompt, error) {
	if err := agents.CheckPrompt(request.Text, request.Attachments); err != nil {
		return agents.Prompt{}, err
	}
	if len(o.state.Queue) >= agents.MaxQueued {
		return agents.Prompt{}, agents.Problemf(agents.CodeQueueFull, "The queue is full: it holds %d prompts.",
			agents.MaxQueued).WithRemedy("Wait for some to run, or remove some.")
	}
	attachments, err := o.m.Attachments(o.m.life, o.id, request.Attachments)
	return agents.Prompt{ID: uuid.NewString(), Text: agents.Text{Text: request.Text}, Attachments: attachments,
		Author: caller.Author, Key: caller.Key, Confined: caller.Confined, Quotes: request.Quotes}, err
}

func (o *owner) enqueue(prompt agents.Prompt, first bool, reply *agents.Reply) {
	prompt.Text, prompt.Actor = o.blobs().Queued(prompt.Text, o.state.Queue), o.draft.actor
	o.emit(&agents.PromptQueued{Prompt: prompt, First: first})
	reply.Prompt = &prompt
}

func errNotQueued() error {
	return agents.Problemf(agents.CodeNotFound, "That prompt is no longer queued: it has started or was removed.").
		WithRemedy("Send a new prompt, or stop the turn.")
}
