package codex

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"regexp"
	"strings"

	"perch/agents"
	"perch/agents/archive"
	"perch/agents/jsonrpc"
)

// modelItem is a call or a result as the model saw it. Early rollouts store them in no other form.
type modelItem struct {
	Type, Name       string
	CallID           string `json:"call_id"`
	Arguments, Input string
	Action           json.RawMessage
	Output           json.RawMessage
}

func (m modelItem) add(e *archive.Entry, dir string) {
	switch m.Type {
	case "function_call", "custom_tool_call", "local_shell_call":
		call := m.call(dir)
		call.ID = m.CallID
		e.Events = append(e.Events, &agents.ToolCalled{Call: call})
	case "function_call_output", "custom_tool_call_output":
		e.Events = append(e.Events, m.result())
	}
}

func (m modelItem) call(dir string) agents.ToolCall {
	arguments := cmp.Or(m.Arguments, string(m.Action))
	given := jsonrpc.Decode[struct {
		Command             json.RawMessage // words, or a line
		Cmd, Workdir, Input string
	}]([]byte(arguments))
	line := cmp.Or(given.Cmd, jsonrpc.Decode[string](given.Command),
		commandLine(jsonrpc.Decode[[]string](given.Command)))
	dir = under(dir, given.Workdir)
	var changes []change
	if m.Name == "apply_patch" || strings.HasPrefix(line, "apply_patch") {
		changes = patchChanges(cmp.Or(m.Input, given.Input, line), dir)
	}
	switch {
	case changes != nil:
		return editCall(changes)
	case line != "" && !strings.Contains(m.Name, "__"):
		return commandCall(line, dir)
	}
	return agents.ToolCall{
		Name: m.Name, Kind: agents.ToolOther, Title: m.Name,
		Input: agents.Text{Text: cmp.Or(arguments, input(object{"input": m.Input}).Text)},
	}
}

var (
	// resultHeader is what Codex tells the model before a command's output.
	resultHeader = regexp.MustCompile(`^(?:Chunk ID|Exit code|Wall time): (?:.*\n){1,6}?Output:\n`)
	failedExit   = regexp.MustCompile(`(Exit code:|exited with code) -?[1-9]`)
)

func (m modelItem) result() *agents.ToolFinished {
	text := jsonrpc.Decode[string](m.Output)
	for _, part := range jsonrpc.Decode[[]struct{ Text string }](m.Output) {
		text += part.Text
	}
	header := resultHeader.FindString(text)
	text, failed := text[len(header):], failedExit.MatchString(header)
	if wrapped := jsonrpc.Decode[struct {
		Output   string
		Metadata struct {
			ExitCode *int `json:"exit_code"`
		}
	}]([]byte(text)); header == "" && wrapped.Metadata.ExitCode != nil {
		text, failed = wrapped.Output, *wrapped.Metadata.ExitCode != 0
	}
	return &agents.ToolFinished{ID: m.CallID, Failed: failed, Output: agents.Text{Text: text}}
}

func commandLine(words []string) string {
	if len(words) == 3 && (words[0] == "bash" || words[0] == "zsh" || systemShell.MatchString(words[0])) {
		return words[2]
	}
	return strings.Join(words, " ")
}

var patchedFile = regexp.MustCompile(`^\*\*\* (Add|Update|Delete) File: (.+)`)

// patchChanges reads a patch in Codex's own format, whose hunks have no line numbers.
func patchChanges(text, dir string) (changes []change) {
	var ch *change
	for line := range strings.Lines(text) {
		moved, moves := strings.CutPrefix(line, "*** Move to: ")
		switch file := patchedFile.FindStringSubmatch(line); {
		case file != nil:
			changes = append(changes, change{Path: under(dir, file[2])})
			ch = &changes[len(changes)-1]
			ch.Kind.Type = strings.ToLower(file[1])
		case strings.HasPrefix(line, "*** End Patch"):
			return changes
		case ch == nil || strings.HasPrefix(line, "*** End of File"):
		case moves:
			ch.Kind.MovePath = under(dir, strings.TrimSpace(moved))
		case ch.Kind.Type == "add":
			ch.Diff += strings.TrimPrefix(line, "+")
		case ch.Diff == "" && !strings.HasPrefix(line, "@@"):
			ch.Diff = "@@\n" + line
		default:
			ch.Diff += line
		}
	}
	return changes
}

func under(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}
