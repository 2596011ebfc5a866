package session

import (
	"context"
	"slices"
	"time"

	"perch/agents"
	"perch/agents/session/run"
)

// private is the part of a session's row that only its owner needs.
type private struct {
	Run *run.Record `json:"run,omitempty"`
	// Shown is the digest of the folder's config at the last trust ask, and Declined of one that the person refused.
	Shown    string `json:"shown,omitempty"`
	Declined string `json:"declined,omitempty"`
	run.Untold
	// FailingServers are the MCP servers whose failure has had its notice.
	FailingServers []string `json:"failing_servers,omitempty"`
	// Holds are the queued prompts that are being edited, each with the end of its lease.
	Holds map[string]time.Time `json:"holds,omitempty"`
}

func (m *Manager) read(ctx context.Context, id string) (s agents.Session, p private, err error) {
	s, err = m.Read(ctx, id, &p)
	return s, p, err
}

func without[T any](list []T, drop func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), drop)
}

func errBusy() error {
	return agents.Problemf(agents.CodeBusy, "The session is busy.").WithRemedy("Wait for it, or stop it.")
}

func errClosing() error {
	return agents.Problemf(agents.CodeUnavailable, "perch is stopping.").WithRemedy("Try again in a moment.")
}
