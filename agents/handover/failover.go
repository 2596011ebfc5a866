package handover

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"perch/agents"
	"perch/agents/account"
	"perch/store"
)

const orderKey = "failover:agents"

// AgentOrder is who takes over a session whose quota is spent, once its own agent has no account left.
type AgentOrder struct {
	Agents []string `json:"agents" maxItems:"20" doc:"Empty for none. A session goes only to those after its own agent."`
}

func (s *Service) order(ctx context.Context) (AgentOrder, error) {
	order := AgentOrder{Agents: []string{}}
	_, err := s.Store.Setting(ctx, "", orderKey, &order)
	return order, err
}

func (s *Service) setOrder(ctx context.Context, typed AgentOrder) (AgentOrder, error) {
	order := AgentOrder{Agents: []string{}}
	for _, name := range typed.Agents {
		name = agents.NameOf(s.Sessions.Agents.Drivers(), name)
		if _, err := s.Sessions.Agents.Driver(name); err != nil {
			return order, err
		} else if !slices.Contains(order.Agents, name) {
			order.Agents = append(order.Agents, name)
		}
	}
	defer s.Changed()
	return order, s.Store.SetSetting(ctx, "", orderKey, order)
}

// FailsOver reports whether a session whose quota is spent may go on by itself, on another account or agent.
func (s *Service) FailsOver(ctx context.Context) bool {
	order, _ := s.order(ctx) // What cannot be read is off.
	return len(order.Agents) > 0 || s.Accounts.FailsOver(ctx)
}

// run lifts the pauses that a crash has left, and then follows spent quotas.
func (s *Service) run(ctx context.Context) {
	ids, _ := s.Store.SessionsPausedBy(ctx, pauseOwner) // The next switch lifts it too.
	for _, id := range ids {
		if release, err := s.locks.Take(ctx, id); err == nil {
			_, _ = s.Sessions.SetPause(ctx, agents.Caller{}, id, pauseOwner, nil)
			release()
		}
	}
	s.stops.Run(ctx, func(events []store.Event) (_ func(*store.Tx) error, err error) {
		for _, e := range events {
			switch payload, _ := agents.Event(e).Payload(); p := payload.(type) {
			case *agents.Notice:
				if p.Code == account.CodeDeclined && !e.Imported {
					err = errors.Join(err, s.failOver(ctx, e))
				}
			case *agents.TurnEnded:
				if p.Problem != nil && p.Problem.Code == agents.CodeQuotaSpent && !e.Imported &&
					!s.Accounts.FailsOver(ctx) {
					err = errors.Join(err, s.failOver(ctx, e))
				}
			}
		}
		return nil, err
	})
}

// failOver only goes forward in the order, so that it cannot go round.
func (s *Service) failOver(ctx context.Context, e store.Event) error {
	order, err := s.order(ctx)
	stopped := func(state agents.Session) bool { return account.StoppedByQuota(state) && state.Turn.Number == e.Turn }
	state, gone := s.Sessions.Get(ctx, e.Session)
	if err != nil || gone != nil || !stopped(state) || state.Archived {
		return err
	}
	if len(order.Agents) == 0 || s.Accounts.FailsOver(ctx) && s.Accounts.HasAlternative(ctx, state.Spec) {
		return nil
	}
	for _, agent := range order.Agents[slices.Index(order.Agents, state.Spec.Agent)+1:] {
		if s.Accounts.SignedOut(ctx, agent) {
			continue
		}
		caller := agents.Caller{Key: fmt.Sprint("handover:", e.Session, ":", e.Turn), Actor: account.FailoverActor}
		_, err := s.Switch(ctx, caller, e.Session, AgentChoice{Agent: agent, Continue: true}, stopped)
		// An agent that is missing, or lacks the mode, is passed over.
		if _, refused := errors.AsType[*agents.Problem](err); !refused {
			return err
		}
	}
	return nil
}
