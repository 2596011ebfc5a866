package account

import (
	"context"
	"encoding/json"

	"perch/agents"
)

// Backing makes an account a provider: another endpoint and its models stand in for a login.
type Backing struct {
	// Settings are the provider's own. They hold no key.
	Settings json.RawMessage `json:"settings"`
	Models   []agents.Model  `json:"models"`
	// KeyFor is the server that Key may be sent to.
	KeyFor string `json:"key_for"`
	// Key is kept among the secrets, and is nil if it is missing there. So is the empty key of a server that needs
	// none, so that a restore never brings a removed provider back into use.
	Key *string `json:"-"`
}

// Backings returns an agent's providers by name.
func (s *Service) Backings(ctx context.Context, agent string) (map[string]Backing, error) {
	a, err := s.agent(agent)
	if err != nil {
		return nil, err
	}
	all, err := s.records(ctx, a)
	backings := map[string]Backing{}
	for _, r := range all {
		if r.Provider != nil {
			backings[r.Name] = *r.Provider
		}
	}
	return backings, err
}

// SetBacking changes a provider.
func (s *Service) SetBacking(ctx context.Context, agent, name string, backing Backing) error {
	s.editing.Lock()
	defer s.editing.Unlock()
	_, r, err := s.findNamed(ctx, agent, name)
	if err != nil {
		return err
	}
	r.Provider = &backing
	if err := s.saveKey(r); err != nil {
		return err
	}
	return s.update(context.WithoutCancel(ctx), r.id, func(r *record) { r.Provider = &backing })
}

// ParkIdle ends an account's idle agents, so that their next prompts start them with its present settings.
func (s *Service) ParkIdle(ctx context.Context, agent, name string) error {
	s.config.Sessions.Starter.DropSpares()
	list, err := s.sessionsOf(ctx, agent)
	for _, state := range list {
		if state.Spec.Account == name && state.Process != agents.ProcessParked && len(state.Tasks) == 0 {
			_ = s.config.Sessions.Park(ctx, state.ID) // One that is at work refuses.
		}
	}
	return err
}

func (r record) needsLogin() error {
	if r.Provider == nil {
		return nil
	}
	return agents.Problemf(agents.CodeUnsupported, "%q is a provider, which has no login and works only through perch.",
		r.Name).WithRemedy("Choose another account, or change its key in Settings, Providers.")
}

// OnRemoved adds a function that is called once a provider is gone. Call it before Run.
func (s *Service) OnRemoved(f func(context.Context)) { s.removed = append(s.removed, f) }
