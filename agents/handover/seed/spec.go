package seed

import (
	"context"
	"slices"
	"strings"

	"perch/agents"
	"perch/agents/eventlog"
	"perch/agents/specs"
	"perch/store"
)

// SpecFor is a spec with another agent. Its mode is the same, but for Auto, which falls back to Ask.
func (s Source) SpecFor(ctx context.Context, spec agents.Spec, to agents.Stint) (agents.Spec, error) {
	driver, err := s.Sessions.Agents.Driver(to.Agent)
	if err != nil {
		return spec, err
	}
	info := driver.Info()
	spec.Agent, spec.Account = info.Name, to.Account
	spec.Model, spec.Effort = strings.TrimSpace(to.Model), strings.ToLower(strings.TrimSpace(to.Effort))
	if spec.Mode == agents.ModeAuto && !slices.Contains(info.Modes, spec.Mode) {
		spec.Mode = agents.ModeAsk
	}
	if !slices.Contains(info.Modes, spec.Mode) || spec.IsContained() &&
		!slices.Contains(info.Modes, agents.ModeContained) {
		return spec, agents.Problemf(agents.CodeUnsupported, "%s does not have this session's mode.", info.Title).
			WithRemedy("Choose another mode first, or another agent.")
	}
	if spec.Confinement != nil && len(spec.Confinement.Folders) > 0 {
		if err := s.Sessions.Agents.CheckConfines(info.Name); err != nil {
			return spec, err
		}
	}
	if _, err := s.Sessions.Agents.Executable(info, ""); err != nil && spec.Account == "" {
		return spec, err
	} else if err := s.Sessions.Agents.CheckEffort(ctx, spec); err != nil {
		return spec, err
	}
	asked := agents.Changes{Account: &spec.Account, Model: &spec.Model}
	return s.Sessions.Specs.Settle(ctx, specs.Draft{Spec: spec, Asked: asked})
}

// Fork makes an adoption, which has a session's log through one turn, go on in a new conversation of some agent.
func (s Source) Fork(
	ctx context.Context, of agents.Session, turn int64, agent string, a *eventlog.Adoption,
) (err error) {
	if a.Spec.Confinement = nil; agent != a.Spec.Agent {
		if a.Spec, err = s.SpecFor(ctx, a.Spec, agents.Stint{Agent: agent}); err != nil {
			return err
		}
	}
	text, err := s.Make(ctx, Request{Session: of, For: a.ID, Spec: a.Spec, Through: turn})
	if err != nil || text == "" {
		return err
	}
	a.Seed = store.Hash([]byte(text))
	switched := &agents.AgentSwitched{From: agents.Stint{Agent: of.Spec.Agent}, To: agent,
		Handed: agents.Text{Text: text}}
	a.History = append(a.History, eventlog.Past{At: a.History[len(a.History)-1].At, Payload: switched})
	return nil
}
