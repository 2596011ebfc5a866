package provider

import (
	"context"
	"slices"
	"strings"

	"perch/agents"
	"perch/agents/session/run"
	"perch/agents/specs"
)

// fit gives a spec on a provider a model and a mode that work there. What has just been asked for is refused instead.
func (s *Service) fit(ctx context.Context, draft *specs.Draft) error {
	p, err := s.Describe(ctx, draft.Spec)
	if p == nil {
		return err
	}
	driver, err := s.config.Sessions.Agents.Driver(draft.Agent)
	if err != nil {
		return err
	}
	model, found := p.Model(draft.Model)
	isSlot := slices.ContainsFunc(driver.Info().Models, func(own agents.Model) bool {
		return strings.EqualFold(own.ID, draft.Model)
	})
	if draft.Asked.Model != nil && !found && !isSlot {
		var names []string
		for _, choice := range p.Models {
			names = append(names, choice.Title)
		}
		return agents.Problemf(agents.CodeInvalid, "The provider %q has no model %.80q.", p.Name, draft.Model).
			WithRemedy("Choose one of: " + strings.Join(names, ", ") + ".")
	}
	draft.Model = model.ID
	if draft.Mode == agents.ModeAuto {
		if draft.Asked.Mode != nil {
			return agents.Problemf(agents.CodeUnsupported,
				"Auto mode needs the agent's own models, and %q is a provider.", p.Name).
				WithRemedy("Choose another mode.")
		}
		draft.Mode = agents.ModeAsk
	}
	return nil
}

func (s *Service) offer(ctx context.Context, spec agents.Spec, catalog *agents.Catalog) error {
	p, err := s.Describe(ctx, spec)
	if p != nil {
		catalog.Models = p.Choices()
	}
	return err
}

func (s *Service) prepare(ctx context.Context, plan *run.Plan) (err error) {
	if plan.Provider, err = s.Describe(ctx, plan.Spec); plan.Provider == nil || err != nil {
		return err
	}
	env, err := s.environ(ctx, plan.Launch)
	plan.Environ = agents.LayOver(plan.Environ, env)
	return err
}
