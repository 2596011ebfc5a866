package session

import (
	"slices"

	"perch/agents"
)

// openMessage is a message that is still being written. Its text only grows, so readers can share any prefix of it.
type openMessage struct {
	item     string
	thinking bool
	text     []byte
}

func (o *owner) extend(item string, thinking bool, text string) {
	if text == "" {
		return
	}
	i := o.openIndex(item)
	if i < 0 {
		i, o.open = len(o.open), append(o.open, &openMessage{item: item, thinking: thinking})
	}
	o.open[i].text = append(o.open[i].text, text...)
	o.draft.deltas = true
}

func (o *owner) openIndex(item string) int {
	return slices.IndexFunc(o.open, func(m *openMessage) bool { return m.item == item })
}

// takeOpen removes and returns an open message, or nil.
func (o *owner) takeOpen(item string) *openMessage {
	i := o.openIndex(item)
	if i < 0 {
		return nil
	}
	message := o.open[i]
	o.open = slices.Delete(o.open, i, i+1)
	return message
}

func (o *owner) finishMessage(item string, partial bool) {
	if m := o.takeOpen(item); m != nil {
		o.emit(&agents.Message{
			Item: item, Thinking: m.thinking, Partial: partial, Text: agents.Text{Text: string(m.text)},
		})
	}
}

// finishMessages keeps what has been written of every open message.
func (o *owner) finishMessages() {
	for len(o.open) > 0 {
		o.finishMessage(o.open[0].item, true)
	}
}
