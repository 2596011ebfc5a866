package claude

import (
	"os"
	"path/filepath"
)

// ProjectConfig looks in the folder and above it, as Claude Code does. The .claude in the home folder is the person's
// own. Agents, commands and skills count because their front matter can hold hooks and permissions.
func (driver) ProjectConfig(dir string) (files []string) {
	names := []string{".mcp.json", ".claude/settings.json", ".claude/settings.local.json", ".claude/scheduled_tasks.json",
		".claude/agents", ".claude/commands", ".claude/skills", ".claude/workflows"}
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	home, _ := filepath.EvalSymlinks(os.Getenv("HOME"))
	for at := dir; ; at = filepath.Dir(at) {
		for _, name := range names {
			path := filepath.Join(at, name)
			if _, err := os.Stat(path); err != nil || at == home && name != ".mcp.json" {
				continue
			}
			if at == dir {
				path = name
			}
			files = append(files, path)
		}
		if at == filepath.Dir(at) {
			return files
		}
	}
}
