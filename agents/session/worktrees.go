package session

import (
	"context"

	"perch/agents"
)

// NewWorktree asks for a session in a git worktree of its own, on a new branch.
type NewWorktree struct {
	Branch string `json:"branch,omitempty" maxLength:"200" doc:"The new branch. By default it is named after the session's id."`
	Base   string `json:"base,omitempty" maxLength:"200" doc:"The branch to start from and merge into. By default, the folder's."`
	Setup  string `json:"setup,omitempty" maxLength:"10000" doc:"A shell command to run in it before the agent first starts."`
}

// MakeWorktree makes a worktree of the repository that holds dir, and returns the same folder inside it.
type MakeWorktree func(ctx context.Context, session, dir string, request NewWorktree) (string, error)

// OfferWorktrees lets a new session ask for a worktree. Call it before Start.
func (m *Manager) OfferWorktrees(maker MakeWorktree) { m.makeWorktree = maker }

// inWorktree outlives its request, so that a client that gives up leaves no half-made checkout.
func (m *Manager) inWorktree(id, dir string, request *NewWorktree) (string, error) {
	if request == nil {
		return dir, nil
	}
	if m.makeWorktree == nil {
		return "", agents.Problemf(agents.CodeUnsupported, "This server makes no worktrees.").
			WithRemedy("Start the session without one.")
	}
	return m.makeWorktree(m.life, id, dir, *request)
}
