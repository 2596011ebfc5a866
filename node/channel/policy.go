package channel

import (
	"cmp"
	"regexp"
	"strings"

	"perch/agents"
	"perch/node/terminal"
)

const excerptBytes = 800

// Policy words events for a third party. Without Detail it lets out the conversation and the names of tools, and
// nothing that a tool was given or gave back.
type Policy struct{ Detail bool }

var identifier = regexp.MustCompile(`^[A-Za-z][\w-]{0,79}$`)

// ToolName falls back to the kind, since some agents name a call by its command or its file.
func ToolName(call agents.ToolCall) string {
	if identifier.MatchString(call.Name) {
		return call.Name
	}
	return string(call.Kind)
}

// Call is a line for a tool call.
func (p Policy) Call(call agents.ToolCall) string {
	if !p.Detail {
		return ToolName(call)
	}
	if call.Command != nil {
		return ToolName(call) + ": " + Excerpt(call.Command.Text)
	}
	return ToolName(call) + ": " + Excerpt(call.Title)
}

// Result is what may be shown of a call's output.
func (p Policy) Result(finished agents.ToolFinished) string {
	if !p.Detail {
		return ""
	}
	return Excerpt(finished.Output.Text)
}

// Trouble words a failed launch or turn. Its detail may quote what the agent printed.
func (p Policy) Trouble(problem agents.Problem) string {
	if p.Detail {
		return problem.Error()
	}
	return cmp.Or(map[string]string{
		agents.CodeAgentMissing: "The agent is not installed.",
		agents.CodeAgentExited:  "The agent exited.",
		agents.CodeResumeFailed: "The agent could not resume its conversation.",
		agents.CodeSignedOut:    "The agent is signed out.",
		agents.CodeRateLimited:  "The model's vendor is limiting requests.",
		agents.CodeQuotaSpent:   "The account's quota is spent.",
		agents.CodeModelFailed:  "The model call failed.",
	}[problem.Code], "The app has the details ("+problem.Code+").")
}

// Request is what a person reads to decide an ask. Withheld is set when they must read it in the app instead. whole
// gives all of a clipped text. In a command, diff or path, what is invisible or changes the text's direction is spelled
// out.
func (p Policy) Request(ask agents.Ask, whole func(agents.Text) string) (text string, withheld bool) {
	switch {
	case ask.Plan != nil:
		return whole(*ask.Plan), false
	case ask.Type == agents.AskQuestion, ask.Type == agents.AskPlan:
		return "", false
	case !p.Detail:
		return "", true
	case ask.Server != nil:
		return terminal.Exact(terminal.ServerRequest(*ask.Server)), false
	case ask.Call == nil:
		return terminal.Exact(terminal.DescribeConfig(ask, whole)), false
	}
	var parts []string
	if ask.Call.Command != nil {
		parts = append(parts, "$ "+whole(*ask.Call.Command))
	}
	if ask.Call.Dir != "" {
		parts = append(parts, "In "+ask.Call.Dir)
	}
	for _, diff := range ask.Call.Diffs {
		parts = append(parts, diff.Change+" "+diff.Path+"\n"+whole(diff.Patch))
	}
	if len(parts) == 0 {
		parts = []string{ask.Call.Title, whole(ask.Call.Input)}
	}
	return strings.TrimSpace(terminal.Exact(strings.Join(append(parts, ask.Reason), "\n\n"))), false
}

// AlwaysAllows says what Always would allow from now on. It is empty if that may not be shown, or is not on offer.
func (p Policy) AlwaysAllows(ask agents.Ask) string {
	var entries []string
	for _, entry := range ask.Always {
		if !p.Detail {
			return ""
		}
		entries = append(entries, entry.Covers(cmp.Or(ask.Call, &agents.ToolCall{}).Kind))
	}
	return terminal.Exact(strings.Join(entries, ", "))
}

// Excerpt is a text's beginning.
func Excerpt(text string) string {
	text = strings.TrimSpace(text)
	if len(text) > excerptBytes {
		return strings.ToValidUTF8(text[:excerptBytes], "") + "…"
	}
	return text
}
