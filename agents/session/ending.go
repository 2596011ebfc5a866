package session

import (
	"context"
	"fmt"
	"strings"

	"perch/agents"
	"perch/agents/holder"
)

// ending is why perch ends a process.
type ending string

const (
	endParked  ending = "parked"
	endStopped ending = "stopped"
	endHalted  ending = "halted"
	endFailed  ending = "failed"
	// endOutdated is for a process whose conversation has gone on without it.
	endOutdated ending = "outdated"
)

const continueRemedy = "Continue to carry on with the agent's memory intact."

func halted() *agents.Problem {
	return agents.Problemf("halted", "The agents on this machine were stopped.").WithRemedy(continueRemedy)
}

// endRun asks the holder to end the process. Its output is read to the end; exited comes last.
func (o *owner) endRun(why ending) {
	if record := o.private.Run; record.Ending == "" || why == endHalted {
		record.Ending, o.draft.dirty = why, true
		o.draft.then(o.run.conn.Stop)
		o.m.slots.leaving(o.id)
	}
}

// exited closes all that depended on the process.
func (o *owner) exited(exit holder.Exit) {
	record := o.private.Run
	cause := exitProblem(record, exit)
	o.closeAsks()
	o.finishMessages()
	starting, hadTasks := o.state.Process == agents.ProcessStarting, len(o.state.Tasks) > 0
	switch {
	case o.state.Running() && record.Ending == endStopped:
		o.endTurn(&agents.TurnEnded{Outcome: agents.OutcomeStopped})
	case o.state.Running() && record.Ending == endFailed:
		o.endTurn(&agents.TurnEnded{Outcome: agents.OutcomeFailed, Problem: cause})
	case o.state.Running():
		o.endTurn(&agents.TurnEnded{Outcome: agents.OutcomeInterrupted, Problem: cause})
	case record.Ending == endFailed, starting && record.Ending == "" && exit.Cause == holder.Exited:
		o.trouble(cause)
	case len(o.state.Queue) > 0 && (record.Ending == endHalted || record.Failure != nil):
		o.setPause(agents.PauseTrouble, cause)
	case hadTasks && record.Ending != endStopped:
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
func (o *owner) runGone(record *runRecord) {
	o.detach()
	o.open = nil
	o.m.removeRunNow(record.Launch.Run)
	o.m.slots.release(o.id)
	if o.parked != nil {
		close(o.parked)
		o.parked = nil
	}
}

func exitProblem(record *runRecord, exit holder.Exit) *agents.Problem {
	switch {
	case record.Failure != nil:
		return record.Failure
	case record.Ending == endOutdated:
		return agents.Problemf("outdated", "The conversation went on in a terminal, so the agent here was ended.")
	case record.Ending == endHalted, exit.Cause == holder.Stopped:
		return halted()
	case exit.Cause == holder.Abandoned:
		return agents.Problemf("abandoned", "perch was away for longer than --hold-for, so the agent was stopped.").
			WithRemedy(continueRemedy)
	case exit.Cause == holder.Lost:
		return agents.Problemf(agents.CodeAgentExited,
			"The agent was lost: the machine restarted, or its holder was killed.").WithRemedy(continueRemedy)
	}
	how := fmt.Sprintf("exited with status %d", exit.Code)
	if exit.Signal != "" {
		how = "was ended by " + exit.Signal
	}
	detail := "The agent " + how + "."
	if said := strings.TrimSpace(exit.Stderr); said != "" {
		detail += " It last said: " + strings.ToValidUTF8(said[max(0, len(said)-500):], "")
	}
	return &agents.Problem{Code: agents.CodeAgentExited, Detail: detail, Remedy: continueRemedy}
}

// Park ends a session's process, background work included, and waits until it is gone. A busy session is refused.
func (m *Manager) Park(ctx context.Context, id string) error { return m.endProcess(ctx, id, endParked) }

// halt ends a session's process, whatever it is doing.
func (m *Manager) halt(ctx context.Context, id string) error {
	if err := m.endProcess(ctx, id, endHalted); !hasCode(err, agents.CodeNotFound) {
		return err
	}
	return nil
}

func (m *Manager) endProcess(ctx context.Context, id string, why ending) error {
	var parked chan struct{}
	_, err := m.send(ctx, id, &command{urgent: why == endHalted, act: func(o *owner, _ *Reply) error {
		if why == endParked && (o.state.Running() || o.state.Status == agents.StatusAsking || o.wantsTurn()) {
			return errBusy()
		}
		if o.run == nil {
			if o.wantsTurn() {
				o.setPause(agents.PauseTrouble, halted())
			}
			return nil
		}
		if o.parked == nil {
			o.parked = make(chan struct{})
		}
		parked = o.parked
		o.endRun(why)
		return nil
	}})
	if err != nil || parked == nil {
		return err
	}
	select {
	case <-parked:
		return nil
	case <-m.life.Done():
		return errClosing()
	case <-ctx.Done():
		return ctx.Err()
	}
}
