package acp

import (
	"cmp"
	"encoding/json"
	"hash/crc32"
	"path/filepath"
	"slices"
	"strings"

	"perch/agents"
	"perch/agents/jsonrpc"
	"perch/agents/patch"
)

const maxFinished = 32

// toolUpdate announces a call, or changes the fields that it has.
type toolUpdate struct {
	ToolCallID, Title, Kind, Status string
	RawInput                        json.RawMessage
	RawOutput                       json.RawMessage
	Locations                       []struct{ Path string }
	Content                         []toolContent
}

type toolContent struct {
	Type                   string
	Content                block
	Path, OldText, NewText string
}

// arguments are the names that agents commonly use in a call's input.
type arguments struct {
	Command, Description, URL, Pattern, Query string
	FilePath, Path, ParentDir                 string
	Workdir, Cwd                              string
	Directories                               []string
	Todos                                     []todo
	Diff                                      string
	Files                                     []struct{ FilePath, MovePath, Patch string }
}

// call is a tool call that has not ended.
type call struct {
	agents.ToolCall
	Output string `json:"output,omitempty"`
	Asked  bool   `json:"asked,omitempty"` // its diffs are those of an ask, which no later update improves on
	Shown  uint32 `json:"shown,omitempty"` // the checksum of what was last emitted
}

var toolKinds = map[string]agents.ToolKind{
	"read": agents.ToolRead, "edit": agents.ToolEdit, "delete": agents.ToolEdit, "move": agents.ToolEdit,
	"execute": agents.ToolExecute, "search": agents.ToolSearch, "fetch": agents.ToolFetch,
}

// track returns the record of the call that an update names. The protocol has no field for a tool's name: OpenCode
// gives it as a call's first title, and for other agents the kind stands in.
func (c *conversation) track(u toolUpdate) *call {
	if c.Calls[u.ToolCallID] == nil {
		name := cmp.Or(u.Kind, "other")
		if c.OpenCode != nil {
			name = u.Title
			if u.Kind == "execute" {
				name = "bash"
			}
		}
		c.Calls[u.ToolCallID] = &call{ToolCall: agents.ToolCall{
			ID: u.ToolCallID, Name: name, Kind: cmp.Or(toolKinds[u.Kind], agents.ToolOther),
			Subagent: c.OpenCode != nil && name == "task",
		}}
	}
	return c.Calls[u.ToolCallID]
}

func (c *conversation) merge(k *call, u toolUpdate) {
	dir := c.launch.Spec.Dir
	k.Kind = cmp.Or(toolKinds[u.Kind], k.Kind)
	args := jsonrpc.Decode[arguments](u.RawInput)
	if raw := string(u.RawInput); raw != "" && raw != "null" && raw != "{}" &&
		(k.Kind != agents.ToolExecute || args.Command != "" || u.Status != "pending") {
		k.Input.Text = raw
	}
	if u.Title != k.Name {
		k.Title = cmp.Or(u.Title, k.Title)
	}
	k.Title = cmp.Or(k.Title, args.Description, args.URL, args.Pattern, args.Query, args.FilePath)
	if args.Todos != nil {
		k.Todos, k.Title = todos(args.Todos), todoTitle
	}
	if k.Kind == agents.ToolExecute {
		if c.TitleIsCommand && u.Status == "pending" {
			args.Command = cmp.Or(args.Command, u.Title)
		}
		if args.Command != "" {
			k.Command, k.Title = &agents.Text{Text: args.Command}, args.Command
		}
		if workdir := cmp.Or(args.Workdir, args.Cwd); workdir != "" && workdir != dir {
			k.Dir = absolute(dir, workdir)
		}
	} else {
		k.name(dir, u.paths(args)...)
	}
	var texts []string
	var diffs []agents.Diff
	for _, content := range u.Content {
		if content.Type == "diff" {
			diffs = append(diffs, patch.Between(absolute(dir, content.Path), content.OldText, content.NewText))
			k.name(dir, content.Path)
		} else if content.Content.Text != "" {
			texts = append(texts, content.Content.Text)
		}
	}
	if u.Content != nil {
		k.Output = strings.Join(texts, "\n")
	}
	if diffs != nil && !k.Asked {
		k.Diffs = diffs
	}
}

