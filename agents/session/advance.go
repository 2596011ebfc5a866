package session

import (
	"slices"
	"time"

	"perch/agents"
	"perch/agents/session/run"
	"perch/store"
)

// advance does whatever the session's state now calls for, short of starting a process.
func (o *owner) advance() {
	o.applyHolds()
	if len(o.state.Queue) == 0 {
		o.setPause(agents.PauseCapacity, nil)
	}
	if !o.wantsTurn() {
		o.dropGateCheck()
	}
	if o.run == nil {
		return
	}
	record, now := o.private.Run, time.Now()
	switch {
	case record.Ending != "":
	case !record.StopBy.IsZero() && !now.Before(record.StopBy):
		o.endRun(run.EndStopped)
	case o.state.Process == agents.ProcessStarting && !now.Before(record.ReadyBy):
		(*sink)(o).Fail(agents.Problemf(agents.CodeAgentFailed, "The agent did not get ready within %v.",
			run.ReadyWithin).WithRemedy(keptRemedy))
	case o.state.Process != agents.ProcessRunning || o.state.Running():
	case record.Stale && o.atRest(), record.Launch.Spec.Account != o.state.Spec.Account:
		o.endRun(run.EndParked)
	case o.wantsTurn() && !o.runFits(o.state.Queue[0]):
		o.endRun(run.EndParked)
	case o.wantsTurn() && o.m.halting.Load() == 0 && !o.run.Conn.Ended() && o.cleared():
		if o.configHolds() {
			o.startTurn()
		} else {
			o.endRun(run.EndParked)
		}
	}
	o.parkIfIdle(now)
}

// wantsTurn reports whether the queue would run, given a process.
func (o *owner) wantsTurn() bool {
	paused := slices.ContainsFunc(o.state.Pauses, func(p agents.Pause) bool { return p.Owner != agents.PauseCapacity })
	return len(o.state.Queue) > 0 && !paused && o.trustAsk() == nil
}

// atRest reports whether the process could be ended without losing anything.
func (o *owner) atRest() bool {
	s := &o.state
	return s.Process == agents.ProcessRunning && !s.Running() && len(s.Asks) == 0 && len(s.Tasks) == 0
}

func (o *owner) parkIfIdle(now time.Time) {
	idle := o.private.Run.Ending == "" && o.atRest() && !o.wantsTurn()
	if idle == o.idleSince.IsZero() {
		o.idleSince = time.Time{}
		if idle {
			o.idleSince = now
		}
		o.m.slots.SetIdle(o.id, o.idleSince, o.wake)
	}
	if idle && now.Sub(o.idleSince) >= o.m.config.IdleTimeout && o.inUse() {
		o.idleSince = now.Add(inUseRecheck - o.m.config.IdleTimeout)
	}
	if idle && (o.state.Archived || now.Sub(o.idleSince) >= o.m.config.IdleTimeout || o.m.slots.Yield(o.id)) {
		o.endRun(run.EndParked)
	}
}

// deadline is when advance must run even if nothing happens. It is zero for never.
func (o *owner) deadline() time.Time {
	run, hold := o.runDeadline(), o.holdEnds()
	if run.IsZero() || !hold.IsZero() && hold.Before(run) {
		return hold
	}
	return run
}

func (o *owner) runDeadline() time.Time {
	switch record := o.private.Run; {
	case o.m.halting.Load() > 0:
		return time.Now().Add(retryAfter)
	case o.run == nil || record.Ending != "":
		return time.Time{}
	case !record.StopBy.IsZero():
		return record.StopBy
	case o.state.Process == agents.ProcessStarting:
		return record.ReadyBy
	case !o.idleSince.IsZero():
		return o.idleSince.Add(o.m.config.IdleTimeout)
	}
	return time.Time{}
}

func (o *owner) startTurn() {
	prompt := o.state.Queue[0]
	input, err := o.inputFor(prompt)
	if err != nil {
		o.trouble(agents.Problemf(agents.CodeAgentFailed, "The prompt could not be prepared: %v.", err).
			WithRemedy(keptRemedy))
		return
	}
	o.append(store.Event{At: time.Now(), Actor: prompt.Actor}, &agents.TurnStarted{Prompt: &prompt})
	o.run.Conversation.Prompt(input, (*sink)(o))
}

// setPause replaces an owner's pause. A nil cause lifts it.
func (o *owner) setPause(owner string, cause *agents.Problem) {
	if pauses, changed := o.state.WithPause(owner, cause); changed {
		o.emit(&agents.PausesChanged{Pauses: pauses})
	}
}

// trouble reports a failure outside a turn, and holds the queue until someone has seen it.
func (o *owner) trouble(cause *agents.Problem) {
	o.notice(agents.LevelError, cause)
	o.setPause(agents.PauseTrouble, cause)
}
