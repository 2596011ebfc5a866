package transcript

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"perch/agents"
	"perch/agents/eventlog"
)

// Markdown writes the conversation for reading: prompts, replies, tool calls and decisions, each in full.
func (t *Transcript) Markdown(ctx context.Context, to io.Writer) error {
	d := &document{w: bufio.NewWriter(to), calls: map[string]agents.ToolCall{}, asks: map[string]agents.Ask{}}
	d.whole = func(text agents.Text) string {
		if text.Blob == "" {
			return text.Text
		}
		data, err := t.store.Blob(ctx, t.session.ID, text.Blob)
		d.err = cmp.Or(d.err, err)
		return string(data)
	}
	s := t.session
	d.rewinds, d.err = eventlog.Rewinds(ctx, t.store, s.ID)
	d.block("# %s", inline(cmp.Or(s.Title, "Untitled session")))
	d.block("- Agent: %s\n- Folder: %s\n- Started: %s\n- Session: %s", inline(s.Spec.Agent), inline(s.Spec.Dir),
		stamp(s.Created), s.ID)
	err := t.each(ctx, func(e agents.Event) error {
		payload, err := e.Payload()
		d.event(e, payload)
		return cmp.Or(err, d.err)
	})
	d.flushCalls()
	for _, prompt := range s.Queue {
		d.prompt("Queued, not sent", prompt)
	}
	return cmp.Or(err, d.err, d.w.Flush())
}

type document struct {
	w     *bufio.Writer
	err   error
	whole func(agents.Text) string
	// A call is written with its result, or once the agent has moved on: until then a later event may replace it.
	calls   map[string]agents.ToolCall
	waiting []string
	asks    map[string]agents.Ask
	rewinds eventlog.RewoundTurns
}

func (d *document) block(format string, args ...any) { fmt.Fprintf(d.w, format+"\n\n", args...) }

func stamp(at time.Time) string { return at.UTC().Format("2006-01-02 15:04 UTC") }

func (d *document) event(e agents.Event, payload agents.Payload) {
	switch p := payload.(type) {
	case *agents.TurnStarted:
		mark := ""
		if d.rewinds.Cover(e.Turn) {
			mark = " (rewound)"
		}
		d.block("## Turn %d, %s%s", e.Turn, stamp(e.At), mark)
		if p.Prompt != nil {
			d.prompt(cmp.Or(p.Prompt.Author, "You"), *p.Prompt)
		}
	case *agents.PromptSteered:
		d.prompt(cmp.Or(p.Prompt.Author, "You"), p.Prompt)
	case *agents.Message:
		if p.Thinking {
			d.block("**Thinking**\n\n%s", fenced("text", d.whole(p.Text)))
		} else if p.Parent != "" {
			d.block("**Subagent**\n\n%s", prose(d.whole(p.Text)))
		} else {
			d.flushCalls()
			d.block("**Agent**\n\n%s", prose(d.whole(p.Text)))
		}
	case *agents.ToolCalled:
		d.calls[p.Call.ID], d.waiting = p.Call, append(d.waiting, p.Call.ID)
	case *agents.ToolFinished:
		d.result(p)
	case *agents.AskOpened:
		d.asks[p.Ask.ID] = p.Ask
		if p.Ask.Plan != nil {
			d.block("**Plan**\n\n%s", prose(d.whole(*p.Ask.Plan)))
		}
	case *agents.AskClosed:
		d.decision(d.asks[p.ID], p)
		delete(d.asks, p.ID)
	case *agents.TurnEnded:
		d.flushCalls()
		if p.Problem != nil {
			d.block("**Turn %s:** %s", p.Outcome, inline(p.Problem.Detail))
		} else if p.Outcome != agents.OutcomeCompleted {
			d.block("**Turn %s.**", p.Outcome)
		}
	case *agents.Notice:
		d.block("**Notice (%s):** %s", p.Level, inline(p.Detail))
	case *agents.AgentSwitched:
		d.block("*The session goes on with %s.*", inline(p.To))
	case *agents.Compacted:
		d.block("**The agent replaced its earlier conversation with a summary.**")
	case *agents.Cleared:
		d.block("**The agent forgot its earlier conversation.**")
	case *agents.Rewound:
		d.block("**%s**", p.Sentence())
	}
}

func (d *document) prompt(author string, p agents.Prompt) {
	d.block("**%s**\n\n%s", inline(author), fenced("text", d.whole(p.Text)))
	for _, file := range p.Attachments {
		d.block("Attached: %s (%d bytes)", inline(file.Name), file.Size)
	}
}

func (d *document) flushCalls() {
	for _, id := range d.waiting {
		d.call(id, nil)
	}
	d.waiting = nil
}

// call writes a call that has not been written yet, with what it really changed if that is known.
func (d *document) call(id string, changed []agents.Diff) {
	call, waiting := d.calls[id]
	if !waiting {
		return
	}
	delete(d.calls, id)
	d.block("**Tool %s:** %s", inline(call.Name), inline(call.Title))
	if changed == nil {
		changed = call.Diffs
	}
	for _, diff := range changed {
		d.block("%s\n\n%s", inline(diff.Path), fenced("diff", d.whole(diff.Patch)))
	}
	if call.Command != nil {
		d.block("%s", fenced("sh", d.whole(*call.Command)))
	} else if len(changed) == 0 {
		d.block("%s", fenced("json", d.whole(call.Input)))
	}
}

func (d *document) result(r *agents.ToolFinished) {
	d.call(r.ID, r.Diffs)
	label := "Result"
	if r.Failed {
		label = "Failed"
	}
	if len(r.Images) > 0 {
		label += " (the JSON export has its pictures)"
	}
	if r.Failed || len(r.Images) > 0 || r.Output.Text != "" {
		d.block("%s:\n\n%s", label, fenced("text", d.whole(r.Output)))
	}
}

func (d *document) decision(ask agents.Ask, closed *agents.AskClosed) {
	subject, answer := string(ask.Type), closed.Answer
	if ask.Type == agents.AskTool && ask.Call != nil {
		subject = ask.Call.Title
	} else if ask.Server != nil {
		subject = ask.Server.Name + ": " + ask.Server.Message
	}
	switch {
	case answer == nil:
		d.block("**Not answered:** %s", inline(subject))
	case !answer.Allow:
		d.block("**Denied:** %s", inline(subject))
		if answer.Reason != "" {
			d.block("%s", fenced("text", answer.Reason))
		}
	case len(ask.Questions) > 0:
		for i, chosen := range answer.Answers[:min(len(answer.Answers), len(ask.Questions))] {
			d.block("**Question:** %s\n\n**Answer:** %s", inline(ask.Questions[i].Text),
				inline(cmp.Or(strings.Join(chosen, ", "), "(skipped)")))
		}
	case !closed.Auto:
		d.block("**Allowed:** %s", inline(subject))
	}
}
