package loop

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"perch/agents"
	"perch/agents/session"
	"perch/store"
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
	_, err := s.sessions.SetRules(ctx, session.Caller{}, r.Session, owner, rules)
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
			if _, err := s.sessions.RemovePrompt(ctx, session.Caller{}, r.Session, prompt.ID); except(err, agents.CodeNotFound) != nil {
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
	_, err = s.sessions.Record(ctx, session.Caller{}, r.Session, notice, r.put)
	r.Settled = err == nil
	return err
}

// stopOwnTurn leaves a person's turn alone. The guard ends all turns by itself, in a way that keeps
// their queues.
func (s *Service) stopOwnTurn(ctx context.Context, r record) error {
	caller := session.Caller{Key: r.key("stop")}
	// A stop that was sent before a crash is repeated for its reply, and does nothing.
	if _, err := s.store.Command(ctx, caller.Key); errors.Is(err, store.ErrNotFound) {
		state, err := s.sessions.Get(ctx, r.Session)
		if err == nil {
			err = s.catchUp(ctx, &r, state.Seq)
		}
		if err != nil || !state.Running() || !r.Own || r.Reason == ByGuard {
			return err
		}
	} else if err != nil {
		return err
	}
	reply, err := s.sessions.Stop(ctx, caller, r.Session)
	if err != nil {
		return err
	}
	return s.requeue(ctx, r.Session, reply.Returned)
}

// requeue sends again what the owner had queued, since a stop clears the queue and nobody may be there to take it back.
// A schedule records the removal as its run's outcome, and a guest's link may have ended meanwhile.
func (s *Service) requeue(ctx context.Context, sessionID string, prompts []agents.Prompt) error {
	for _, p := range prompts {
		if p.Author != "" || p.Confined {
			continue
		}
		again := session.NewPrompt{Text: p.Text.Text, Attachments: p.Attachments}
		if p.Blob != "" {
			whole, err := s.store.Blob(ctx, sessionID, p.Blob)
			if err != nil {
				return err
			}
			again.Text = string(whole)
		}
		_, err := s.sessions.Send(ctx, session.Caller{Key: "requeue:" + p.ID}, sessionID, again)
		if err != nil {
			return err
		}
	}
	return nil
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
