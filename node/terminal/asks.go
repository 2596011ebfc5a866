package terminal

import (
	"cmp"
	"fmt"
	"strings"

	"perch/agents"
)

// Whole returns all of a text that may be clipped.
type Whole func(agents.Text) string

// ShortID is enough of a session's id to name it in a command.
func ShortID(id string) string { return id[:min(len(id), 8)] }

// Describe is all that a person needs to decide an ask. Every line but the first is indented.
func Describe(ask agents.Ask, whole Whole) string {
	var lines []string
	switch {
	case ask.Type == agents.AskQuestion:
		lines = []string{"a question"}
		for _, question := range ask.Questions {
			lines = append(lines, question.Text)
			for _, choice := range question.Choices {
				lines = append(lines, strings.TrimSuffix("- "+choice.Label+": "+choice.Description, ": "))
			}
		}
	case ask.Server != nil:
		return indent(Exact(describeServer(ask)))
	case ask.Type == agents.AskPlan && ask.Plan != nil:
		lines = []string{"a plan", whole(*ask.Plan)}
	case ask.Type == agents.AskTrust:
		return indent(Exact("this folder's own hooks and settings\n" + DescribeConfig(ask, whole)))
	case ask.Call != nil:
		return indent(Exact(describeCall(*ask.Call, ask.Reason, whole)))
	}
	return indent(Printable(cmp.Or(strings.Join(lines, "\n"), string(ask.Type))))
}

// ServerRequest is who asks what, and the whole of any link.
func ServerRequest(request agents.ServerRequest) string {
	text := fmt.Sprintf("the MCP server %q asks: %s", request.Name, request.Message)
	if request.URL != "" {
		text += "\nIt wants you to open " + request.URL
	}
	return text
}

func describeServer(ask agents.Ask) string {
	lines := []string{ServerRequest(*ask.Server)}
	for _, question := range ask.Questions {
		line := strings.TrimPrefix(question.Header+": "+question.Text, ": ")
		if f := question.Field; f != nil && len(f.Default) > 0 {
			line += " (empty for " + strings.Join(f.Default, ", ") + ")"
		} else if f != nil && !f.Required {
			line += " (may be empty)"
		}
		lines = append(lines, line)
		for _, choice := range question.Choices {
			lines = append(lines, "- "+choice.Label)
		}
	}
	return strings.Join(lines, "\n")
}

func describeCall(call agents.ToolCall, reason string, whole Whole) string {
	lines := []string{call.Name}
	if reason != "" {
		lines[0] += " (" + reason + ")"
	}
	if call.Command != nil {
		lines = append(lines, "$ "+whole(*call.Command))
	}
	if call.Dir != "" {
		lines = append(lines, "in "+call.Dir)
	}
	lines = append(lines, describeDiffs(call.Diffs, whole)...)
	if len(lines) == 1 {
		lines = append(lines, whole(call.Input))
	}
	return strings.Join(lines, "\n")
}

// DescribeConfig is what a trust ask would confirm.
func DescribeConfig(ask agents.Ask, whole Whole) string {
	if len(ask.Diffs) == 0 {
		return strings.Join(ask.Files, "\n")
	}
	return strings.Join(describeDiffs(ask.Diffs, whole), "\n")
}

func describeDiffs(diffs []agents.Diff, whole Whole) (lines []string) {
	for _, diff := range diffs {
		lines = append(lines,
			fmt.Sprintf("%s %s\n%s", diff.Change, diff.Path, strings.TrimSuffix(whole(diff.Patch), "\n")))
	}
	return lines
}

// howToAnswer gives the commands that decide an ask.
func howToAnswer(session string, ask agents.Ask) string {
	target := ShortID(session) + " " + ask.ID
	return fmt.Sprintf("perch approve %s%s, or perch deny %s", target,
		strings.Repeat(" --answer TEXT", len(ask.Questions)), target)
}

// indent keeps the left margin for perch's own words, so that an agent cannot imitate them.
func indent(text string) string { return strings.ReplaceAll(text, "\n", "\n"+margin) }

const margin = "  "
