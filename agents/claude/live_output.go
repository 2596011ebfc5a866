package claude

import (
	"encoding/json"
	"maps"
	"slices"

	"perch/agents"
)

// Claude Code streams no command's output. A command becomes a task once it has run for about 3 s, and a task's output
// can be asked for.
const getOutput = "get_task_output"

func (c *conversation) shellStarted(frame systemFrame) {
	background := slices.ContainsFunc(c.Tasks, func(task agents.Task) bool { return task.ID == frame.TaskID })
	if frame.TaskType != "local_bash" || frame.ToolUseID == "" || background {
		return
	}
	if c.Shells == nil {
		c.Shells = map[string]string{}
	}
	c.Shells[frame.ToolUseID] = frame.TaskID
}

func (c *conversation) Printing() bool { return len(c.Shells) > 0 }

// Poll has one question open for each command at most.
func (c *conversation) Poll(out agents.Output) {
	open := slices.Collect(maps.Values(c.Requests))
	for _, call := range slices.Sorted(maps.Keys(c.Shells)) {
		if r := (request{Subtype: getOutput, Call: call}); !slices.Contains(open, r) {
			c.send(out, r, object{"task_id": c.Shells[call]})
		}
	}
}

// polled gives up on a command whose output is refused, as it is by a version that lacks the request.
func (c *conversation) polled(call string, response json.RawMessage, failed bool, out agents.Output) {
	if failed {
		delete(c.Shells, call)
	}
	// The output is empty again once the command has ended.
	if text := as[struct{ Output string }](response).Output; text != "" && c.Shells[call] != "" {
		out.Printed(call, text, true)
	}
}
