package share

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"perch/agents"
	"perch/agents/folder"
	"perch/agents/installed"
)

// confinable returns the folders to which a guest's turns would be confined, or says why guests may not prompt.
func (s *Service) confinable(ctx context.Context, spec agents.Spec) (folders []string, err error) {
	known, err := s.Sessions.Agents.List(ctx)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(known, func(a installed.Agent) bool { return a.Name == spec.Agent && a.Confines }) {
		return nil, agents.Problemf(agents.CodeUnsupported,
			"perch cannot confine this agent to a folder, so guests can only watch.").
			WithRemedy("To let them prompt, share a Claude Code session.")
	}
	accounts, err := s.Accounts(ctx)
	if err != nil {
		return nil, err
	}
	for _, dir := range spec.Folders() {
		resolved, err := filepath.EvalSymlinks(dir)
		if err != nil {
			return nil, &agents.Problem{
				Code: agents.CodeBadFolder, Detail: fmt.Sprintf("The folder %s cannot be opened.", dir),
				Remedy: "Put it back, or take it off the session.",
			}
		}
		if what := s.exposes(resolved, accounts); what != "" {
			return nil, &agents.Problem{
				Code: agents.CodeBadFolder, Detail: fmt.Sprintf("Guests can only watch, since %s holds %s.", dir, what),
				Remedy: "To let them prompt, share a session in the project's own folder.",
			}
		}
		folders = append(folders, resolved)
	}
	return folders, nil
}

// GuestEdits reports whether a guest may be writing a session's files, through its own link or that of a session whose
// folders overlap with its own.
func (s *Service) GuestEdits(ctx context.Context, sessionID string) bool {
	var edited []string
	for _, l := range s.all() {
		if l.Tier != TierWork {
			continue
		} else if l.Session == sessionID {
			return true
		}
		edited = append(edited, l.Folders...)
	}
	if len(edited) == 0 {
		return false
	}
	state, err := s.Sessions.Get(context.WithoutCancel(ctx), sessionID)
	return err != nil || slices.ContainsFunc(state.Spec.Folders(), func(own string) bool {
		return slices.ContainsFunc(edited, func(theirs string) bool {
			return mayBeWithin(theirs, own) || mayBeWithin(own, theirs)
		})
	})
}

// exposes names the private thing that a folder would give away, if any.
func (s *Service) exposes(dir string, accounts []string) string {
	// A checkout inside the data folder is a worktree.
	_, noCheckout := os.Lstat(filepath.Join(dir, ".git"))
	switch {
	case s.Home != "" && mayBeWithin(s.Home, dir):
		return "your home folder"
	case mayBeWithin(s.Data, dir), mayBeWithin(dir, s.Data) && noCheckout != nil:
		return "perch's data"
	case slices.ContainsFunc(accounts, func(account string) bool {
		return mayBeWithin(account, dir) || mayBeWithin(dir, account)
	}):
		return "an agent's account"
	}
	return ""
}

// mayBeWithin follows the symlinks of a path, which need not exist. One that cannot be followed counts as within.
func mayBeWithin(path, dir string) bool {
	if _, err := os.Stat(dir); err != nil || path == "" {
		return false
	}
	root, rel, ok := folder.Locate([]string{"/"}, path)
	return !ok || folder.WithinOnDisk(filepath.Join(root, rel), dir)
}
