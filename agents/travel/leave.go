package travel

import (
	"cmp"
	"context"

	"perch/agents"
	"perch/agents/session"
	"perch/store"
)

// The codes of a sealed session's pause.
const (
	CodeMoving   = "moving"
	CodeMoved    = "moved"
	CodeArriving = "arriving"
)

const departureKey = "travel:departure"

// departure is the setting of a session that has left.
type departure struct {
	Move string `json:"move"`
	// State is the Checkout.State that went with it.
	State string `json:"state,omitempty"`
}

// Quiet returns a session once it has no turn, no command and no process. The caller holds its queue.
func (s *Service) Quiet(ctx context.Context, id string) (agents.Session, error) {
	for {
		_, err := s.Sessions.Await(ctx, id, func(state agents.Session) bool { return !state.Running() })
		if err == nil {
			err = cmp.Or(s.StopCommands(ctx, id), s.Settle(ctx, id))
		}
		if err == nil {
			err = s.Sessions.Outdate(ctx, id)
		}
		if err == nil {
			return s.Sessions.Await(ctx, id,
				func(state agents.Session) bool { return state.Process == agents.ProcessParked })
		} else if !agents.HasCode(err, agents.CodeBusy) { // The agent may have gone on by itself.
			return agents.Session{}, err
		}
	}
}

// Leave seals a session for good, and says where it has gone. state is the Checkout.State that went with it.
func Leave(r session.Revision, moved agents.SessionMoved, state string) {
	now := r.State()
	r.CloseAsks()
	removed := &agents.PromptsRemoved{}
	for _, prompt := range now.Queue {
		removed.IDs = append(removed.IDs, prompt.ID)
	}
	if len(removed.IDs) > 0 {
		r.Emit(removed)
	}
	for _, pause := range now.Pauses {
		r.SetPause(pause.Owner, nil)
	}
	r.SetPause(agents.PauseSealed, agents.Problemf(CodeMoved, "This session has moved to %s.", moved.To.Name).
		WithRemedy("Open it there. In a terminal, add `--on "+moved.To.Name+"`."))
	now.Archived, now.Pinned = true, false
	r.Emit(&agents.DetailsChanged{Details: now.Details})
	r.Emit(&agents.Seen{})
	r.Emit(&moved)
	r.Write(func(tx *store.Tx) error { return tx.SetSetting(now.ID, departureKey, departure{moved.Move, state}) })
}
