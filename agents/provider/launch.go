package provider

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"perch/agents"
	"perch/agents/claude"
)

// choices have slots for ids, so that a session's model keeps its meaning on any account.
func (e endpoint) choices() (models []agents.Model) {
	for _, m := range e.Models {
		choice := agents.Model{
			ID: m.Slot, Title: m.Name, Description: fmt.Sprintf("In the %s slot, with a window of %dk tokens", m.Slot,
				m.Window/1000), NoAuto: true,
		}
		if m.Slot == DefaultSlot {
			choice.ID = ""
		}
		if e.API == Responses {
			choice.Efforts = []string{"low", "medium", "high"}
		}
		models = append(models, choice)
	}
	return models
}

// Describe is the provider that a spec's account is, or nil.
func (s *Service) Describe(ctx context.Context, spec agents.Spec) (*agents.Provider, error) {
	if spec.Agent != claude.Name || spec.Account == "" {
		return nil, nil
	}
	backings, err := s.config.Accounts.Backings(ctx, spec.Agent)
	backing, found := backings[spec.Account]
	if !found {
		return nil, err
	}
	p := &agents.Provider{Name: spec.Account}
	for _, model := range backing.Models {
		p.Models = append(p.Models, agents.ProvidedModel{Model: model, Price: s.config.Price(model.Title)})
	}
	return p, err
}

// environ points Claude Code at the relay.
func (s *Service) environ(ctx context.Context, launch agents.Launch) ([]string, error) {
	e, err := s.find(ctx, launch.Spec.Account)
	if err != nil {
		return nil, err
	}
	env, err := s.shellEnviron()
	if err != nil {
		return nil, err
	}
	model := e.model(launch.Spec.Model)
	env = append(env,
		"ANTHROPIC_CUSTOM_HEADERS", "ANTHROPIC_SMALL_FAST_MODEL", "CLAUDE_CODE_SUBAGENT_MODEL",
		"ANTHROPIC_MODEL="+model.Name,
		fmt.Sprint("CLAUDE_CODE_MAX_CONTEXT_TOKENS=", model.Window),
		// Claude Code keeps this much of the window free.
		fmt.Sprint("CLAUDE_CODE_MAX_OUTPUT_TOKENS=", min(32_000, model.Window/8)),
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
		// The attribution line changes with each request, which defeats a provider's prompt cache.
		"CLAUDE_CODE_ATTRIBUTION_HEADER=0",
	)
	for _, slot := range []string{"fable", "opus", "sonnet", "haiku"} {
		env = append(env, "ANTHROPIC_DEFAULT_"+strings.ToUpper(slot)+"_MODEL="+e.model(slot).Name)
	}
	if e.API == Messages {
		// These are for a time when perch is down. The relay ends the retries of a provider's own failures sooner.
		env = append(env, "CLAUDE_CODE_MAX_RETRIES=15")
	} else {
		env = append(env, "CLAUDE_CODE_ALWAYS_ENABLE_EFFORT=1")
	}
	at, _, err := s.listen()
	if err != nil {
		return nil, fmt.Errorf("the relay for %q could not listen: %w", e.name, err)
	}
	direct := strings.TrimPrefix(cmp.Or(agents.Getenv(s.config.Environ, "no_proxy"),
		agents.Getenv(s.config.Environ, "NO_PROXY"))+",127.0.0.1", ",")
	return append(env, "ANTHROPIC_BASE_URL=http://"+at.host(),
		"ANTHROPIC_AUTH_TOKEN="+s.token(at, launch.Session, e.name),
		"NO_PROXY="+direct, "no_proxy="+direct), nil
}
