package telegram

import (
	"context"
	"errors"
	"slices"
	"strings"

	"perch/agents"
	"perch/node/channel"
	"perch/store"
)

// follow returns the write that queues, for each chat, the news of its session.
func (r *relay) follow(ctx context.Context, events []store.Event) (func(*store.Tx) error, error) {
	chats, err := r.roster.Chats(ctx)
	if err != nil || len(chats) == 0 {
		return nil, err
	}
	r.called.prune(events, chats)
	var writes []func(*store.Tx) error
	for _, e := range events {
		payload, audience, err := r.audience(ctx, e, chats)
		if err != nil {
			return nil, err
		}
		switch p := payload.(type) {
		case *agents.AskClosed: // Its card may be in a chat that has moved on to another session.
			if !p.Auto {
				writes = append(writes, r.closeCards(e.Session, p.ID, verdict(*p)))
			}
		case *agents.SessionDeleted:
			writes = append(writes, r.closeCards(p.ID, "", "The session was deleted."))
			for _, chat := range chats {
				if chat.Session == p.ID {
					writes = append(writes, func(tx *store.Tx) error {
						return errors.Join(channel.Unbind(tx, chat.ID, p.ID),
							r.enqueue(tx, chat.ID, say("This chat's session was deleted. Start one with /new.")))
					})
				}
			}
		}
		if len(audience) == 0 || r.called.repeats(e, payload) {
			continue
		}
		news := r.news(ctx, e.Session, payload)
		for _, chat := range audience {
			items := news
			if p, ok := payload.(*agents.DetailsChanged); ok && p.Archived != chat.Ended {
				chat.Ended = p.Archived
				if p.Archived {
					items = []outboxItem{ended(e.Session)}
				}
				writes = append(writes, func(tx *store.Tx) error {
					return channel.MarkEnded(tx, chat.ID, e.Session, p.Archived)
				})
			}
			if len(items) > 0 {
				writes = append(writes, func(tx *store.Tx) error { return r.enqueue(tx, chat.ID, items...) })
			}
		}
	}
	if len(writes) == 0 {
		return nil, nil
	}
	return func(tx *store.Tx) (err error) {
		for _, write := range writes {
			err = errors.Join(err, write(tx))
		}
		return err
	}, nil
}

// audience returns the chats to which an event is news. The payload is nil if it concerns none.
func (r *relay) audience(
	ctx context.Context, e store.Event, chats []channel.Chat,
) (agents.Payload, []*channel.Chat, error) {
	var audience []*channel.Chat
	for i, chat := range chats {
		if e.Session != "" && chat.Session == e.Session && e.Seq > chat.Since {
			audience = append(audience, &chats[i])
		}
	}
	if audience == nil &&
		!slices.Contains([]string{(*agents.AskClosed)(nil).Kind(), (*agents.SessionDeleted)(nil).Kind()}, e.Kind) {
		return nil, nil, nil
	}
	if e.Imported {
		return nil, nil, nil
	}
	payload, _ := agents.Event(e).Payload() // One that cannot be read must not hold up the rest.
	return payload, audience, nil
}

// news is what a chat is told of an event. All but the conversation goes through the policy.
func (r *relay) news(ctx context.Context, id string, payload agents.Payload) []outboxItem {
	policy := r.policy()
	aside := func(text string) []outboxItem {
		if text == "" {
			return nil
		}
		return []outboxItem{{Kind: kindAside, Text: text, detail: policy.Detail}}
	}
	trouble := func(lead string, p *agents.Problem, buttons ...button) []outboxItem {
		text := lead
		if p != nil {
			text = strings.TrimSpace(lead + " " + channel.Policy{}.Trouble(*p))
		}
		items := []outboxItem{say(text+"\n"+r.Link(id), buttons...)}
		if p != nil && policy.Detail {
			items = append(items, aside(policy.Trouble(*p))...)
		}
		return items
	}
	switch p := payload.(type) {
	case *agents.Message:
		if !p.Thinking && p.Parent == "" {
			return []outboxItem{{Kind: kindReply, Text: r.whole(ctx, id)(p.Text)}}
		}
	case *agents.TurnStarted:
		if p.Prompt != nil && p.Prompt.Text.Text != "" && p.Prompt.Actor != channelName {
			if p.Prompt.Author != "" && !policy.Detail { // A feature's prompt may quote a command's output.
				return aside("A prompt from " + p.Prompt.Author + ".")
			}
			return aside("> " + channel.Excerpt(p.Prompt.Text.Text))
		}
	case *agents.ToolCalled:
		if p.Call.Parent == "" {
			return aside("→ " + policy.Call(p.Call))
		}
	case *agents.ToolFinished:
		if p.Parent == "" {
			return aside(policy.Result(*p))
		}
	case *agents.AskOpened:
		if !p.Auto {
			return r.opening(ctx, id, p.Ask)
		}
	case *agents.Notice:
		if p.Level == agents.LevelError {
			return trouble("There is a problem.", &p.Problem, resumeButton(id))
		} else if p.Notify != "" {
			return trouble("Something needs a look.", &p.Problem)
		}
	case *agents.TurnEnded:
		switch p.Outcome {
		case agents.OutcomeStopped:
			return []outboxItem{say("Stopped.")}
		case agents.OutcomeFailed:
			return trouble("The turn failed.", p.Problem, resumeButton(id))
		case agents.OutcomeInterrupted:
			return trouble("The turn was interrupted.", p.Problem, resumeButton(id))
		}
	}
	return nil
}
