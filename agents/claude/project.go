package claude

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"perch/agents/folder"
	"perch/agents/git"
)

// Agents, commands and skills count because their front matter can hold hooks and permissions.
var projectNames = []string{".mcp.json", ".claude/settings.json", ".claude/settings.local.json",
	".claude/scheduled_tasks.json", ".claude/agents", ".claude/commands", ".claude/skills", ".claude/workflows",
	".claude/hooks"}

// ProjectConfig looks where Claude Code does: in the folder, above it, and in the main checkout of a worktree. The
// .claude in the home folder is the person's own.
func (driver) ProjectConfig(dir string) (files []string) {
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	dirs := []string{dir}
	for at := dir; at != filepath.Dir(at); at = filepath.Dir(at) {
		dirs = append(dirs, filepath.Dir(at))
	}
	main := folder.Checkout(dir).Repository
	home, _ := filepath.EvalSymlinks(os.Getenv("HOME"))
	for _, name := range projectNames {
		own := strings.HasPrefix(name, ".claude/")
		found := len(files)
		for _, at := range dirs {
			if path := filepath.Join(at, name); isThere(path) && (at != home || !own) {
				files = append(files, path)
			}
		}
		// A worktree shares the local settings, and borrows the folders that it lacks.
		borrowed := name == ".claude/settings.local.json" || filepath.Ext(name) == "" && len(files) == found
		if path := filepath.Join(main, name); borrowed && main != "" && main != home && isThere(path) {
			files = append(files, path)
		}
	}
	return append(slices.Compact(files), nestedSkills(dir)...)
}

// nestedSkills are those in folders below, which Claude Code loads once it works there.
func nestedSkills(dir string) (folders []string) {
	const name = "/.claude/skills"
	tracked, _ := git.Tracked(context.Background(), dir, "*/**"+name+"/**") // Without git, no checkout brings any.
	for _, file := range tracked {
		if above, _, found := strings.Cut(file[len(dir):], name); found {
			folders = append(folders, dir+above+name)
		}
	}
	return slices.Compact(folders)
}

func isThere(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
