package eventlog

import (
	"slices"

	"perch/agents"
	"perch/store"
)

// Bytes of a text that travel with its event. What a person must read to decide gets the most.
const (
	inlineDetail = 2 << 10
	inlinePrompt = 4 << 10
	inlineAsk    = 16 << 10
	inlineProse  = 32 << 10
	maxStepRunes = 200

	// The queue is part of a session's row, which every commit writes and every list sends. Once it holds inlineQueue
	// bytes of text, further prompts carry only their start.
	inlineQueue = 32 << 10
	inlineStart = 256
)

// Blobs collects what clipping takes out of events, by hash.
type Blobs map[string][]byte

// Clip moves the large parts of a payload into blobs. It writes to the payload itself, but to nothing that the payload
// points to: a driver may use one call in two events.
func (b Blobs) Clip(payload agents.Payload) {
	switch e := payload.(type) {
	case *agents.TurnStarted:
		if e.Prompt != nil {
			prompt := *e.Prompt
			prompt.Text = b.text(prompt.Text, inlinePrompt)
			e.Prompt = &prompt
		}
	case *agents.Message:
		e.Text = b.text(e.Text, inlineProse)
		e.Pictures = slices.Clone(e.Pictures)
		for i, picture := range e.Pictures {
			if picture.Data != nil {
				e.Pictures[i] = agents.KeptPicture{Path: picture.Path, Blob: b.put(picture.Data)}
			}
		}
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
		e.Ask.Reason = agents.Head(e.Ask.Reason, agents.MaxProblem)
		if e.Ask.Call != nil {
			e.Ask.Call = new(b.call(*e.Ask.Call, limit))
		}
		e.Ask.Diffs = b.diffs(e.Ask.Diffs, limit)
		if e.Ask.Plan != nil {
			e.Ask.Plan = new(b.text(*e.Ask.Plan, inlineProse))
		}
	case *agents.AgentSwitched:
		e.Handed = b.text(e.Handed, inlineStart)
	case *agents.Notice:
		e.Detail = agents.Head(e.Detail, agents.MaxProblem)
	case *agents.TurnEnded:
		if e.Problem != nil {
			e.Problem = &agents.Problem{
				Code: e.Problem.Code, Detail: agents.Head(e.Problem.Detail, agents.MaxProblem),
				Remedy: e.Problem.Remedy,
			}
		}
	}
}

func (b Blobs) call(c agents.ToolCall, limit int) agents.ToolCall {
	c.Title = agents.Shorten(agents.OneLine(agents.Head(c.Title, inlineDetail)), maxStepRunes)
	c.Input, c.Diffs = b.text(c.Input, inlineDetail), b.diffs(c.Diffs, limit)
	if c.Command != nil {
		c.Command = new(b.text(*c.Command, limit))
	}
	return c
}

func (b Blobs) diffs(diffs []agents.Diff, limit int) []agents.Diff {
	diffs = slices.Clone(diffs)
	for i := range diffs {
		diffs[i].Patch = b.text(diffs[i].Patch, limit/len(diffs))
	}
	return diffs
}

func (b Blobs) text(t agents.Text, limit int) agents.Text {
	if len(t.Text) <= limit || t.Blob != "" {
		return t
	}
	return agents.Text{Text: agents.Head(t.Text, limit), Blob: b.put([]byte(t.Text)), Size: int64(len(t.Text))}
}

func (b Blobs) put(data []byte) string {
	id := store.Hash(data)
	b[id] = data
	return id
}

// Queued clips the text of a prompt that joins a queue.
func (b Blobs) Queued(t agents.Text, queue []agents.Prompt) agents.Text {
	room := inlineQueue
	for _, prompt := range queue {
		room -= len(prompt.Text.Text)
	}
	return b.text(t, min(max(room, inlineStart), inlinePrompt))
}
