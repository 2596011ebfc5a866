package session

import (
	"context"
	"slices"
	"strings"

	"perch/agents"
)

// FilesDir is a session's folder for files that its agent may read. It is removed with the session.
func (m *Manager) FilesDir(id string) string { return m.filesDir(id) }

func (m *Manager) provider(ctx context.Context, spec agents.Spec) (*agents.Provider, error) {
	if m.config.Provider == nil || spec.Account == "" {
		return nil, nil
	}
	return m.config.Provider(ctx, spec)
}

// fit gives a spec on a provider a model and a mode that work there. What has just been asked for is refused instead.
func (m *Manager) fit(ctx context.Context, spec agents.Spec, askedModel, askedMode bool) (agents.Spec, error) {
	p, err := m.provider(ctx, spec)
	if p == nil {
		return spec, err
	}
	driver, err := m.driver(spec.Agent)
	if err != nil {
		return spec, err
	}
	model, found := p.Model(spec.Model)
	isSlot := slices.ContainsFunc(driver.Info().Models, func(own agents.Model) bool {
		return strings.EqualFold(own.ID, spec.Model)
	})
	if askedModel && !found && !isSlot {
		var names []string
		for _, choice := range p.Models {
			names = append(names, choice.Title)
		}
		return spec, agents.Problemf(agents.CodeInvalid, "The provider %q has no model %.80q.", p.Name, spec.Model).
			WithRemedy("Choose one of: " + strings.Join(names, ", ") + ".")
	}
	spec.Model = model.ID
	if spec.Mode == agents.ModeAuto {
		if askedMode {
			return spec, agents.Problemf(agents.CodeUnsupported,
				"Auto mode needs the agent's own models, and %q is a provider.", p.Name).
				WithRemedy("Choose another mode.")
		}
		spec.Mode = agents.ModeAsk
	}
	return spec, nil
}
