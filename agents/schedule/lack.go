package schedule

import (
	"cmp"
	"context"
	"fmt"

	"perch/agents"
	"perch/agents/folder"
)

// lack names what a schedule needs that has been removed, and says so in a sentence. Both are empty if all is there.
func (s *Service) lack(ctx context.Context, r record) (what, detail string) {
	account, dir := r.Account, r.Dir
	if r.Session != "" {
		state, err := s.sessions.Get(ctx, r.Session)
		if agents.HasCode(err, agents.CodeNotFound) {
			return "session", "Its session was deleted."
		}
		account = cmp.Or(account, state.Spec.Account)
	}
	if _, err := s.sessions.Agents.Driver(r.Agent); err != nil {
		return "agent", fmt.Sprintf("Its agent %s was removed.", r.Agent)
	}
	if account != "" {
		if _, err := s.config.Account(ctx, r.Agent, account); refusal(err) != nil {
			return "account", fmt.Sprintf("Its account or provider %s was removed.", account)
		}
	}
	if _, err := folder.Existing(dir); dir != "" && err != nil {
		return "folder", fmt.Sprintf("Its folder %s is gone.", dir)
	}
	return "", ""
}
