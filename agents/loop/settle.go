package loop

import (
	"context"
	"fmt"
	"slices"

	"perch/agents"
)

// keepRule lets the agent edit its own folders for just as long as the loop is under way. The mode is never touched.
func (s *Service) keepRule(ctx context.Context, r *record, state agents.Session) error {
	wanted := r.State != Ended && r.State != Paused
	if wanted == slices.ContainsFunc(state.Spec.Rules, func(rule agents.Rule) bool { return rule.Owner == owner }) {
		return nil
	}
	var rules []agents.Rule
	if wanted {
		rules = []agents.Rule{{Effect: agents.EffectAllow, Kind: agents.ToolEdit, Inside: true}}
	}
	_, err := s.sessions.SetRules(ctx, agents.Caller{}, r.Session, owner, rules)
	return err
}

// settle takes back what a loop that has ended still has in its session, and announces the end. It is safe to repeat.
func (s *Service) settle(ctx context.Context, r *record) error {
	state, err := s.sessions.Get(ctx, r.Session)
	if err != nil {
		return err
	}
	for _, prompt := range state.Queue {
		if r.works(prompt) {
			if _, err := s.sessions.RemovePrompt(ctx, agents.Caller{}, r.Session, prompt.ID); except(err,
				agents.CodeNotFound) != nil {
				return err
			}
		}
	}
	if err := s.stopOwnTurn(ctx, *r); err != nil {
		return err
	}
	notice := &agents.Notice{Level: r.Reason.Level(), Problem: agents.Problem{Code: "loop_ended", Detail: r.Summary()}}
	if r.Reason != ByStop && r.Reason != ByGuard { // A person knows of a stop, and the guard speaks for itself.
		notice.Notify = "loop/" + string(r.Reason)
	}
	r.Settled = true
	_, err = s.sessions.Record(ctx, agents.Caller{}, r.Session, notice, r.put)
	r.Settled = err == nil
	return err
}

// stopOwnTurn leaves a person's turn alone, and the guard ends all turns by itself. A turn that was refused for quota
// is stopped too, or a failover might carry it on.
func (s *Service) stopOwnTurn(ctx context.Context, r record) error {
	state, err := s.sessions.Get(ctx, r.Session)
	if err == nil {
		err = s.catchUp(ctx, &r, state.Seq)
	}
	refused := slices.ContainsFunc(state.Pauses, func(p agents.Pause) bool { return p.Code == agents.CodeQuotaSpent })
	cutShort := r.Reason == ByStop || r.Reason == ByTime
	if err == nil && r.Own && (state.Running() && r.Reason != ByGuard || refused && cutShort) {
		_, err = s.sessions.StopTurn(ctx, agents.Caller{}, r.Session, state.Turn.Number)
	}
	return err
}

// Summary says how a loop that has ended went.
func (l Loop) Summary() string {
	turns, cost := "1 turn", fmt.Sprintf(" and $%.2f. ", l.SpentUSD)
	if l.Turns != 1 {
		turns = fmt.Sprint(l.Turns, " turns")
	}
	if l.NoCost {
		cost = ", at a cost that the agent did not report. "
	}
	return "The loop ended after " + turns + cost + l.Detail
}
