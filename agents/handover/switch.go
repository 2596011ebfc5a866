// Package handover lets another agent go on with a session.
package handover

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"

	"perch/agents"
	"perch/agents/account"
	"perch/agents/folder"
	"perch/agents/handover/seed"
	"perch/agents/memory"
	"perch/agents/session"
	"perch/store"
)

// pauseOwner holds the queue while one agent's process ends and the other's seed is made.
const pauseOwner = "switch"

// Config is what a Service needs.
type Config struct {
	Store    *store.Store
	Sessions *session.Manager
	Accounts *account.Service
	Memory   *memory.Service
	// CatchUp adds the turns that a session has had in a terminal.
	CatchUp func(ctx context.Context, id string) error
	// Changed announces "failover".
	Changed func()
}

// Service switches the sessions of one machine.
type Service struct {
	Config
	seeds seed.Source
	locks folder.Locks
	stops *store.Follower
}

// New switches nothing.
func New(ctx context.Context, config Config) (*Service, error) {
	stops, err := config.Store.Follower(ctx, "handover", &agents.TurnEnded{}, &agents.Notice{})
	return &Service{Config: config, seeds: seed.Source{Store: config.Store, Sessions: config.Sessions}, stops: stops},
		err
}

// AgentChoice says who goes on.
type AgentChoice struct {
	Agent   string  `json:"agent" minLength:"1" maxLength:"100"`
	Account *string `json:"account,omitempty" maxLength:"100" doc:"This and the next two are by default as that agent last had them in this session, or else its defaults."`
	Model   *string `json:"model,omitempty" maxLength:"200"`
	Effort  *string `json:"effort,omitempty" maxLength:"50"`
	// Continue does nothing unless the last turn was cut short.
	Continue bool `json:"continue,omitempty" doc:"Have it take up the last turn at once, if that failed or was interrupted."`
}

// Switch is refused during a turn. holds, if not nil, is checked in the same step as the change.
func (s *Service) Switch(
	ctx context.Context, caller agents.Caller, id string, choice AgentChoice, holds func(agents.Session) bool,
) (agents.Reply, error) {
	release, err := s.locks.Take(ctx, id)
	if err != nil {
		return agents.Reply{}, err
	}
	defer release()
	ctx = context.WithoutCancel(ctx)
	state, err := s.Sessions.Get(ctx, id)
	if choice.Agent = agents.NameOf(s.Sessions.Agents.Drivers(), choice.Agent); err != nil ||
		choice.Agent == state.Spec.Agent {
		return agents.Reply{Session: state}, err
	}
	to, err := s.stint(ctx, state, choice)
	if err == nil {
		err = s.check(ctx, state, to)
	}
	if err != nil {
		return agents.Reply{}, err
	}
	var reply agents.Reply
	if state, err = s.park(ctx, id); err == nil {
		reply, err = s.handOver(ctx, caller, state, to, choice.Continue, holds)
	}
	// A repeat is answered from the first reply, and has lifted nothing.
	_, failure := s.Sessions.SetPause(ctx, agents.Caller{}, id, pauseOwner, nil)
	return reply, cmp.Or(err, failure)
}

func (s *Service) check(ctx context.Context, state agents.Session, to agents.Stint) error {
	if sealed := state.PauseOf(agents.PauseSealed); sealed != nil {
		return sealed
	} else if state.Running() {
		return agents.Problemf(agents.CodeBusy, "The agent can be changed only between turns.").
			WithRemedy("Wait for the turn to end, or stop it.")
	}
	_, err := s.seeds.SpecFor(ctx, state.Spec, to)
	return err
}

// park holds the queue, and returns the session once it has no process.
func (s *Service) park(ctx context.Context, id string) (agents.Session, error) {
	cause := agents.Problemf(agents.CodeBusy, "Another agent is taking over.").WithRemedy("It goes on in a moment.")
	_, err := s.Sessions.SetPause(ctx, agents.Caller{}, id, pauseOwner, cause)
	if err == nil {
		err = s.Sessions.Outdate(ctx, id)
	}
	if err == nil {
		_, err = s.Sessions.Await(ctx, id, func(s agents.Session) bool { return s.Process == agents.ProcessParked })
	}
	if err != nil {
		return agents.Session{}, err
	}
	_ = s.CatchUp(ctx, id) // The old agent may be broken, and the log is enough.
	return s.Sessions.Get(ctx, id)
}

