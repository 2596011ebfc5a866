package claude

import (
	"slices"

	"perch/agents"
)

// openMessage is a streamed block whose assistant frame has yet to come.
type openMessage struct {
	Item     string `json:"item"`
	Thinking bool   `json:"thinking,omitempty"`
}

func (c *conversation) stream(event streamEvent, out agents.Output) {
	switch event.Type {
	case "message_start":
		c.begin(out)
		// A stream that broke and was tried again leaves blocks behind.
		for _, open := range c.Streaming {
			out.Finish(open.Item)
		}
		c.Streaming = nil
	case "content_block_start":
		if kind := event.Block.Type; kind == "text" || kind == "thinking" {
			c.Streaming = append(c.Streaming, openMessage{c.nextItem(), kind == "thinking"})
		}
	case "content_block_delta":
		if text := event.Delta.Text + event.Delta.Thinking; text != "" && len(c.Streaming) > 0 {
			open := c.Streaming[len(c.Streaming)-1]
			out.Delta(open.Item, open.Thinking, text)
		}
	}
}

func (c *conversation) assistant(parent string, frame messageFrame, out agents.Output) {
	if parent == "" && frame.Error != "" {
		// It only looks like the model's words. The result says whether the turn got over it.
		c.Turn.Error, c.Turn.ErrorText = frame.Error, frame.Message.Content.text()
		return
	}
	for _, b := range frame.Message.Content {
		switch b.Type {
		case "text", "thinking":
			message := &agents.Message{
				Thinking: b.Type == "thinking", Parent: parent, Partial: frame.Aborted,
				Text: agents.Text{Text: b.Text + b.Thinking},
			}
			message.Item = c.itemFor(message)
			if message.Text.Text == "" {
				out.Finish(message.Item)
			} else {
				out.Emit(message)
			}
		case "tool_use":
			c.called(parent, b, out)
		}
	}
}

// itemFor names a message as its deltas were named. A subagent's messages and those of slash commands have none.
func (c *conversation) itemFor(message *agents.Message) string {
	if message.Parent == "" {
		for i, open := range slices.Backward(c.Streaming) {
			if open.Thinking == message.Thinking {
				c.Streaming = slices.Delete(c.Streaming, i, i+1)
				return open.Item
			}
		}
	}
	return c.nextItem()
}
