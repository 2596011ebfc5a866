package schedule

import (
	"context"
	"slices"
	"time"

	"perch/agents"
	"perch/agents/loop"
)

// followRuns starts a schedule's claimed run or looks for its outcome, and reports whether it is still under way.
func (s *Service) followRuns(ctx context.Context, r *record) (busy bool, err error) {
	runs, err := load[run](ctx, s.store, `schedule_runs WHERE schedule = ? AND open`, r.ID)
	if err != nil || len(runs) == 0 {
		return false, err
	}
	n := &runs[0]
	if n.Started.IsZero() {
		err = s.fire(ctx, r, n)
	} else {
		err = s.follow(ctx, r, n)
	}
	return n.Outcome == Running, err
}

func (s *Service) follow(ctx context.Context, r *record, n *run) (err error) {
	before := *n
	if r.Loop != nil {
		err = s.followLoop(ctx, n)
	} else {
		err = s.followTurn(ctx, n)
	}
	if p := refusal(err); p != nil && p.Code == agents.CodeNotFound {
		n.Outcome, n.Detail, n.Session = agents.OutcomeStopped, "Its session was deleted.", ""
	} else if err != nil {
		return err
	}
	const reread = 200 // events, which cost less to read again than a commit does
	if n.ScheduleRun == before.ScheduleRun && n.Seq < before.Seq+reread {
		return nil
	}
	if n.Outcome == agents.OutcomeCompleted && r.Loop == nil {
		notice := &agents.Notice{
			Level: agents.LevelInfo, Notify: "schedule",
			Problem: agents.Problem{Code: "schedule_ran", Detail: "The scheduled run has finished."},
		}
		if _, err = s.sessions.Record(ctx, agents.Caller{}, n.Session, notice, n.put); err == nil {
			s.changed()
		}
		return err
	}
	return s.write(ctx, n.put)
}

func (s *Service) followLoop(ctx context.Context, n *run) error {
	l, err := s.config.Loops.Get(ctx, loop.IDFor(n.key("loop")))
	n.Detail = l.Detail
	if l.State == loop.Asking {
		n.Detail = asking
	}
	if err != nil || l.State != loop.Ended {
		return err
	}
	switch n.Detail = l.Summary(); {
	case l.Reason == loop.ByStop || l.Reason == loop.ByGuard:
		n.Outcome = agents.OutcomeStopped
	case l.Reason.Level() == agents.LevelInfo:
		n.Outcome = agents.OutcomeCompleted
	default:
		n.Outcome = agents.OutcomeFailed
	}
	return nil
}

const asking = "It waits for your answer."

func (s *Service) followTurn(ctx context.Context, n *run) error {
	state, err := s.sessions.Get(ctx, n.Session)
	if err != nil {
		return err
	}
	for n.Seq < state.Seq && n.Outcome == Running {
		events, err := s.store.EventsAfter(ctx, n.Session, n.Seq, state.Seq, 1<<20)
		if err != nil || len(events) == 0 {
			return err
		}
		for _, e := range events {
			n.take(agents.Event(e))
		}
	}
	if n.Outcome != Running {
		return nil
	} else if !n.QuotaStopAt.IsZero() {
		if time.Since(n.QuotaStopAt) >= loop.FailoverWithin || !s.config.Failover(ctx) {
			n.Outcome = agents.OutcomeFailed
		}
		return nil
	}
	n.Detail = ""
	if len(state.Asks) > 0 {
		n.Detail = asking
	}
	for _, pause := range state.Pauses {
		// A prompt that is left behind trouble would hold up every later run, and go off at some unplanned time.
		n.Detail = pause.Detail
		if pause.Owner == agents.PauseTrouble && n.Turn == 0 {
			if _, err := s.sessions.RemovePrompt(ctx, agents.Caller{}, n.Session, n.Prompt); err == nil {
				n.Outcome = agents.OutcomeFailed
			}
			break
		}
	}
	return nil
}

func (n *run) take(e agents.Event) {
	n.Seq = e.Seq
	if n.Outcome != Running {
		return
	}
	payload, _ := e.Payload() // One that cannot be read is skipped.
	switch p := payload.(type) {
	case *agents.PromptQueued:
		if p.Prompt.Key == n.key("send") || p.First && !n.QuotaStopAt.IsZero() {
			n.Prompt, n.Turn, n.QuotaStopAt = p.Prompt.ID, 0, time.Time{}
		}
	case *agents.PromptsRemoved:
		if slices.Contains(p.IDs, n.Prompt) {
			n.Outcome, n.Detail = agents.OutcomeStopped, "Its prompt was taken off the queue."
		}
	case *agents.TurnStarted:
		if p.Prompt != nil && p.Prompt.ID == n.Prompt {
			n.Turn = e.Turn
		} else if !n.QuotaStopAt.IsZero() {
			n.Outcome = agents.OutcomeFailed
		}
	case *agents.PromptSteered:
		if p.Prompt.ID == n.Prompt {
			n.Turn = e.Turn
		}
	case *agents.TurnEnded:
		if n.Turn == e.Turn {
			n.Outcome, n.Detail = p.Outcome, ""
			if p.Problem != nil {
				n.Detail = p.Problem.Detail
				if p.Problem.Code == agents.CodeQuotaSpent {
					n.Outcome, n.QuotaStopAt = Running, e.At
				}
			}
		}
	}
}