// Stints are where each agent that a session has left last stood, since its conversation was last cleared. last is the
// latest switch.
func Stints(
	ctx context.Context, db *store.Store, id string,
) (all map[string]agents.Stint, last agents.AgentSwitched, err error) {
	all = map[string]agents.Stint{}
	query := store.EventQuery{Session: id, Kinds: store.Kinds(&last, &agents.Cleared{}), Backwards: true}
	err = db.EachEvent(ctx, query, func(e store.Event) bool {
		var switched agents.AgentSwitched
		if e.Kind != switched.Kind() || json.Unmarshal(e.Data, &switched) != nil {
			return false
		}
		if len(all) == 0 {
			last = switched
		}
		if _, later := all[switched.From.Agent]; !later {
			all[switched.From.Agent] = switched.From
		}
		return true
	})
	return all, last, err
}

// stint is where the chosen agent goes on from.
func (s *Service) stint(ctx context.Context, state agents.Session, choice AgentChoice) (agents.Stint, error) {
	all, _, err := Stints(ctx, s.Store, state.ID)
	to := all[choice.Agent]
	to.Agent = choice.Agent
	if _, gone := s.Accounts.Resolve(ctx, to.Agent, to.Account); gone != nil {
		to.Account, to.Model, to.Effort = "", "", ""
	}
	if choice.Model != nil {
		to.Model, to.Effort = *choice.Model, ""
	}
	to.Account, to.Effort = *cmp.Or(choice.Account, &to.Account), *cmp.Or(choice.Effort, &to.Effort)
	if !s.Memory.Has(ctx, state.ID, memory.Conversation{Agent: to.Agent, ID: to.Conversation}) {
		to.Conversation, to.Turn = "", 0
	}
	return to, err
}

func (s *Service) handOver(
	ctx context.Context, caller agents.Caller, state agents.Session, to agents.Stint, goOn bool,
	holds func(agents.Session) bool,
) (agents.Reply, error) {
	spec, err := s.seeds.SpecFor(ctx, state.Spec, to)
	if err != nil {
		return agents.Reply{}, err
	}
	text, err := s.seeds.Make(ctx,
		seed.Request{Session: state, For: state.ID, Spec: spec, Known: to.Turn, Through: state.TurnNumber()})
	_, last, lastErr := Stints(ctx, s.Store, state.ID)
	call, callErr := s.Store.FirstEvent(ctx, store.EventQuery{
		Session: state.ID, FromTurn: state.TurnNumber(), Kinds: store.Kinds(&agents.ToolCalled{}), NoData: true,
	})
	if err = errors.Join(err, lastErr, callErr); err != nil {
		return agents.Reply{}, err
	}
	return s.Sessions.Revise(ctx, caller, state.ID, func(r session.Revision) error {
		now := r.State()
		if now.Seq == 0 {
			return agents.NoSession()
		} else if now.TurnNumber() != state.TurnNumber() || holds != nil && !holds(now) {
			return agents.Problemf(agents.CodeAnswered, "This session has already gone on.")
		} else if sealed := now.PauseOf(agents.PauseSealed); sealed != nil {
			return sealed
		}
		// The mode may have been narrowed meanwhile.
		spec, err := s.seeds.SpecFor(ctx, now.Spec, to)
		if err != nil {
			return err
		}
		switched := &agents.AgentSwitched{From: left(now), To: to.Agent, Known: to.Turn,
			Handed: agents.Text{Text: text}}
		if r.Untold().Seed != "" {
			switched.From.Turn = last.Known
		}
		r.CloseAsks()
		r.Emit(switched)
		r.SetSpec(spec)
		r.Emit(&agents.ConversationBound{ID: to.Conversation})
		r.Untold().Seed, r.Untold().Sown = switched.Handed.Blob, false
		r.SetPause(pauseOwner, nil)
		trouble := now.PauseOf(agents.PauseTrouble)
		if trouble != nil && goOn && unfinished(now) {
			// A turn that had got under way is continued, since its prompt again might have the work done twice.
			return r.GoOn(ctx, call.ID == 0)
		} else if trouble != nil && !slices.Contains(outlasting, trouble.Code) {
			r.SetPause(agents.PauseTrouble, nil)
		}
		return nil
	})
}

// outlasting is the trouble that another agent does not end.
var outlasting = []string{agents.CodeArrived, agents.CodeCutOff, agents.CodeForked}

func unfinished(state agents.Session) bool {
	return state.Turn != nil &&
		(state.Turn.Outcome == agents.OutcomeFailed || state.Turn.Outcome == agents.OutcomeInterrupted)
}

// left is where a session's agent stands. A fork that has had no turn has no conversation of its own.
func left(state agents.Session) agents.Stint {
	spec := state.Spec
	stint := agents.Stint{Agent: spec.Agent, Account: spec.Account, Model: spec.Model, Effort: spec.Effort}
	if state.Conversation != "" && state.ForkAt == "" {
		stint.Conversation, stint.Turn = state.Conversation, state.TurnNumber()
	}
	return stint
}
