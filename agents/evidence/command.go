package evidence

import (
	"context"
	"path/filepath"
	"strings"

	"perch/agents"
	"perch/agents/folder"
	"perch/agents/snapshot"
	"perch/store"
)

// settingOf names the machine's setting for a session's check. A repository's worktrees share it, and each folder inside
// has its own, since the check runs there.
func settingOf(state agents.Session) string {
	dir := snapshot.Resolved(state.Spec.Dir)
	if top := folder.CheckoutTop(dir); top != "" && state.Repository != "" {
		below, _ := folder.Relative(dir, top)
		dir = filepath.Join(snapshot.Resolved(state.Repository), below)
	}
	return "review:check:" + store.Hash([]byte(dir))
}

func (s *Service) checkOf(ctx context.Context, state agents.Session) (command string, err error) {
	_, err = s.Store.Setting(ctx, "", settingOf(state), &command)
	return command, err
}

// SetCheck runs nothing.
func (s *Service) SetCheck(ctx context.Context, id, command string) (CheckStatus, error) {
	state, err := s.Sessions.Get(ctx, id)
	if err != nil {
		return CheckStatus{}, err
	}
	command = strings.TrimSpace(strings.ReplaceAll(command, "\r\n", "\n"))
	// In the composer a command begins with a !. One that stands alone is the shell's own.
	if !strings.HasPrefix(command, "! ") {
		command = strings.TrimPrefix(command, "!")
	}
	key := settingOf(state)
	err = s.Store.Write(ctx, func(tx *store.Tx) error {
		if command == "" {
			return tx.DeleteSetting("", key)
		}
		return tx.SetSetting("", key, command)
	})
	if err != nil {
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
