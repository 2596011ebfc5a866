package classic

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"perch/agents"
)

const maxReason = 64 << 10

// message is what a client sends. A field of the wrong type counts as absent.
type message struct {
	Type      string         `json:"type"`
	Text      string         `json:"text"`
	RequestID string         `json:"request_id"`
	Behavior  string         `json:"behavior"`
	OptionID  string         `json:"option_id"`
	Message   string         `json:"message"`
	Answers   map[string]any `json:"answers"`
}

// obey carries out one message. Its error goes to the sender alone.
func (c *socket) obey(ctx context.Context, data []byte) error {
	var m message
	_ = json.Unmarshal(data, &m)
	switch m.Type {
	case "input":
		m.Text = strings.TrimSpace(m.Text)
		if m.Text == "" {
			return refuse(emptyPrompt)
		}
		return c.send(ctx, c.caller, c.id, m.Text)
	case "approval_response":
		return c.approve(ctx, m)
	case "question_response":
		return c.reply(ctx, m)
	}
	return refuse("Unsupported WebSocket message")
}

func (c *socket) approve(ctx context.Context, m message) error {
	if m.OptionID == "" && m.Behavior != allow && m.Behavior != deny {
		return refuse("Approval behavior must be 'allow' or 'deny'")
	} else if len(m.Message) > maxReason {
		return refuse("The message is over the limit of 64 KiB")
	}
	state, err := c.sessions.Get(ctx, c.id)
	if err != nil {
		return err
	}
	unknown := refuse("Unknown approval request: " + m.RequestID)
	ask, open := openAsk(state, m.RequestID)
	if !open || ask.Type == agents.AskQuestion {
		return unknown
	}
	answer := agents.Answer{Allow: m.Behavior == allow, Reason: m.Message}
	if m.OptionID != "" {
		options := optionsOf(ask)
		i := slices.IndexFunc(options, func(o option) bool { return o.ID == m.OptionID })
		if i < 0 {
			return refuse("Unknown approval option: " + m.OptionID)
		}
		answer.Allow = options[i].allows()
		if len(ask.Options) > 0 {
			answer.Option = m.OptionID
		} else if err := c.store.SetSetting(ctx, c.id, plainOption{ask.ID, m.OptionID}.key(), true); err != nil {
			return err
		}
	}
	return c.decide(ctx, ask, answer, unknown)
}

func (c *socket) reply(ctx context.Context, m message) error {
	state, err := c.sessions.Get(ctx, c.id)
	if err != nil {
		return err
	}
	unknown := refuse("Unknown question request: " + m.RequestID)
	ask, open := openAsk(state, m.RequestID)
	switch open = open && ask.Type == agents.AskQuestion; {
	case !open && state.Spec.Agent == openCode:
		return refuse("This agent does not support interactive questions")
	case !open:
		return unknown
	case m.Answers == nil:
		return refuse("answers must be an object keyed by question text")
	}
	answer := agents.Answer{Allow: true, Answers: make([][]string, len(ask.Questions))}
	for _, text := range slices.Sorted(maps.Keys(m.Answers)) {
		i := slices.IndexFunc(ask.Questions, func(q agents.Question) bool { return q.Text == text })
		if i < 0 {
			return refuse("Unknown question: " + text)
		}
		if answer.Answers[i], err = labels(ask.Questions[i], m.Answers[text]); err != nil {
			return err
		}
	}
	return c.decide(ctx, ask, answer, unknown)
}

// labels checks one question's answer: only labels that were offered, and a list for a multiple choice.
func labels(q agents.Question, given any) (chosen []string, err error) {
	list, isList := given.([]any)
	if !q.Multiple {
		list = []any{given}
	} else if !isList {
		return nil, refuse(fmt.Sprintf("multiSelect question %q needs an array of labels", q.Text))
	}
	for _, value := range list {
		label, isText := value.(string)
		offered := len(q.Choices) == 0 ||
			slices.ContainsFunc(q.Choices, func(c agents.Choice) bool { return c.Label == label })
		if !isText || !offered {
			return nil, refuse(fmt.Sprintf("Unknown option %v for question %q", value, q.Text))
		}
		chosen = append(chosen, label)
	}
	return chosen, nil
}

func (c *socket) decide(ctx context.Context, ask agents.Ask, answer agents.Answer, tooLate error) error {
	_, err := c.sessions.Answer(ctx, c.caller, c.id, ask.ID, answer)
	if agents.HasCode(err, agents.CodeAnswered) {
		return tooLate
	}
	return err
}

func openAsk(state agents.Session, id string) (agents.Ask, bool) {
	if i := slices.IndexFunc(state.Asks, func(a agents.Ask) bool { return a.ID == id }); i >= 0 {
		return state.Asks[i], true
	}
	return agents.Ask{}, false
}
