package seed

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"perch/agents"
)

// What a turn in brief keeps.
const (
	briefText  = 1200
	briefCalls = 12
)

// whole is all that was said and done in a turn. text gives the whole of one that the log has clipped.
func (t turn) whole(text func(agents.Text) string) string {
	var b strings.Builder
	fmt.Fprintf(&b, "## Turn %d\n", t.number)
	called := map[string]bool{}
	for i, payload := range t.events {
		switch e := payload.(type) {
		case *agents.Message:
			if !e.Thinking && e.Parent == "" {
				fmt.Fprintf(&b, "\nAgent:\n%s\n", text(e.Text))
			}
		case *agents.ToolCalled:
			if e.Call.Parent == "" && !called[e.Call.ID] {
				called[e.Call.ID] = true
				b.WriteString(t.call(i, e.Call))
			}
		default:
			b.WriteString(personsPart(payload, text))
		}
	}
	return b.String()
}

// call is a call as it was last announced, with the start of its result.
func (t turn) call(from int, call agents.ToolCall) string {
	result := ""
	for _, payload := range t.events[from:] {
		if again, ok := payload.(*agents.ToolCalled); ok && again.Call.ID == call.ID {
			call = again.Call
		} else if finished, ok := payload.(*agents.ToolFinished); ok && finished.ID == call.ID {
			if finished.Failed {
				result = "It failed or was denied.\n"
			}
			if output := strings.TrimSpace(finished.Output.Text); output != "" {
				result += agents.Fenced("", output) + "\n"
			}
			break
		}
	}
	return "\nThe agent's call: " + titleOf(call) + "\n" + result
}

func titleOf(call agents.ToolCall) string {
	if call.Command != nil {
		return "run " + call.Command.Text
	}
	return cmp.Or(call.Title, call.Name)
}

// brief is a turn's prompts, the names of its calls and its last reply.
func (t turn) brief() string {
	var asked strings.Builder
	var reply string
	var order []string
	calls := map[string]string{}
	short := func(text agents.Text) string { return cut(text.Text, briefText) }
	for _, payload := range t.events {
		switch e := payload.(type) {
		case *agents.Message:
			if !e.Thinking && e.Parent == "" {
				reply = "\nAgent, at the end:\n" + short(e.Text) + "\n"
			}
		case *agents.ToolCalled:
			if _, known := calls[e.Call.ID]; !known && e.Call.Parent == "" {
				order = append(order, e.Call.ID)
			}
			calls[e.Call.ID] = agents.Shorten(agents.OneLine(titleOf(e.Call)), 100)
		default:
			asked.WriteString(personsPart(payload, short))
		}
	}
	var did string
	for _, id := range order[:min(len(order), briefCalls)] {
		did += "\n- " + calls[id]
	}
	if did != "" {
		did = fmt.Sprintf("\nThe agent's %d calls began with:%s\n", len(order), did)
	}
	return fmt.Sprintf("## Turn %d, in brief\n%s%s%s", t.number, asked.String(), did, reply)
}

// personsPart words what the person said or did, and a turn's early end.
func personsPart(payload agents.Payload, text func(agents.Text) string) string {
	var prompt *agents.Prompt
	switch e := payload.(type) {
	case *agents.TurnStarted:
		prompt = e.Prompt
	case *agents.PromptSteered:
		prompt = &e.Prompt
	case *agents.AskOpened:
		var asked string
		for _, question := range e.Ask.Questions {
			asked += "\nThe agent asked: " + question.Text + "\n"
		}
		return asked
	case *agents.AskClosed:
		if e.Answer != nil && !e.Auto {
			return answerOf(*e.Answer)
		}
	case *agents.FilesRestored:
		return "\nAfterwards the person undid changes to: " + agents.Some(e.Paths) + "\n"
	case *agents.TurnEnded:
		if e.Outcome != agents.OutcomeCompleted {
			return "\nThis turn was not finished (" + string(e.Outcome) + ").\n"
		}
	}
	if prompt == nil {
		return ""
	}
	who := "Person"
	if prompt.Confined {
		who = "A guest, who is not the owner and can allow nothing"
	}
	said := "\n" + who + ":\n" + text(prompt.Text) + "\n"
	for _, file := range prompt.Attachments {
		said += fmt.Sprintf("(Attached: %q)\n", file.Name)
	}
	return said
}

// cut leaves out the middle of a text that is over a limit.
func cut(text string, limit int) string {
	const gap = "\n[left out]\n"
	if len(text) <= limit {
		return text
	}
	half := max(limit-len(gap), 0) / 2
	return agents.Head(text, half) + gap + strings.ToValidUTF8(text[len(text)-half:], "")
}

func answerOf(answer agents.Answer) string {
	switch {
	case len(answer.Answers) > 0:
		return "\nThe person answered: " + cut(strings.Join(slices.Concat(answer.Answers...), "; "), briefText) + "\n"
	case !answer.Allow:
		return "\nThe person refused what the agent asked. " + cut(answer.Reason, briefText) + "\n"
	}
	return ""
}
