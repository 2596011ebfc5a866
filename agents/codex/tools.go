package codex

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/shell"

	"perch/agents"
	"perch/agents/folder"
	"perch/agents/jsonrpc"
	"perch/agents/patch"
)

type change struct {
	Path, Diff string
	Kind       struct {
		Type     string
		MovePath string `json:"move_path"`
	}
}

type mcpContent struct {
	Type, Text, MimeType string
	Data                 []byte
}

// itemResult is the content from an MCP server, or a picture in base64.
type itemResult struct{ Content []mcpContent }

func (r *itemResult) UnmarshalJSON(data []byte) error {
	if data[0] != '"' {
		r.Content = jsonrpc.Decode[struct{ Content []mcpContent }](data).Content
		return nil
	}
	picture := jsonrpc.Decode[[]byte](data)
	if mediaType, raster := folder.RasterType(picture); raster && len(picture) <= agents.MaxUploadBytes {
		r.Content = []mcpContent{{Type: "image", MimeType: mediaType, Data: picture}}
	}
	return nil
}

// call is the item as a tool call, if it is one.
func (it item) call() (call agents.ToolCall, ok bool) {
	switch it.Type {
	case "commandExecution":
		call = commandCall(it.Command, it.Cwd)
	case "fileChange":
		call = editCall(it.Changes)
	case "mcpToolCall":
		call = agents.ToolCall{
			Name: "mcp__" + it.Server + "__" + it.Tool, Title: it.Server + ": " + it.Tool, Input: input(it.Arguments),
		}
	case "webSearch":
		call = agents.ToolCall{Name: "web_search", Kind: agents.ToolFetch, Title: cmp.Or(it.Query,
			"Search the web"), Input: input(object{"query": it.Query})}
	case "imageGeneration":
		call = agents.ToolCall{Name: "image_generation", Title: cmp.Or(firstLine(it.RevisedPrompt),
			"Draw a picture"), Input: input(object{"prompt": it.RevisedPrompt})}
	case "imageView":
		call = agents.ToolCall{
			Name: "view_image", Kind: agents.ToolRead, Title: it.Path, Paths: []string{it.Path},
			Input: input(object{"path": it.Path}),
		}
	case "collabAgentToolCall":
		call = agents.ToolCall{Name: it.Tool, Title: cmp.Or(firstLine(it.Prompt),
			"Subagents: "+it.Tool), Input: input(object{"prompt": it.Prompt}), Subagent: it.Tool == "spawnAgent"}
	case "subAgentActivity":
		call = agents.ToolCall{
			Name: "subagent", Title: path.Base(it.AgentPath), Input: input(object{"agent": it.AgentPath}),
			Subagent: it.Kind == "started",
		}
		if !call.Subagent {
			call.Title += " " + it.Kind
		}
	default:
		return call, false
	}
	call.ID, call.Kind = it.ID, cmp.Or(call.Kind, agents.ToolOther)
	return call, true
}

func (it item) result(call agents.ToolCall) *agents.ToolFinished {
	result := &agents.ToolFinished{ID: it.ID, Parent: call.Parent, Failed: it.Status == "failed" ||
		it.Status == "declined"}
	if it.ExitCode != nil && *it.ExitCode >= 0 && it.Status != "declined" {
		result.Exit = &agents.ToolExit{Status: *it.ExitCode, Dir: it.Cwd}
	}
	texts := []string{it.AggregatedOutput, it.Error.Message}
	for _, content := range it.Result.Content {
		texts = append(texts, content.Text)
		if content.Type == "image" {
			result.Images = append(result.Images, agents.Image{MediaType: content.MimeType, Data: content.Data})
		}
	}
	for _, id := range slices.Sorted(maps.Keys(it.AgentsStates)) {
		texts = append(texts, it.AgentsStates[id].Message)
	}
	result.Output.Text = strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n")
	if !result.Failed {
		result.Diffs = call.Diffs
	}
	return result
}

func commandCall(line, cwd string) agents.ToolCall {
	command := unwrap(line)
	return agents.ToolCall{
		Name: "exec_command", Kind: agents.ToolExecute, Title: command, Command: &agents.Text{Text: command},
		Input: input(object{"command": command, "cwd": cwd}),
	}
}

// systemShell leaves out a program that is merely named like a shell, which the model can choose.
var systemShell = regexp.MustCompile(`^(/usr|/usr/local|/opt/homebrew|/run/current-system/sw)?/bin/(ba|z|da)?sh$`)

// unwrap returns the command as the model wrote it, without the shell that Codex puts around it.
func unwrap(line string) string {
	words, err := shell.Fields(line, func(string) string { return "" })
	if err == nil && len(words) == 3 && systemShell.MatchString(words[0]) && (words[1] == "-lc" || words[1] == "-c") {
		return words[2]
	}
	return line
}

func editCall(changes []change) agents.ToolCall {
	call := agents.ToolCall{Name: "apply_patch", Kind: agents.ToolEdit, Title: fmt.Sprintf("%d files", len(changes))}
	for _, ch := range changes {
		call.Paths = append(call.Paths, ch.Path)
		switch moved := ch.Kind.MovePath; {
		case ch.Kind.Type == "add":
			call.Diffs = append(call.Diffs, patch.Between(ch.Path, "", ch.Diff))
		case ch.Kind.Type == "delete":
			call.Diffs = append(call.Diffs, patch.Deletion(ch.Path, ch.Diff))
		case moved != "":
			call.Paths = append(call.Paths, moved)
			hunks := strings.TrimSuffix(ch.Diff, "\n\nMoved to: "+moved)
			call.Diffs = append(call.Diffs, patch.Deletion(ch.Path, ""), patch.Unified(moved, hunks))
		default:
			call.Diffs = append(call.Diffs, patch.Unified(ch.Path, ch.Diff))
		}
	}
	if len(changes) == 1 {
		call.Title = changes[0].Path
	}
	call.Input = input(object{"paths": call.Paths})
	return call
}

func input(arguments any) agents.Text { return agents.Text{Text: string(jsonrpc.Encode(arguments))} }

func firstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return fmt.Sprintf("%.200s", line)
}
