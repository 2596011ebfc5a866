package claude

import (
	"cmp"

	"perch/agents"
)

// dir is where Claude Code's relative paths start.
func (c *conversation) dir() string { return cmp.Or(c.Entered, c.launch.Spec.Dir) }

// trackWorktree follows the main agent into a worktree and out again.
func (c *conversation) trackWorktree(call agents.ToolCall, result toolResult, out agents.Output) {
	dir := map[string]string{"EnterWorktree": result.WorktreePath, "ExitWorktree": result.OriginalCwd}[call.Name]
	if dir != "" && call.Parent == "" {
		c.Entered, c.Moved = dir, true
		out.Emit(&agents.FolderEntered{Dir: dir})
	}
}
