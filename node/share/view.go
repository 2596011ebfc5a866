package share

import (
	"cmp"
	"path/filepath"
	"strings"

	"perch/agents"
)

// view builds what guests see. It copies named fields into new values, so a kind or a field that is added to the log
// stays hidden until it is named here.
type view struct {
	link  *link
	paths pathMask
}

func (s *Service) viewOf(l *link, spec agents.Spec) view {
	others := map[string]string{s.Data: "…", s.Home: "~"}
	for _, dir := range spec.ExtraDirs {
		others[dir] = cmp.Or(others[dir], filepath.Base(dir))
	}
	return view{l, newPathMask(spec.Dir, others)}
}

// page is events for a run that the guest may page back from. It begins with a mark of where the run began, which is
// seq 1 if nothing earlier is shown.
func (v view) page(stored []agents.Event) []agents.Event {
	shown := v.events(stored)
	mark := agents.Event{Seq: 1, Turn: v.link.MidTurn, Kind: "start", Data: []byte("{}")}
	if len(stored) > 0 && stored[0].Seq > v.link.After+1 {
		mark.Seq, mark.Turn, mark.Kind = stored[0].Seq, stored[0].Turn, "gap"
	}
	if len(shown) > 0 && shown[0].Seq == mark.Seq {
		return shown
	}
	return append([]agents.Event{mark}, shown...)
}

func (v view) events(stored []agents.Event) (shown []agents.Event) {
	for _, e := range stored {
		payload, err := e.Payload()
		if err != nil || v.link.hides(e, payload) {
			continue
		}
		payload = v.payload(payload)
		if payload != nil {
			shown = append(shown, agents.Event{Seq: e.Seq, Turn: e.Turn, At: e.At, Kind: e.Kind, Data: encode(payload)})
		}
	}
	return shown
}

func (v view) payload(payload agents.Payload) agents.Payload {
	switch e := payload.(type) {
	case *agents.TurnStarted:
		if e.Prompt == nil {
			return &agents.TurnStarted{}
		}
		return &agents.TurnStarted{Prompt: new(v.prompt(*e.Prompt))}
	case *agents.PromptSteered:
		return &agents.PromptSteered{Prompt: v.prompt(e.Prompt)}
	case *agents.TurnEnded:
		return &agents.TurnEnded{Outcome: e.Outcome, DurationMS: e.DurationMS}
	case *agents.Message:
		if v.link.Details || !e.Thinking && e.Parent == "" {
			return &agents.Message{
				Item: e.Item, Thinking: e.Thinking, Parent: e.Parent, Partial: e.Partial, Text: v.text(e.Text),
			}
		}
	case *agents.ToolCalled:
		return &agents.ToolCalled{Call: v.call(e.Call)}
	case *agents.ToolFinished:
		result := &agents.ToolFinished{ID: e.ID, Parent: e.Parent, Failed: e.Failed}
		if v.link.Details {
			result.Output, result.Diffs = v.text(e.Output), v.diffs(e.Diffs)
		}
		return result
	case *agents.Compacted:
		return &agents.Compacted{Automatic: e.Automatic}
	case *agents.Cleared:
		return &agents.Cleared{}
	case *agents.Rewound:
		return e
	}
	return nil
}

func (v view) prompt(p agents.Prompt) agents.Prompt {
	shown := agents.Prompt{ID: p.ID, Text: v.text(p.Text)}
	if name, byGuest := strings.CutPrefix(p.Author, authorPrefix); byGuest && p.Confined {
		shown.Text.Text = name + ": " + shown.Text.Text
		for _, file := range p.Attachments {
			shown.Attachments = append(shown.Attachments, agents.Attachment{
				Blob: v.link.seal(sealedPicture, file.Blob), Name: "picture", MediaType: file.MediaType,
			})
		}
	} else if p.Author != "" || p.Quotes {
		// A feature's prompt may quote a command's output.
		shown.Author = "perch"
		if !v.link.Details {
			shown.Text = agents.Text{}
		}
	}
	return shown
}

func (v view) call(c agents.ToolCall) agents.ToolCall {
	shown := agents.ToolCall{
		ID: c.ID, Parent: c.Parent, Kind: c.Kind, Subagent: c.Subagent, Name: "not shared", Title: plainTitle(c.Kind),
	}
	if !v.link.Details {
		return shown
	}
	shown.Name, shown.Title, shown.Input, shown.Diffs = c.Name, v.paths.whole(c.Title),
		v.text(c.Input), v.diffs(c.Diffs)
	if c.Command != nil {
		shown.Command = new(v.text(*c.Command))
	}
	for _, todo := range c.Todos {
		shown.Todos = append(shown.Todos, agents.Todo{Text: v.paths.whole(todo.Text), Status: todo.Status})
	}
	return shown
}

func plainTitle(kind agents.ToolKind) string {
	titles := map[agents.ToolKind]string{agents.ToolRead: "Read a file", agents.ToolEdit: "Edit a file",
		agents.ToolExecute: "Run a command", agents.ToolSearch: "Search the project",
		agents.ToolFetch: "Look on the web"}
	return cmp.Or(titles[kind], "Use a tool")
}

func (v view) diffs(diffs []agents.Diff) (shown []agents.Diff) {
	for _, d := range diffs {
		shown = append(shown, agents.Diff{
			Path: v.paths.whole(d.Path), Change: d.Change, Patch: v.text(d.Patch), Added: d.Added, Removed: d.Removed,
		})
	}
	return shown
}

func (v view) text(t agents.Text) agents.Text {
	if t.Blob == "" {
		return agents.Text{Text: v.paths.whole(t.Text)}
	}
	start, _ := v.paths.apply(t.Text, false)
	return agents.Text{Text: start, Blob: v.link.seal(sealedText, t.Blob), Size: t.Size}
}

func (v view) state(s *agents.Session, key string) GuestState {
	l := v.link
	state := GuestState{Tier: l.Tier, Expires: l.Expires, Status: s.Status, Queued: guestsQueued(*s),
		TurnsLeft: l.Turns - len(l.current.Load().Prompts), You: l.guest(key)}
	if l.After == 0 { // A title is the start of the first prompt.
		state.Title = v.paths.whole(s.Title)
	}
	if s.Running() {
		state.Running = s.Turn.Number
	}
	return state
}
