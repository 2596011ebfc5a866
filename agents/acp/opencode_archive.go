package acp

import (
	"cmp"
	"encoding/json"
	"strconv"
	"strings"
	"time"

	"perch/agents"
	"perch/agents/archive"
	"perch/agents/jsonrpc"
	"perch/agents/patch"
)

// storedMessage is a row of OpenCode's database, with its parts.
type storedMessage struct {
	ID   string
	Info struct {
		Role    string
		Time    struct{ Created int64 }
		Summary json.RawMessage // true on the reply that is a compaction's summary
	}
	Parts []storedPart
}

type storedPart struct {
	Type, Text, Tool, CallID, Filename string
	Synthetic, Auto                    bool
	State                              struct {
		Status, Output, Error string
		Input                 json.RawMessage
	}
}

func (OpenCode) Terminal(conversation string) []string { return []string{"--session", conversation} }

func (OpenCode) Entry(record []byte, dir string) archive.Entry {
	m := jsonrpc.Decode[storedMessage](record)
	e := archive.Entry{At: time.UnixMilli(m.Info.Time.Created), Point: m.ID}
	var typed []string
	for i, p := range m.Parts {
		switch {
		case p.Synthetic, string(m.Info.Summary) == "true":
		case p.Type == "compaction":
			e.Events = append(e.Events, &agents.Compacted{Automatic: p.Auto})
		case m.Info.Role == "user" && p.Type == "file":
			typed = append(typed, "["+cmp.Or(p.Filename, "file")+"]")
		case m.Info.Role == "user" && p.Type == "text":
			typed = append(typed, strings.TrimPrefix(p.Text, "\u200b"))
		case (p.Type == "text" || p.Type == "reasoning") && p.Text != "":
			e.Events = append(e.Events, &agents.Message{
				Item: m.ID + "-" + strconv.Itoa(i), Thinking: p.Type == "reasoning", Text: agents.Text{Text: p.Text},
			})
		case p.Type == "tool" && p.State.Status != "pending":
			e.Events = append(e.Events, p.toolEvents(dir)...)
		}
	}
	if typed != nil {
		e.Start(strings.Join(typed, "\n"))
	}
	return e
}

func (p storedPart) toolEvents(dir string) []agents.Payload {
	k := call{ToolCall: agents.ToolCall{ID: p.CallID, Name: p.Tool, Kind: agents.ToolOther, Subagent: p.Tool == "task"}}
	c := &conversation{launch: agents.Launch{Spec: agents.Spec{Dir: dir}}}
	c.OpenCode = &openCode{}
	c.merge(&k, toolUpdate{Kind: openCodeKinds[p.Tool], RawInput: p.State.Input})
	if edit := jsonrpc.Decode[struct{ OldString, NewString, Content string }](
		p.State.Input); k.Kind == agents.ToolEdit && len(k.Paths) == 1 {
		k.Diffs = []agents.Diff{patch.Between(k.Paths[0], edit.OldString, edit.NewString+edit.Content)}
	}
	events := []agents.Payload{&agents.ToolCalled{Call: k.shown()}}
	result := &agents.ToolFinished{
		ID: k.ID, Failed: p.State.Status == "error", Output: agents.Text{Text: p.State.Output + p.State.Error},
	}
	if !result.Failed {
		result.Diffs = k.Diffs
	}
	if p.State.Status == "running" {
		return events
	}
	return append(events, result)
}