func (u toolUpdate) paths(args arguments) []string {
	paths := []string{args.FilePath, args.Path}
	for _, location := range u.Locations {
		paths = append(paths, location.Path)
	}
	for _, file := range args.Files {
		paths = append(paths, file.FilePath, file.MovePath)
	}
	return paths
}

// name only ever adds paths, so that a rule sees all that any update has named.
func (k *call) name(dir string, paths ...string) {
	for _, path := range paths {
		if whole := absolute(dir, path); path != "" && !slices.Contains(k.Paths, whole) {
			k.Paths = append(k.Paths, whole)
		}
	}
}

// absolute does not clean a path: only the file system knows where a link followed by .. leads.
func absolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return dir + "/" + strings.TrimPrefix(path, "./")
}

// shown is the call as events carry it. With no input, the title is all that says what would run, so it is kept whole.
func (k *call) shown() agents.ToolCall {
	shown := k.ToolCall
	shown.Title = cmp.Or(k.Title, k.Name)
	shown.Input.Text = cmp.Or(k.Input.Text, string(jsonrpc.Encode(object{"title": shown.Title})))
	return shown
}

func (c *conversation) show(k *call, out agents.Output) {
	shown := k.shown()
	if sum := crc32.ChecksumIEEE(jsonrpc.Encode(shown)); sum != k.Shown {
		k.Shown = sum
		out.Emit(&agents.ToolCalled{Call: shown})
	}
}

func (c *conversation) toolUpdated(u toolUpdate, out agents.Output) {
	if u.ToolCallID == "" || u.Status != "pending" && slices.Contains(c.Finished, u.ToolCallID) {
		return
	}
	k, ended := c.track(u), u.Status == "completed" || u.Status == "failed"
	if k.Shown == 0 && k.Parent == "" {
		c.finishMessage(out)
	}
	c.merge(k, u)
	// OpenCode announces a call before the model has written its input.
	if ended && k.Shown == 0 || !ended && (c.OpenCode == nil || u.Status != "pending") {
		c.show(k, out)
	}
	if ended {
		c.finishCall(k, u, out)
	} else if k.Kind == agents.ToolExecute && u.Status != "pending" && u.Content != nil {
		c.printed(k, out)
	}
}

// printed reports a running command's output, which each update gives afresh.
func (c *conversation) printed(k *call, out agents.Output) {
	out.Printed(k.ID, k.Output, true)
	// OpenCode repeats the output in its last update, so the saved state can do without. Other agents need not.
	if c.OpenCode != nil {
		k.Output = ""
	}
}

func (c *conversation) finishCall(k *call, u toolUpdate, out agents.Output) {
	result := &agents.ToolFinished{
		ID: k.ID, Parent: k.Parent, Failed: u.Status == "failed", Output: agents.Text{Text: k.Output},
	}
	if !result.Failed {
		result.Diffs = k.Diffs
	}
	// The protocol has no exit status. OpenCode gives one here, and calls the command completed whatever it is.
	exit := jsonrpc.Decode[struct{ Metadata struct{ Exit json.Number } }](u.RawOutput).Metadata.Exit
	if status, err := exit.Int64(); err == nil && c.OpenCode != nil && k.Kind == agents.ToolExecute {
		result.Exit = &agents.ToolExit{Status: int(status), Dir: cmp.Or(k.Dir, c.launch.Spec.Dir)}
	}
	for _, content := range u.Content {
		if content.Content.Type == "image" {
			result.Images = append(result.Images,
				agents.Image{MediaType: content.Content.MimeType, Data: content.Content.Data})
		}
	}
	delete(c.Calls, k.ID)
	c.Finished = append(c.Finished[max(0, len(c.Finished)-maxFinished+1):], k.ID)
	c.withdraw(out, func(a ask) bool { return a.Call == k.ID })
	out.Emit(result)
}
