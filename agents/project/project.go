// Package project remembers, for a repository or a folder, what should be chosen only once.
package project

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"perch/agents"
	"perch/agents/folder"
	"perch/agents/policy"
	"perch/agents/snapshot"
)

// Project is a folder and its settings. A worktree belongs to the project of the same folder in the main checkout.
type Project struct {
	Dir        string `json:"dir" doc:"With symlinks resolved. It names the project."`
	Repository string `json:"repository,omitempty"`

	Agent    string      `json:"agent,omitempty"`
	Model    string      `json:"model,omitempty"`
	Effort   string      `json:"effort,omitempty"`
	Mode     agents.Mode `json:"mode,omitempty" enum:"ask,accept_edits,plan,auto,contained,yolo"`
	Worktree bool        `json:"worktree,omitempty" doc:"Each new task gets a worktree."`

	Base    string   `json:"base,omitempty" doc:"The branch that worktrees start from."`
	Copy    []string `json:"copy,omitempty" doc:"Ignored files that a new worktree gets, as paths or patterns from the folder."`
	Setup   string   `json:"setup,omitempty" doc:"Runs in a new worktree before its agent starts."`
	Check   string   `json:"check,omitempty"`
	Folders []string `json:"folders,omitempty" doc:"What its contained sessions may read besides. Each is absolute."`

	Commands  []NamedCommand     `json:"commands,omitempty"`
	Allowlist []agents.Allowance `json:"allowlist,omitempty" doc:"It counts in each of the project's sessions."`
}

// NamedCommand is a button in the project's sessions.
type NamedCommand struct {
	Name    string `json:"name" maxLength:"30"`
	Command string `json:"command" maxLength:"2000"`
}

// ProjectChanges replace settings. Absent fields stay as they are.
type ProjectChanges struct {
	Agent    *string      `json:"agent,omitempty" maxLength:"100"`
	Model    *string      `json:"model,omitempty" maxLength:"200"`
	Effort   *string      `json:"effort,omitempty" maxLength:"50"`
	Mode     *agents.Mode `json:"mode,omitempty" enum:",ask,accept_edits,plan,auto,contained,yolo"`
	Worktree *bool        `json:"worktree,omitempty"`

	Base    *string   `json:"base,omitempty" maxLength:"200"`
	Copy    *[]string `json:"copy,omitempty" maxItems:"50"`
	Setup   *string   `json:"setup,omitempty" maxLength:"10000"`
	Check   *string   `json:"check,omitempty" maxLength:"2000"`
	Folders *[]string `json:"folders,omitempty" maxItems:"50"`

	Commands  *[]NamedCommand     `json:"commands,omitempty" maxItems:"12"`
	Allowlist *[]agents.Allowance `json:"allowlist,omitempty" maxItems:"500"`
}

// FolderOf is the folder of a session's project.
func FolderOf(state agents.Session) string {
	dir := snapshot.Resolved(state.Spec.Dir)
	top := folder.CheckoutTop(dir)
	if state.Repository == "" {
		return dir
	} else if top == "" {
		return snapshot.Resolved(state.Repository) // Its worktree has been removed.
	}
	below, _ := folder.Relative(dir, top)
	return filepath.Join(snapshot.Resolved(state.Repository), below)
}

// locate is the project of a folder, with no settings.
func locate(dir string) Project {
	checkout := folder.Checkout(dir)
	return Project{Dir: FolderOf(agents.Session{Spec: agents.Spec{Dir: dir}, Checkout: checkout}),
		Repository: checkout.Repository}
}

func (p Project) with(c ProjectChanges) (_ Project, err error) {
	set := func(field, value *string, clean func(string) string) {
		if value != nil {
			*field = clean(*value)
		}
	}
	set(&p.Agent, c.Agent, strings.TrimSpace)
	set(&p.Model, c.Model, strings.TrimSpace)
	set(&p.Effort, c.Effort, func(effort string) string { return strings.ToLower(strings.TrimSpace(effort)) })
	set((*string)(&p.Mode), (*string)(c.Mode), strings.TrimSpace)
	set(&p.Base, c.Base, strings.TrimSpace)
	set(&p.Setup, c.Setup, cleanCommand)
	set(&p.Check, c.Check, cleanCommand)
	if c.Worktree != nil {
		p.Worktree = *c.Worktree
	}
	if p.Worktree && p.Repository == "" && c.Worktree != nil {
		return p, agents.Problemf(agents.CodeInvalid, "%s is not in a git repository.", p.Dir).
			WithRemedy("Worktrees need one. Run `git init` there first.")
	}
	if c.Copy != nil {
		p.Copy, err = cleanPatterns(*c.Copy)
	}
	if c.Folders != nil && err == nil {
		p.Folders, err = cleanFolders(*c.Folders)
	}
	if c.Commands != nil && err == nil {
		p.Commands, err = cleanCommands(*c.Commands)
	}
	if c.Allowlist != nil && err == nil {
		p.Allowlist, err = policy.Clean(p.Allowlist, *c.Allowlist)
	}
	return p, err
}

// cleanCommand drops the ! with which one begins in the composer. One that stands alone is the shell's own.
func cleanCommand(command string) string {
	command = strings.TrimSpace(strings.ReplaceAll(command, "\r\n", "\n"))
	if strings.HasPrefix(command, "! ") {
		return command
	}
	return strings.TrimPrefix(command, "!")
}

func cleanPatterns(typed []string) (patterns []string, err error) {
	for _, pattern := range typed {
		if pattern = filepath.Clean(strings.TrimSpace(pattern)); pattern == "." || slices.Contains(patterns, pattern) {
			continue
		} else if !filepath.IsLocal(pattern) || strings.HasPrefix(pattern, "~") || len(pattern) > 500 {
			return nil, agents.Problemf(agents.CodeInvalid, "%.80q is not a path inside the project.", pattern).
				WithRemedy("Give it from the project's folder, such as .env or config/*.local.")
		}
		patterns = append(patterns, pattern)
	}
	return patterns, nil
}

// cleanFolders resolves symlinks now, so that nobody can point one elsewhere later.
func cleanFolders(typed []string) (dirs []string, _ error) {
	for _, dir := range typed {
		if strings.TrimSpace(dir) == "" {
			continue
		}
		dir, err := folder.Existing(dir)
		if err != nil {
			return nil, err
		} else if dir = snapshot.Resolved(dir); folder.Within(snapshot.Resolved(os.Getenv("HOME")), dir) {
			return nil, agents.Problemf(agents.CodeBadFolder, "%s holds your whole home folder, keys and all.", dir).
				WithRemedy("Name the folders in it that are needed.")
		} else if !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs, nil
}

func cleanCommands(typed []NamedCommand) (commands []NamedCommand, err error) {
	for _, c := range typed {
		c.Name, c.Command = agents.OneLine(c.Name), cleanCommand(c.Command)
		taken := func(other NamedCommand) bool { return strings.EqualFold(other.Name, c.Name) }
		if c.Name == "" || c.Command == "" || slices.ContainsFunc(commands, taken) {
			return nil, agents.Problemf(agents.CodeInvalid, "Each button needs a command, and a name of its own.").
				WithRemedy("Give both, such as Test and `npm test`.")
		}
		commands = append(commands, c)
	}
	return commands, nil
}
