package terminal

import (
	"fmt"
	"io"
	"strings"

	"perch/agents"
	"perch/agents/eventlog"
)

const maxTitle = 200

// Transcript prints one session as it happens. Deltas may be repeated, as after a reconnect: no text is printed twice.
type Transcript struct {
	Session string
	Whole   Whole
	// Prose takes what the agent says, and Notes everything else. They may be the same.
	Prose, Notes io.Writer
	// ReplyOnly leaves out prompts and tool calls, and prints prose with no margin.
	ReplyOnly bool

	streamed map[string]*strings.Builder // what is printed of each open message
	item     string                      // the message that was printed last
	midLine  bool
	heldCR   bool
	told     map[string]bool // the calls, asks and pauses that have been shown
}

// Delta prints what is new of an open message.
func (t *Transcript) Delta(d eventlog.Delta) {
	if d.Thinking {
		return
	}
	if t.streamed == nil {
		t.streamed = map[string]*strings.Builder{}
	}
	if t.streamed[d.Item] == nil {
		t.streamed[d.Item] = &strings.Builder{}
	}
	printed := t.streamed[d.Item]
	if known := printed.Len() - d.Offset; known >= 0 && known < len(d.Text) {
		printed.WriteString(d.Text[known:])
		t.prose(d.Item, d.Text[known:])
	}
}

// Event prints an event, unless it is of a kind that a reader can do without.
func (t *Transcript) Event(payload agents.Payload) {
	switch e := payload.(type) {
	case *agents.Message:
		t.message(e)
	case *agents.Notice:
		t.note("!", Printable(e.Error()))
	case *agents.Retrying:
		t.note("!", Printable(fmt.Sprintf("The model call failed (attempt %d): %s", e.Attempt, e.Detail)))
	}
	if !t.ReplyOnly {
		t.detail(payload)
	}
}

func (t *Transcript) detail(payload agents.Payload) {
	switch e := payload.(type) {
	case *agents.TurnStarted:
		if e.Prompt != nil {
			t.note(">", Printable(t.Whole(e.Prompt.Text)))
		}
	case *agents.PromptSteered:
		t.note(">", Printable(t.Whole(e.Prompt.Text)))
	case *agents.ToolCalled:
		if e.Call.Parent == "" && t.isNew("call "+e.Call.ID) {
			t.note("*", Cell(e.Call.Name+": "+e.Call.Title, maxTitle))
		}
	case *agents.ToolFinished:
		delete(t.told, "call "+e.ID)
		if e.Failed && e.Parent == "" {
			t.note("*", Cell("Failed: "+e.Output.Text, maxTitle))
		}
	case *agents.AskClosed:
		if e.Answer != nil && !e.Auto {
			t.note("*", Cell(Verdict(*e.Answer)+" by "+e.By, maxTitle))
		}
	case *agents.TurnEnded:
		if e.Outcome != agents.OutcomeCompleted {
			t.note("!", Printable(Ending(e)))
		}
	case *agents.Compacted:
		t.note("!", "The agent replaced its earlier conversation with a summary.")
	case *agents.Cleared:
		t.note("!", "The agent forgot its earlier conversation.")
	case *agents.Rewound:
		t.note("!", e.Sentence())
	}
}

// State prints what the session has begun to wait for.
func (t *Transcript) State(s agents.Session) {
	for _, ask := range s.Asks {
		if t.isNew("ask " + ask.ID) {
			t.EndLine()
			fmt.Fprintf(t.Notes, "? %s\n? %s\n", Describe(ask, t.Whole), howToAnswer(t.Session, ask))
		}
	}
	for _, pause := range s.Pauses {
		if len(s.Queue) > 0 && t.isNew(fmt.Sprint("pause ", s.Queue[0].ID, pause.Code)) {
			t.note("!", Printable("The queue waits. "+pause.Error()))
		}
	}
}

// Verdict is a word for an answer.
func Verdict(answer agents.Answer) string {
	switch {
	case len(answer.Answers) > 0:
		return "Answered"
	case answer.Allow:
		return "Approved"
	}
	return "Denied"
}

// Ending says how a turn ended.
func Ending(e *agents.TurnEnded) string {
	text := "The turn was " + string(e.Outcome) + "."
	if e.Outcome == agents.OutcomeFailed {
		text = "The turn failed."
	}
	if e.Problem != nil {
		text += " " + e.Problem.Error()
	}
	return text
}

func (t *Transcript) isNew(key string) bool {
	if t.told == nil {
		t.told = map[string]bool{}
	}
	defer func() { t.told[key] = true }()
	return !t.told[key]
}

func (t *Transcript) message(m *agents.Message) {
	if m.Thinking || m.Parent != "" {
		return
	}
	text := t.Whole(m.Text)
	if printed := t.streamed[m.Item]; printed != nil {
		var continues bool
		text, continues = strings.CutPrefix(text, printed.String())
		if !continues {
			t.EndLine()
		}
		delete(t.streamed, m.Item)
	}
	t.prose(m.Item, text)
	t.EndLine()
}

func (t *Transcript) prose(item, text string) {
	if item != t.item {
		t.EndLine()
		t.item = item
	}
	if t.heldCR { // It may be the first half of a line end.
		text = "\r" + text
	}
	text, t.heldCR = strings.CutSuffix(text, "\r")
	var out strings.Builder
	for line := range strings.Lines(Printable(text)) {
		if !t.midLine && !t.ReplyOnly && line != "\n" {
			out.WriteString(margin)
		}
		out.WriteString(line)
		t.midLine = !strings.HasSuffix(line, "\n")
	}
	fmt.Fprint(t.Prose, out.String())
}

// EndLine finishes a line that a message left open.
func (t *Transcript) EndLine() {
	if t.midLine {
		fmt.Fprintln(t.Prose)
	}
	t.midLine, t.heldCR = false, false
}

func (t *Transcript) note(mark, printable string) {
	t.EndLine()
	fmt.Fprintln(t.Notes, mark, indent(printable))
}
