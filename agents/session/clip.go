package session

import (
	"slices"
	"strings"
	"unicode/utf8"

	"perch/agents"
	"perch/store"
)

// Bytes of a text that travel with its event. What a person must read to decide gets the most.
const (
	inlineDetail = 2 << 10
	inlinePrompt = 4 << 10
	inlineAsk    = 16 << 10
	inlineProse  = 32 << 10
	maxProblem   = 4 << 10
	maxStepRunes = 200

	// The queue is part of a session's row, which every commit writes and every list sends. Once it holds inlineQueue
	// bytes of text, further prompts carry only their start.
	inlineQueue = 32 << 10
	inlineStart = 256
)

// blobs collects what clipping takes out of events, by hash.
type blobs map[string][]byte

// clip moves the large parts of a payload into blobs. It writes to the payload itself, but to nothing that the payload
// points to: a driver may use one call in two events.
func (b blobs) clip(payload agents.Payload) {
	switch e := payload.(type) {
	case *agents.Message:
		e.Text = b.text(e.Text, inlineProse)
	case *agents.ToolCalled:
		e.Call = b.call(e.Call, inlineDetail)
	case *agents.ToolFinished:
		e.Output, e.Diffs, e.Images = b.text(e.Output, inlineDetail), b.diffs(e.Diffs, inlineDetail),
			slices.Clone(e.Images)
		for i, image := range e.Images {
			if image.Data != nil {
				e.Images[i] = agents.Image{MediaType: image.MediaType, Blob: b.put(image.Data)}
			}
		}
	case *agents.AskOpened:
		limit := inlineAsk
		if e.Auto {
			limit = inlineDetail
		}
		e.Ask.Reason = head(e.Ask.Reason, maxProblem)
		if e.Ask.Call != nil {
			e.Ask.Call = new(b.call(*e.Ask.Call, limit))
		}
		e.Ask.Diffs = b.diffs(e.Ask.Diffs, limit)
		if e.Ask.Plan != nil {
			e.Ask.Plan = new(b.text(*e.Ask.Plan, inlineProse))
		}
	case *agents.Notice:
		e.Detail = head(e.Detail, maxProblem)
	case *agents.TurnEnded:
		if e.Problem != nil {
			e.Problem = &agents.Problem{
				Code: e.Problem.Code, Detail: head(e.Problem.Detail, maxProblem), Remedy: e.Problem.Remedy,
			}
		}
	}
}

// queuedText clips the text of a prompt that joins the queue.
func (o *owner) queuedText(t agents.Text) agents.Text {
	room := inlineQueue
	for _, prompt := range o.state.Queue {
		room -= len(prompt.Text.Text)
	}
	return o.blobs().text(t, min(max(room, inlineStart), inlinePrompt))
}

func (b blobs) call(c agents.ToolCall, limit int) agents.ToolCall {
	c.Title = shorten(oneLine(head(c.Title, inlineDetail)), maxStepRunes)
	c.Input, c.Diffs = b.text(c.Input, inlineDetail), b.diffs(c.Diffs, limit)
	if c.Command != nil {
		c.Command = new(b.text(*c.Command, limit))
	}
	return c
}

func (b blobs) diffs(diffs []agents.Diff, limit int) []agents.Diff {
	diffs = slices.Clone(diffs)
	for i := range diffs {
		diffs[i].Patch = b.text(diffs[i].Patch, limit/len(diffs))
	}
	return diffs
}

func (b blobs) text(t agents.Text, limit int) agents.Text {
	if len(t.Text) <= limit || t.Blob != "" {
		return t
	}
	return agents.Text{Text: head(t.Text, limit), Blob: b.put([]byte(t.Text)), Size: int64(len(t.Text))}
}

func (b blobs) put(data []byte) string {
	id := store.Hash(data)
	b[id] = data
	return id
}

// head is the first limit bytes of text at most, cut between characters, and holds no reference to the rest.
func head(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return strings.Clone(text[:limit])
}
