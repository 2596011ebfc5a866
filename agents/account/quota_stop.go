package account

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"perch/agents"
	"perch/agents/session"
	"perch/agents/specs"
	"perch/store"
)

const (
	// pastReset allows for a vendor's clock that is behind.
	pastReset = 5 * time.Second
	// lookEvery bounds a wait, since a timer stands still while the machine sleeps.
	lookEvery = 30 * time.Second
)

// plan is how a session goes on from one quota stop. It lapses as soon as anyone does anything else about it.
type plan struct {
	Session  string    `json:"-"`
	Turn     int64     `json:"turn"`
	From     string    `json:"from"`
	To       string    `json:"to"`
	At       time.Time `json:"at"`
	Failover bool      `json:"failover,omitempty"`
}

// StoppedByQuota reports whether a session waits because its last turn met a spent quota.
func StoppedByQuota(state agents.Session) bool {
	return state.Turn != nil && state.PauseOf(agents.PauseSealed) == nil &&
		slices.ContainsFunc(state.Pauses, func(p agents.Pause) bool {
			return p.Owner == agents.PauseTrouble && p.Code == agents.CodeQuotaSpent
		})
}

func (p plan) holds(state agents.Session) bool {
	return StoppedByQuota(state) && state.Turn.Number == p.Turn && state.Spec.Account == p.From
}

func (s *Service) newPlan(state agents.Session, to string, at time.Time) plan {
	return plan{Session: state.ID, Turn: state.Turn.Number, From: state.Spec.Account, To: to, At: at}
}

// Choose acts on a person's choice for a session whose quota is spent.
func (s *Service) Choose(ctx context.Context, caller agents.Caller, sessionID string, choice WallChoice) error {
	defer s.config.Changed()
	state, err := s.config.Sessions.Get(ctx, sessionID)
	switch {
	case err != nil:
		return err
	case choice.Action == "cancel":
		return s.store.Write(ctx, plan{Session: sessionID}.drop)
	case state.Turn == nil, choice.Action == "wait" && !StoppedByQuota(state):
		return agents.Problemf(agents.CodeAnswered, "This session is not waiting for quota.")
	case choice.Action == "move":
		to, err := s.Resolve(ctx, state.Spec.Agent, choice.Account)
		if err != nil {
			return err
		}
		return s.carryOut(ctx, caller, s.newPlan(state, to, time.Now()), state)
	}
	_, r, err := s.find(ctx, state.Spec.Agent, state.Spec.Account)
	if err != nil {
		return err
	}
	if r.Metered || r.Quota == nil || r.Quota.Resets.IsZero() {
		return agents.Problemf(agents.CodeUnsupported, "The agent did not say when this account's quota resets.").
			WithRemedy("Try again later, or choose another account.")
	}
	defer s.planAgain()
	return s.store.Write(ctx, s.newPlan(state, r.Name, r.Quota.Resets.Add(pastReset)).put)
}

func (s *Service) carryOut(ctx context.Context, caller agents.Caller, p plan, state agents.Session) error {
	// A turn that had got under way is continued, since its prompt again might have the work done twice.
	call, err := s.store.FirstEvent(ctx,
		store.EventQuery{Session: state.ID, AfterSeq: state.Turn.Seq, Kinds: store.Kinds(&agents.ToolCalled{})})
	if err != nil {
		return err
	}
	notice := info("account_moved", "Going on with the account %q.", id{Name: p.To}.shown())
	if p.To == p.From {
		notice = info("quota_reset", "Going on with the same account.")
	}
	_, err = s.config.Sessions.Revise(ctx, caller, state.ID, func(r session.Revision) error {
		// Checked in the same step, so that it never overrides what a person has just done.
		if !p.holds(r.State()) {
			return agents.Problemf(agents.CodeAnswered, "This session has already gone on.")
		}
		spec := r.State().Spec
		spec.Account = p.To
		spec, err := s.config.Sessions.Specs.Settle(ctx, specs.Draft{Spec: spec})
		if err != nil {
			return err
		}
		r.SetSpec(spec)
		r.Emit(notice)
		r.Write(p.drop)
		return r.GoOn(ctx, call.ID == 0)
	})
	return err
}

func info(code, format string, args ...any) *agents.Notice {
	return &agents.Notice{Level: agents.LevelInfo, Problem: *agents.Problemf(code, format, args...)}
}

func (s *Service) planAgain() {
	select {
	case s.replan <- struct{}{}:
	default:
	}
}

func (s *Service) runPlans(ctx context.Context) {
	for {
		var due <-chan time.Time
		plans, err := s.plans(ctx)
		wait := lookEvery
		for _, p := range plans {
			if left := time.Until(p.At); left > 0 {
				wait = min(wait, left)
			}
			err = errors.Join(err, s.advance(ctx, p))
		}
		if err != nil && ctx.Err() == nil {
			slog.Warn("a session could not be taken past its spent quota; trying again", "err", err)
		}
		if len(plans) > 0 || err != nil {
			due = time.After(wait)
		}
		select {
		case <-ctx.Done():
			return
		case <-s.replan:
		case <-due:
		}
	}
}

// advance drops a plan that has lapsed, and carries out one that is due.
func (s *Service) advance(ctx context.Context, p plan) error {
	state, err := s.config.Sessions.Get(ctx, p.Session)
	if _, gone := errors.AsType[*agents.Problem](err); err != nil && !gone {
		return err
	}
	settings, err := s.settings(ctx)
	if err != nil {
		return err
	}
	lapsed := !p.holds(state) || state.Archived || p.Failover && !settings.Failover
	if !lapsed && time.Now().Before(p.At) {
		return nil
	}
	defer s.config.Changed()
	if lapsed {
		return s.store.Write(ctx, p.dropIfUnchanged)
	}
	var caller agents.Caller
	if p.Failover {
		caller = agents.Caller{Key: fmt.Sprint("failover:", p.Session, ":", p.Turn), Actor: FailoverActor}
	}
	err = s.carryOut(ctx, caller, p, state)
	if refusal, ok := errors.AsType[*agents.Problem](err); ok && refusal.Code == agents.CodeAnswered {
		return s.store.Write(ctx, p.dropIfUnchanged)
	}
	return err
}

func (s *Service) plans(ctx context.Context) (plans []plan, err error) {
	err = s.store.Query(ctx, func(rows *sql.Rows) (bool, error) {
		var p plan
		var data []byte
		if err := rows.Scan(&p.Session, &data); err != nil {
			return false, err
		}
		err := json.Unmarshal(data, &p)
		plans = append(plans, p)
		return true, err
	}, `SELECT session, plan FROM account_plans`)
	return plans, err
}

func (p plan) put(tx *store.Tx) error {
	data, err := json.Marshal(p)
	if err != nil {
		return err
	}
	return tx.Exec(`INSERT OR REPLACE INTO account_plans VALUES (?, ?)`, p.Session, data)
}

func (p plan) drop(tx *store.Tx) error {
	return tx.Exec(`DELETE FROM account_plans WHERE session = ?`, p.Session)
}

// dropIfUnchanged spares a plan that has replaced this one since it was read.
func (p plan) dropIfUnchanged(tx *store.Tx) error {
	return tx.Exec(`DELETE FROM account_plans WHERE session = ? AND CAST(plan AS TEXT) ->> 'at' = ?`, p.Session,
		p.At.Format(time.RFC3339Nano))
}
