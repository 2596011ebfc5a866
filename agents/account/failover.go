package account

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"perch/agents"
	"perch/store"
)

const (
	// failoverAfter is the time between the announcement and the move, in which a person may choose otherwise.
	failoverAfter = 5 * time.Second
	// FailoverActor sends the prompt with which a session goes on by itself.
	FailoverActor = "failover"
	// CodeDeclined is the notice that no other account takes a session over.
	CodeDeclined = "failover_declined"
)

// failOver meets the end of a turn that was refused for quota. If failover is on, it announces and plans a move.
func (s *Service) failOver(ctx context.Context, ended store.Event) error {
	state, err := s.config.Sessions.Get(ctx, ended.Session)
	if _, gone := errors.AsType[*agents.Problem](err); gone ||
		err == nil && (!StoppedByQuota(state) || state.Turn.Number != ended.Turn) {
		return nil
	} else if err != nil {
		return err
	}
	started, report := agents.TurnStarted{}, agents.LimitsReported{}
	if err := errors.Join(s.lastInTurn(ctx, state, &started), s.lastInTurn(ctx, state, &report)); err != nil {
		return err
	}
	if report.Agent == "" {
		report.Account = state.Spec.Account
	}
	// The report names the account that was refused. If the spec names another, a person has switched already.
	a, from, err := s.find(ctx, state.Spec.Agent, report.Account)
	if _, gone := errors.AsType[*agents.Problem](err); gone {
		return nil
	} else if err != nil {
		return err
	}
	if from.SignedIn == nil {
		s.check(ctx, a, from) // so that an API key is never shown as spent
	}
	settings, err := s.settings(ctx)
	if err != nil || !settings.Failover || from.Name != state.Spec.Account {
		return err
	}
	all, err := s.records(ctx, a)
	if err != nil {
		return err
	}

	var write func(*store.Tx) error
	notice := info(CodeDeclined, "No other account of %s has quota left.",
		a.info.Title)
	if started.Prompt != nil && started.Prompt.Actor == FailoverActor {
		notice = info(CodeDeclined, "This prompt has been moved once already, so it goes to no further account.")
	} else if to, found := s.bestAlternative(a, all, from); found {
		p := s.newPlan(state, to.Name, time.Now().Add(failoverAfter))
		p.Failover = true
		notice, write = info("failover",
			"The quota of %q is spent. This session moves to %q in %.0f seconds, unless you choose otherwise.",
			from.shown(), to.shown(), failoverAfter.Seconds()), p.put
	}
	defer s.config.Changed()
	defer s.planAgain()
	_, err = s.config.Sessions.Record(ctx, agents.Caller{Key: fmt.Sprint("wall:", state.ID, ":", ended.Turn)},
		state.ID, notice, write)
	if refusal, ok := errors.AsType[*agents.Problem](err); ok &&
		(refusal.Code == agents.CodeKeyReused || refusal.Code == agents.CodeNotFound) {
		return nil
	}
	return err
}

// lastInTurn reads the last event of a kind in a session's latest turn, and leaves into alone if there is none.
func (s *Service) lastInTurn(ctx context.Context, state agents.Session, into agents.Payload) error {
	query := store.EventQuery{
		Session: state.ID, AfterSeq: state.Turn.Seq - 1, Kinds: store.Kinds(into), Backwards: true,
	}
	e, err := s.store.FirstEvent(ctx, query)
	if err != nil || e.ID == 0 {
		return err
	}
	return json.Unmarshal(e.Data, into)
}

// bestAlternative is the best account to move to.
func (s *Service) bestAlternative(a agent, all []record, from record) (record, bool) {
	for _, r := range ranked(all, from, time.Now()) {
		if _, _, err := s.program(a.info.Name, r.Name); err == nil {
			return r, true
		}
	}
	return record{}, false
}

// ranked orders the accounts that could take over. Those that keep the model come first, and among them subscriptions
// by the room that they have, then those with no report, then those that are billed by use.
func ranked(all []record, from record, now time.Time) []record {
	cost := func(r record) (cost float64) {
		switch {
		case r.Metered:
			cost = 3
		case r.Quota == nil:
			cost = 0.9 // A subscription that is nearly spent is a worse bet than an unknown one.
		default:
			for _, window := range r.Quota.at(now).Windows {
				cost = max(cost, window.Used)
			}
		}
		if r.steersModel() != from.steersModel() {
			cost += 10
		}
		return cost
	}
	usable := slices.DeleteFunc(slices.Clone(all), func(r record) bool {
		return r.id == from.id || r.Pending || r.signedOut() || r.spent(now)
	})
	slices.SortStableFunc(usable, func(a, b record) int { return cmp.Compare(cost(a), cost(b)) })
	return usable
}

// steersModel reports whether the account's variables may have another model answer.
func (r record) steersModel() bool {
	for name := range r.Env {
		if strings.Contains(name, "MODEL") || strings.Contains(name, "BASE_URL") {
			return true
		}
	}
	return r.Provider != nil
}

// HasAlternative reports whether failover could choose another account for a spec.
func (s *Service) HasAlternative(ctx context.Context, spec agents.Spec) bool {
	a, from, err := s.find(ctx, spec.Agent, spec.Account)
	if err != nil {
		return false
	}
	all, _ := s.records(ctx, a) // One that cannot be read cannot be chosen.
	_, found := s.bestAlternative(a, all, from)
	return found
}
