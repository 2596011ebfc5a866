package session

import (
	"context"

	"perch/agents"
	"perch/agents/holder"
	"perch/agents/session/run"
)

// endRun asks the holder to end the process. Its output is read to the end; exited comes last.
func (o *owner) endRun(why run.Ending) {
	if record := o.private.Run; record.Ending == "" || why == run.EndHalted {
		record.Ending, o.draft.dirty = why, true
		o.draft.then(o.run.Conn.Stop)
		o.m.slots.Leaving(o.id)
	}
}

// exited closes all that depended on the process.
func (o *owner) exited(exit holder.Exit) {
	record := o.private.Run
	cause := record.Problem(exit)
	o.closeAsks()
	o.finishMessages()
	starting, hadTasks := o.state.Process == agents.ProcessStarting, len(o.state.Tasks) > 0
	switch {
	case o.state.Running() && record.Ending == run.EndStopped:
		o.endTurn(&agents.TurnEnded{Outcome: agents.OutcomeStopped})
	case o.state.Running() && record.Ending == run.EndFailed:
		o.endTurn(&agents.TurnEnded{Outcome: agents.OutcomeFailed, Problem: cause})
	case o.state.Running():
		o.endTurn(&agents.TurnEnded{Outcome: agents.OutcomeInterrupted, Problem: cause})
	case starting && len(o.state.Queue) == 0: // It was started early, and a prompt will try again.
	case record.Ending == run.EndFailed, starting && record.Ending == "" && exit.Cause == holder.Exited:
		o.trouble(cause)
	case len(o.state.Queue) > 0 && (record.Ending == run.EndHalted || record.Failure != nil):
		o.setPause(agents.PauseTrouble, cause)
	case hadTasks && record.Ending != run.EndStopped:
		o.notice(agents.LevelWarning,
			agents.Problemf(cause.Code, "%s Its background work ended with it.", cause.Detail))
	}
	if hadTasks {
		o.emit(&agents.TasksChanged{})
	}
	o.emit(&agents.ProcessChanged{Process: agents.ProcessParked})
	o.detach()
	o.private.Run, o.draft.frames = nil, nil
	o.draft.then(func() { o.runGone(record) })
}

// runGone removes a run that the row no longer names. It waits for that, so that an orphan and its successor never
// share a conversation.
func (o *owner) runGone(record *run.Record) {
	o.detach()
	o.open = nil
	o.m.runs.Remove(record.Launch.Run)
	o.m.Agents.AfterRun(o.state.Spec)
	o.m.slots.Release(o.id)
	o.tellWaiters(nil)
}

func (o *owner) tellWaiters(err error) {
	for _, waiter := range o.waiters {
		waiter <- err
	}
	o.waiters = nil
}

// Park ends a session's process, background work included, and waits until it is gone. A busy session is refused.
func (m *Manager) Park(ctx context.Context, id string) error {
	return m.endProcess(ctx, id, run.EndParked)
}

// halt ends a session's process, whatever it is doing.
func (m *Manager) halt(ctx context.Context, id string) error {
	if err := m.endProcess(ctx, id, run.EndHalted); !agents.HasCode(err, agents.CodeNotFound) {
		return err
	}
	return nil
}

func (m *Manager) endProcess(ctx context.Context, id string, why run.Ending) error {
	var parked chan error
	_, err := m.send(ctx, id, &command{urgent: why == run.EndHalted, act: func(o *owner, _ *agents.Reply) error {
		if why == run.EndParked && (o.state.Running() || o.state.Status == agents.StatusAsking || o.wantsTurn()) {
			return errBusy()
		}
		if o.run == nil {
			if o.wantsTurn() {
				o.setPause(agents.PauseTrouble, run.Halted())
			}
			return nil
		}
		parked = make(chan error, 1)
		o.waiters = append(o.waiters, parked)
		o.endRun(why)
		return nil
	}})
	if err != nil || parked == nil {
		return err
	}
	select {
	case err := <-parked:
		return err
	case <-m.life.Done():
		return errClosing()
	case <-ctx.Done():
		return ctx.Err()
	}
}
