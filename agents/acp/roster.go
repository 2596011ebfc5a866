package acp

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"perch/agents"
	"perch/store"
	"perch/store/oldsecrets"
)

const (
	rosterKey = "custom_agents"
	maxCustom = 32
)

// Roster is a machine's agents: the built-in ones, then those from its settings.
type Roster struct {
	store   *store.Store
	builtIn []agents.Driver

	changing sync.Mutex
	custom   atomic.Pointer[[]CustomAgent] // read without a lock, since sessions must not wait for a write
}

// LoadRoster reads the settings.
func LoadRoster(ctx context.Context, s *store.Store, builtIn ...agents.Driver) (*Roster, error) {
	r, custom := &Roster{store: s, builtIn: builtIn}, []CustomAgent{}
	_, err := s.Setting(ctx, "", rosterKey, &custom)
	for i, agent := range custom {
		if agent.Line == "" {
			s.Secrets().Get(store.SecretAgent+agent.Name, "", &custom[i].Line)
		}
	}
	r.custom.Store(&custom)
	return r, err
}

// Drivers returns the driver of every agent.
func (r *Roster) Drivers() []agents.Driver {
	drivers := slices.Clone(r.builtIn)
	for _, agent := range r.Custom() {
		drivers = append(drivers, agent)
	}
	return drivers
}

// Custom returns the agents from the settings.
func (r *Roster) Custom() []CustomAgent { return slices.Clone(*r.custom.Load()) }

var notInName = regexp.MustCompile(`[^\pL\pN]+`)

func nameFor(title string) string {
	return strings.Trim(notInName.ReplaceAllString(strings.ToLower(title), "-"), "-")
}

// Put adds an agent, or replaces one if the request allows that. Agents that are running carry on as they are.
func (r *Roster) Put(ctx context.Context, request CustomAgentRequest) (CustomAgent, error) {
	title, command := request.Title, request.Command
	agent := CustomAgent{
		nameFor(title), strings.Join(strings.Fields(title), " "), strings.TrimSpace(straightQuotes.Replace(command)),
	}
	if agent.Name == "" {
		return agent, agents.Problemf(agents.CodeInvalid, "The name has no letter or digit.").
			WithRemedy("Give it a name such as Gemini CLI.")
	}
	if slices.ContainsFunc(r.builtIn, func(d agents.Driver) bool { return d.Info().Name == agent.Name }) {
		return agent, agents.Problemf(agents.CodeInvalid, "%s is a built-in agent.", agent.Title).
			WithRemedy("Choose another name.")
	}
	if _, err := split(agent.Line); err != nil {
		return agent, err
	}
	return agent, r.change(ctx, func(custom []CustomAgent) ([]CustomAgent, error) {
		i := slices.IndexFunc(custom, func(a CustomAgent) bool { return a.Name == agent.Name })
		if i < 0 {
			return append(custom, agent), nil
		}
		if replace := cmp.Or(request.Replace, new(custom[i].Title == agent.Title)); !*replace {
			return nil, agents.Problemf(agents.CodeInvalid, "That name is taken by %s.", custom[i].Title).
				WithRemedy("Choose another name, or edit that agent.")
		}
		return slices.Replace(custom, i, i+1, agent), nil
	})
}

// Remove takes an agent out of the settings. Its sessions keep their logs, and run again once it is back.
func (r *Roster) Remove(ctx context.Context, name string) error {
	return r.change(ctx, func(custom []CustomAgent) ([]CustomAgent, error) {
		return slices.DeleteFunc(custom, func(a CustomAgent) bool { return a.Name == nameFor(name) }), nil
	})
}

func (r *Roster) change(ctx context.Context, edit func([]CustomAgent) ([]CustomAgent, error)) error {
	r.changing.Lock()
	defer r.changing.Unlock()
	custom, err := edit(r.Custom())
	if err != nil {
		return err
	}
	if len(custom) > maxCustom {
		return agents.Problemf(agents.CodeInvalid, "The limit is %d added agents.", maxCustom).
			WithRemedy("Remove one first.")
	}
	if err := r.save(context.WithoutCancel(ctx), custom); err != nil {
		return err
	}
	r.custom.Store(&custom)
	return nil
}

// save keeps each command that may hold a key among the secrets, and leaves it empty in the database.
func (r *Roster) save(ctx context.Context, custom []CustomAgent) error {
	secrets, public := r.store.Secrets(), slices.Clone(custom)
	secret := map[string]bool{}
	for i, agent := range custom {
		if oldsecrets.MayHoldSecret(agent.Line) {
			if err := secrets.Set(store.SecretAgent+agent.Name, "", agent.Line); err != nil {
				return err
			}
			public[i].Line, secret[agent.Name] = "", true
		}
	}
	for _, agent := range r.Custom() {
		if !secret[agent.Name] {
			if err := secrets.Delete(store.SecretAgent + agent.Name); err != nil {
				return err
			}
		}
	}
	return r.store.SetSetting(ctx, "", rosterKey, public)
}
