package claude

import (
	"cmp"
	"encoding/base64"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"perch/agents"
	"perch/agents/folder"
)

// planFile is where a plan is drafted: in the default folder, or in an account's.
var planFile = regexp.MustCompile(`/(\.claude|claude-code-\w{8})/plans/[^/]+\.md$`)

// describe classes a call. dir is where relative paths start.
func describe(name string, input arguments, dir string) agents.ToolCall {
	call := agents.ToolCall{
		Name: name, Kind: agents.ToolOther, Title: name, Input: agents.Text{Text: string(encode(input))},
	}
	onFile := func(kind agents.ToolKind, verb, key string) {
		path := absolute(dir, input.text(key))
		call.Kind, call.Paths, call.Title = kind, []string{path}, verb+" "+strings.TrimPrefix(path, dir+"/")
		call.Draft = kind == agents.ToolEdit && planFile.MatchString(path)
	}
	switch name {
	case "Bash", "Monitor":
		if command := input.text("command"); command != "" {
			call.Kind, call.Command, call.Title = agents.ToolExecute, &agents.Text{Text: command},
				cmp.Or(input.text("description"), command)
		}
	case "Read":
		onFile(agents.ToolRead, "Read", "file_path")
	case "Write", "Edit":
		onFile(agents.ToolEdit, name, "file_path")
		call.Diffs = proposedDiffs(call, input)
	case "NotebookEdit":
		onFile(agents.ToolEdit, "Edit", "notebook_path")
	case "Grep", "Glob":
		pattern, root := input.text("pattern"), absolute(dir, input.text("path"))
		call.Kind, call.Paths, call.Title = agents.ToolSearch, []string{root}, "Search for "+pattern
		if name == "Glob" &&
			(filepath.IsAbs(pattern) || strings.HasPrefix(pattern, "~") || strings.Contains(pattern, "..")) {
			call.Paths = append(call.Paths, absolute(root, pattern))
		}
	case "WebFetch":
		call.Kind, call.Title = agents.ToolFetch, "Fetch "+input.text("url")
	case "WebSearch":
		call.Kind, call.Title = agents.ToolFetch, "Search the web for "+input.text("query")
	case "Agent", "Task":
		call.Subagent, call.Title = true, cmp.Or(input.text("description"), "Subagent")
	case "TodoWrite":
		call.Title, call.Todos = todoTitle, writtenTodos(input)
	case "TaskCreate", "TaskUpdate", "TaskList":
		call.Title = todoTitle
	case "AskUserQuestion":
		call.Title = "Ask a question"
	case "EnterPlanMode":
		call.Title = "Start planning"
	case "ExitPlanMode":
		call.Title = "Propose a plan"
	case "Skill":
		call.Title = "Use the skill " + input.text("skill")
	case "ScheduleWakeup", "CronCreate":
		call.Title = "Schedule a wake-up"
	default:
		if rest, mcp := strings.CutPrefix(name, "mcp__"); mcp {
			call.Title = strings.Replace(rest, "__", ": ", 1)
		}
	}
	return call
}

// absolute reads a path as Claude Code does: trimmed, with ~ expanded, and cleaned before any symlink is followed.
func absolute(dir, path string) string {
	path = folder.ExpandHome(strings.TrimSpace(path), filepath.Join("/", os.Getenv("HOME")))
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

func (c *conversation) called(parent string, b block, out agents.Output) {
	call := describe(b.Name, b.Input, c.dir())
	call.ID, call.Parent = b.ID, parent
	c.watchCommand(call)
	c.noteFolderChange(call)
	switch b.Name {
	case "ExitPlanMode":
		// With no plan file, the ask comes without the plan.
		c.Plan = b.Input.text("plan")
	case "TaskCreate", "TaskUpdate", "TaskList", "ScheduleWakeup", "CronCreate", "CronDelete",
		"EnterWorktree", "ExitWorktree":
		c.Watched[call.ID] = call
	}
	out.Emit(&agents.ToolCalled{Call: call})
}

// toolResults skips the other user frames, which are Claude Code's own notes to the model.
func (c *conversation) toolResults(parent string, frame messageFrame, out agents.Output) {
	for _, b := range frame.Message.Content {
		if b.Type != "tool_result" {
			continue
		}
		text := strings.TrimSuffix(strings.TrimPrefix(b.Content.text(), "<tool_use_error>"), "</tool_use_error>")
		finished := &agents.ToolFinished{ID: b.ToolUseID, Parent: parent, Failed: b.IsError,
			Output: agents.Text{Text: text},
			Diffs:  frame.Result.diffs(c.dir())}
		for _, part := range b.Content {
			if data, err := base64.StdEncoding.DecodeString(part.Source.Data); part.Type == "image" && err == nil &&
				len(data) > 0 {
				finished.Images = append(finished.Images, agents.Image{MediaType: part.Source.MediaType, Data: data})
			}
		}
		if call, watched := c.Watched[b.ToolUseID]; call.Kind == agents.ToolExecute {
			finished.Exit = exitOf(call, b, frame.Result)
		} else if watched && !b.IsError {
			input := as[arguments]([]byte(call.Input.Text))
			c.trackWorktree(call, frame.Result, out)
			c.trackTodos(call, input, frame.Result, out)
			c.trackWakeups(call, input, frame.Result, out)
		}
		delete(c.Watched, b.ToolUseID)
		delete(c.Shells, b.ToolUseID)
		out.Emit(finished)
	}
}
