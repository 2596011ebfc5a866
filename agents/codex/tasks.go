package codex

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"perch/agents"
	"perch/agents/jsonrpc"
)

const listTerminals = "thread/backgroundTerminals/list"

// running is a command or an edit that has started and not completed.
type running struct {
	Thread     string           `json:"thread"`
	Title      string           `json:"title,omitempty"`
	Edit       *agents.ToolCall `json:"edit,omitempty"`       // for its ask, which carries no diff
	Background bool             `json:"background,omitempty"` // a command that has outlived its turn
}

// settleItems deals with what a turn leaves open. Codex lets commands run on however the turn ended, but only those
// of a completed turn were meant to.
func (c *conversation) settleItems(thread string, completed bool, out agents.Output) {
	for _, id := range slices.Sorted(maps.Keys(c.Running)) {
		switch item := c.Running[id]; {
		case item.Thread != thread || item.Background:
		case item.Edit != nil:
			delete(c.Running, id)
		case completed && c.Profile != nil:
			// Codex never completes an allowed command that the profile refused, so only its list says what still runs.
			note := string(jsonrpc.Encode(terminal{Thread: thread, Item: id, Keep: true}))
			c.Peer.Call(out, jsonrpc.Call{Method: listTerminals, Note: note}, object{"threadId": thread})
		case completed:
			item.Background = true
		default:
			c.StopTask(id, out)
			delete(c.Running, id)
		}
	}
}

func (c *conversation) reportTasks(out agents.Output) {
	var tasks []agents.Task
	for id, item := range c.Running {
		if item.Background {
			tasks = append(tasks, agents.Task{ID: id, Type: "shell", Title: item.Title, CallID: id})
		}
	}
	for id, t := range c.Threads {
		if id != c.Main && t.Turn != "" {
			tasks = append(tasks,
				agents.Task{ID: id, Type: "agent", Title: cmp.Or(t.Title, "Subagent"), CallID: t.Parent})
		}
	}
	slices.SortFunc(tasks, func(a, b agents.Task) int { return cmp.Compare(a.ID, b.ID) })
	out.Emit(&agents.TasksChanged{Tasks: tasks})
}

// terminal names a command whose process is to be ended, or with Keep only looked for.
type terminal struct {
	Thread, Item string
	Keep         bool `json:",omitempty"`
}

// StopTask first lists a thread's commands, since nothing else tells a running command's process id.
func (c *conversation) StopTask(id string, out agents.Output) {
	if item := c.Running[id]; item != nil {
		note := string(jsonrpc.Encode(terminal{Thread: item.Thread, Item: id}))
		c.Peer.Call(out, jsonrpc.Call{Method: listTerminals, Note: note}, object{"threadId": item.Thread})
	} else if c.Threads[id] != nil {
		c.interruptThread(id, out)
	}
}

func (c *conversation) terminate(note string, result json.RawMessage, out agents.Output) {
	wanted := jsonrpc.Decode[terminal]([]byte(note))
	for _, listed := range jsonrpc.Decode[struct {
		Data []struct{ ItemID, ProcessID string }
	}](result).Data {
		if listed.ItemID != wanted.Item {
			continue
		}
		if !wanted.Keep {
			c.call(out, "thread/backgroundTerminals/terminate",
				object{"threadId": wanted.Thread, "processId": listed.ProcessID})
		} else if item := c.Running[wanted.Item]; item != nil {
			item.Background = true
			c.reportTasks(out)
		}
		return
	}
	if wanted.Keep && c.Running[wanted.Item] != nil {
		out.Emit(&agents.ToolFinished{ID: wanted.Item, Parent: c.parent(wanted.Thread), Failed: true,
			Output: agents.Text{Text: "Your Codex permission profile refused it."}})
	}
	delete(c.Running, wanted.Item)
	c.reportTasks(out)
}
