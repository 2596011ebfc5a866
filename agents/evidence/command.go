package evidence

import (
	"context"
	"strings"

	"perch/agents"
	"perch/agents/project"
)

// SetCheck runs nothing.
func (s *Service) SetCheck(ctx context.Context, id, command string) (CheckStatus, error) {
	state, err := s.Sessions.Get(ctx, id)
	if err != nil {
		return CheckStatus{}, err
	}
	if _, err := s.Projects.Change(ctx, project.FolderOf(state), project.ProjectChanges{Check: &command}); err != nil {
		return CheckStatus{}, err
	}
	s.Changed()
	return s.Check(ctx, id)
}

// matches reports whether a command is the check and has its exit status, and whether it first goes to the folder.
func matches(command, check, dir string) (same, inDir bool) {
	command = strings.TrimSpace(command)
	for _, quote := range []string{"", `"`, "'"} {
		if rest, found := strings.CutPrefix(command, "cd "+quote+dir+quote+" && "); found {
			command, inDir = rest, true
		}
	}
	plain := func(text string) string {
		if !strings.ContainsAny(text, "\"'\\\n") {
			text = agents.OneLine(text)
		}
		return strings.TrimSuffix(text, " 2>&1")
	}
	return check != "" && plain(command) == plain(check), inDir
}
