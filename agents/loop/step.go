package loop

import (
	"context"
	"slices"
	"time"

	"perch/agents"
)

const (
	// giveUpAt is how many crashes, or spent quotas, end a loop if no turn completes between them.
	giveUpAt = 3
	// pastReset allows for a vendor's clock that is behind.
	pastReset = 5 * time.Second
	// FailoverWithin is how long a failover has to take a session past a spent quota.
	FailoverWithin = 20 * time.Second
	// rounding absorbs the error in a sum of costs.
	rounding = 1e-9
)

// decide sets the state that a loop is in, and returns what is to be done once that is stored, if anything.
func (s *Service) decide(ctx context.Context, r *record, state agents.Session, halt int64) (act func() error) {
	if r.State == Ended {
		return nil
	}
	r.State, r.Detail, r.Until = Running, "", time.Time{}
	trouble := slices.IndexFunc(state.Pauses, func(p agents.Pause) bool { return p.Owner == agents.PauseTrouble })
	switch {
	case r.Restored:
		r.State, r.Detail = Paused, "The data was restored from a backup."
	case r.Halt != halt:
		r.State, r.Detail = Paused, "The agents on this machine were stopped."
	case r.MaxSeconds > 0 && !time.Now().Before(r.deadline()):
		r.end(ByTime, "It reached its time limit.")
	case r.Check != "" && (state.Spec.OthersEdit() || s.config.GuestEdits(ctx, r.Session)):
		r.end(ByFailure, checksOff)
	case len(state.Asks) > 0:
		r.State = Asking
	case state.Running():
	case trouble >= 0:
		return s.meetTrouble(ctx, r, state, state.Pauses[trouble].Problem)
	case len(state.Queue) > 0:
		if len(state.Pauses) > 0 {
			r.State, r.Detail = Waiting, state.Pauses[0].Detail
		}
	case r.Unchecked:
		return s.check(r, state)
	case r.overspent():
	case r.Turns >= r.MaxTurns:
		r.end(ByTurns, "It reached its turn limit.")
	default:
		return func() error {
			_, err := s.sessions.Send(ctx, agents.Caller{Key: r.key(r.Turns + 1), Author: owner, Actor: r.actor()},
				r.Session, agents.NewPrompt{Text: r.prompt(), IfIdle: true})
			return except(err, agents.CodeBusy)
		}
	}
	return nil
}

func (r *record) deadline() time.Time {
	return r.Started.Add(time.Duration(r.MaxSeconds) * time.Second)
}

// overspent ends a loop that has reached its spend limit.
func (r *record) overspent() bool {
	if *r.MaxUSD > 0 && r.SpentUSD >= *r.MaxUSD-rounding {
		r.end(BySpend, "It reached its spend limit of $%.2f.", *r.MaxUSD)
	}
	return r.State == Ended
}

// meetTrouble goes on after a crash or a spent quota. A turn that a crash cut short has counted, and is not sent again.
func (s *Service) meetTrouble(
	ctx context.Context, r *record, state agents.Session, cause agents.Problem,
) (act func() error) {
	resume := func(action agents.ResumeAction) func() error {
		return func() error {
			_, err := s.sessions.Resume(ctx,
				agents.Caller{Key: r.key("resume:", state.Seq), Author: owner, Actor: r.actor()}, r.Session, action)
			return err
		}
	}
	switch cause.Code {
	case agents.CodeAgentExited, "abandoned":
		r.Crashes++
		if r.Crashes < giveUpAt {
			return resume(agents.ResumeQueue)
		}
		r.end(ByCrashes, "The agent or the machine went down %d times in a row.", r.Crashes)
	case agents.CodeQuotaSpent:
		if !r.overspent() && s.quotaIsBack(ctx, r) {
			return resume(agents.ResumeContinue)
		}
	default:
		r.end(ByFailure, "%s", cause.Detail)
	}
	return nil
}

// quotaIsBack reports whether the time has come to try again. Otherwise the loop waits, or ends.
func (s *Service) quotaIsBack(ctx context.Context, r *record) bool {
	waits := r.WaitForQuota && !r.Resets.IsZero() && r.QuotaStops < giveUpAt
	switch until := r.Resets.Add(pastReset); {
	case waits && !time.Now().Before(until):
		return true
	case waits:
		r.State, r.Detail, r.Until = Waiting, "The quota is spent.", until
	case time.Since(r.QuotaStopAt) < FailoverWithin && s.config.Failover(ctx):
		r.State, r.Detail, r.Until = Waiting, "The quota is spent. Another account or agent may take over.",
			r.QuotaStopAt.Add(FailoverWithin)
	case r.WaitForQuota && r.Resets.IsZero():
		r.end(ByQuota, "The quota is spent, and the agent did not say when it resets.")
	default:
		r.end(ByQuota, "The quota is spent.")
	}
	return false
}
