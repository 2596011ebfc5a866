package session

import (
	"context"
	"maps"
	"slices"
	"time"

	"perch/agents"
)

// HoldPrompt keeps a queued prompt from starting while someone edits it. Editing or releasing it ends the hold. A
// hold that is not renewed within its lease never lets the prompt run: it becomes trouble when the prompt is next.
func (m *Manager) HoldPrompt(
	ctx context.Context, caller agents.Caller, id, promptID string, lease time.Duration,
) (agents.Reply, error) {
	return m.do(ctx, caller, id, []any{"hold", promptID, lease}, func(o *owner, _ *agents.Reply) error {
		if o.state.Queued(promptID) < 0 {
			return errNotQueued()
		}
		o.endHold(promptID)
		if o.private.Holds == nil {
			o.private.Holds = map[string]time.Time{}
		}
		o.private.Holds[promptID], o.draft.dirty = time.Now().Add(lease), true
		return nil
	})
}

// ReleasePrompt lets a held prompt run as it is. It does nothing to any other.
func (m *Manager) ReleasePrompt(ctx context.Context, caller agents.Caller, id, promptID string) (agents.Reply, error) {
	return m.do(ctx, caller, id, []any{"release", promptID}, func(o *owner, _ *agents.Reply) error {
		o.endHold(promptID)
		return nil
	})
}

// endHold forgets a prompt's hold, or the trouble that it has turned into.
func (o *owner) endHold(promptID string) {
	if _, held := o.private.Holds[promptID]; held {
		delete(o.private.Holds, promptID)
		o.draft.dirty = true
	}
	abandoned := func(p agents.Pause) bool { return p.Code == agents.CodeEditAbandoned }
	if o.state.Queued(promptID) == 0 && slices.ContainsFunc(o.state.Pauses, abandoned) {
		o.setPause(agents.PauseTrouble, nil)
	}
}

// holdEnds is when the hold that keeps the session waiting runs out. It is zero if no hold does.
func (o *owner) holdEnds() time.Time {
	if len(o.state.Queue) == 0 || o.state.Running() || o.state.PauseOf(agents.PauseTrouble) != nil {
		return time.Time{}
	}
	return o.private.Holds[o.state.Queue[0].ID]
}

// applyHolds pauses the queue while a held prompt is next.
func (o *owner) applyHolds() {
	maps.DeleteFunc(o.private.Holds, func(id string, _ time.Time) bool { return o.state.Queued(id) < 0 })
	ends := o.holdEnds()
	if time.Now().Before(ends) {
		o.setPause(agents.PauseEdit, agents.Problemf(agents.CodeBusy, "The next prompt is being edited.").
			WithRemedy("It starts once the edit is saved or cancelled."))
		return
	}
	o.setPause(agents.PauseEdit, nil)
	if !ends.IsZero() {
		o.endHold(o.state.Queue[0].ID)
		o.trouble(agents.Problemf(agents.CodeEditAbandoned, "An edit of the next prompt was left open, so it waits.").
			WithRemedy("Finish the edit on the device that began it, or send the prompt as it is."))
	}
}
