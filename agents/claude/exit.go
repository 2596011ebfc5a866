package claude

import (
	"cmp"
	"fmt"

	"perch/agents"
)

// watchCommand notes where a command will start, if that is known. A subagent may have a worktree of its own.
func (c *conversation) watchCommand(call agents.ToolCall) {
	if call.Name != "Bash" {
		return
	}
	watched := agents.ToolCall{ID: call.ID, Parent: call.Parent, Kind: agents.ToolExecute}
	if !c.Moved && call.Parent == "" {
		watched.Dir = c.launch.Spec.Dir
	}
	c.Watched[call.ID] = watched
}

// placeCommand takes the folder that was looked up for a command's ask.
func (c *conversation) placeCommand(asked agents.ToolCall) {
	if watched, known := c.Watched[asked.ID]; known && watched.Parent == "" {
		watched.Dir = cmp.Or(asked.Dir, c.launch.Spec.Dir)
		c.Watched[asked.ID] = watched
	}
}

// exitOf is nil unless the status is certain. Claude Code also reports no error for a command that it has moved to the
// background, and for a status that it finds harmless, such as that of a grep with no match.
func exitOf(call agents.ToolCall, b block, result toolResult) *agents.ToolExit {
	exit := &agents.ToolExit{Dir: call.Dir}
	if b.IsError {
		if _, err := fmt.Sscanf(b.Content.text(), "Exit code %d", &exit.Status); err != nil || exit.Status == 0 {
			return nil
		}
		return exit
	}
	ended := result.Interrupted != nil && !*result.Interrupted && result.BackgroundTaskID == ""
	if !ended || result.ReturnCodeInterpretation != "" {
		return nil
	}
	return exit
}
