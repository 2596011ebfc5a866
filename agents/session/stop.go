package session

import (
	"context"
	"slices"
	"time"

	"perch/agents"
	"perch/agents/session/run"
)

// interruptGrace is how long an agent has to end its turn before its process is ended. With the holder's own three
// seconds between SIGTERM and SIGKILL, a stop takes under ten.
const interruptGrace = 4 * time.Second

// Stop ends the turn and clears the queue, whose prompts it returns. Background tasks outlast a stopped turn, but a
// stop with no turn to end takes them too.
func (m *Manager) Stop(ctx context.Context, caller agents.Caller, id string) (agents.Reply, error) {
	return m.once(ctx, caller, id, []any{"stop", id},
		&command{urgent: true, changes: true, act: func(o *owner, reply *agents.Reply) error {
			o.emit(&agents.StopRequested{})
			reply.Returned = o.state.Queue
			if len(reply.Returned) > 0 {
				removed := &agents.PromptsRemoved{}
				for _, prompt := range reply.Returned {
					removed.IDs = append(removed.IDs, prompt.ID)
				}
				o.emit(removed)
			}
			o.stopTurn()
			return nil
		}})
}

// StopTurn is Stop for one turn: the queue goes on after it. It does nothing once a later turn has begun.
func (m *Manager) StopTurn(ctx context.Context, caller agents.Caller, id string, turn int64) (agents.Reply, error) {
	return m.do(ctx, caller, id, []any{"stop turn", turn}, func(o *owner, _ *agents.Reply) error {
		if o.state.TurnNumber() == turn {
			o.emit(&agents.StopRequested{})
			o.stopTurn()
		}
		return nil
	})
}

func (o *owner) stopTurn() {
	resting := o.atRest()
	o.closeAsks()
	o.setPause(agents.PauseTrouble, nil)
	switch record := o.private.Run; {
	case o.run == nil || resting:
	case !o.state.Running():
		o.endRun(run.EndStopped)
	case record.StopBy.IsZero():
		record.StopBy, o.draft.dirty = time.Now().Add(interruptGrace), true
		o.run.Conversation.Interrupt((*sink)(o))
	}
}

// StopTask ends one background task.
func (m *Manager) StopTask(ctx context.Context, caller agents.Caller, id, task string) (agents.Reply, error) {
	return m.do(ctx, caller, id, []any{"stop task", task}, func(o *owner, _ *agents.Reply) error {
		if !slices.ContainsFunc(o.state.Tasks, func(t agents.Task) bool { return t.ID == task }) {
			return agents.Problemf(agents.CodeNotFound, "That task is no longer running.")
		}
		o.run.Conversation.StopTask(task, (*sink)(o))
		o.draft.dirty = true
		return nil
	})
}
