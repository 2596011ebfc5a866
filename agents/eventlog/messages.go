package eventlog

import (
	"slices"

	"perch/agents"
)

// OpenMessage is a message that is still being written. Its text only grows, so readers can share any prefix of it.
type OpenMessage struct {
	Item     string
	Thinking bool
	Text     []byte
}

// Messages are a session's open messages, the oldest first.
type Messages []OpenMessage

func (all Messages) index(item string) int {
	return slices.IndexFunc(all, func(m OpenMessage) bool { return m.Item == item })
}

// Extend appends to a message, which it opens if need be.
func (all *Messages) Extend(item string, thinking bool, text string) {
	if i := all.index(item); i >= 0 {
		(*all)[i].Text = append((*all)[i].Text, text...)
	} else if text != "" {
		*all = append(*all, OpenMessage{item, thinking, []byte(text)})
	}
}

// Take closes a message and returns it, or nil if it is not open.
func (all *Messages) Take(item string) *agents.Message {
	i := all.index(item)
	if i < 0 {
		return nil
	}
	m := (*all)[i]
	*all = slices.Delete(*all, i, i+1)
	return &agents.Message{Item: item, Thinking: m.Thinking, Text: agents.Text{Text: string(m.Text)}}
}
