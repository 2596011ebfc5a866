package session

import (
	"cmp"
	"context"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"perch/agents"
)

const settingsKey = "sessions"

// Agents lists the agents, each with the last catalog that it reported.
func (m *Manager) Agents(ctx context.Context) ([]Agent, error) {
	drivers := m.config.Drivers()
	list := make([]Agent, len(drivers))
	for i, driver := range drivers {
		agent := Agent{Info: driver.Info()}
		var err error
		if agent.Catalog, err = m.catalog(ctx, "", agents.Spec{Agent: agent.Name}); err != nil {
			return nil, err
		}
		if _, err := m.executable(agent.Info, ""); err != nil {
			agent.Problem = asProblem(err)
		}
		list[i] = agent
	}
	return list, nil
}

// Catalog returns the models and commands of a session's agent, as well as they are known.
func (m *Manager) Catalog(ctx context.Context, id string) (agents.Catalog, error) {
	s, err := m.Get(ctx, id)
	if err != nil {
		return agents.Catalog{}, err
	}
	catalog, err := m.catalog(ctx, id, s.Spec)
	if err != nil {
		return catalog, err
	}
	provider, err := m.provider(ctx, s.Spec)
	if provider != nil {
		catalog.Models = provider.Choices()
	}
	return catalog, err
}

func (m *Manager) catalog(ctx context.Context, id string, spec agents.Spec) (catalog agents.Catalog, err error) {
	for _, scope := range []string{id, ""} {
		if found, err := m.store.Setting(ctx, scope, catalogKey(spec), &catalog); found || err != nil {
			return catalog, err
		}
	}
	driver, err := m.driver(spec.Agent)
	if err != nil {
		return catalog, err
	}
	return driver.Info().Catalog, nil
}

func catalogKey(spec agents.Spec) string { return "catalog:" + spec.Agent + ":" + spec.Account }

// Settings returns the machine's preferences.
func (m *Manager) Settings(ctx context.Context) (Settings, error) {
	settings := Settings{DefaultMode: agents.ModeAsk}
	_, err := m.store.Setting(ctx, "", settingsKey, &settings)
	return settings, err
}

// SetDefaultMode sets the mode of new sessions.
func (m *Manager) SetDefaultMode(ctx context.Context, mode agents.Mode) error {
	return m.store.SetSetting(ctx, "", settingsKey, Settings{DefaultMode: mode})
}

func (m *Manager) driver(name string) (agents.Driver, error) {
	var names []string
	for _, driver := range m.config.Drivers() {
		if driver.Info().Name == name {
			return driver, nil
		}
		names = append(names, driver.Info().Name)
	}
	return nil, agents.Problemf(agents.CodeInvalid, "There is no agent %q.", shorten(name, 80)).
		WithRemedy("Choose one of: " + strings.Join(names, ", ") + ".")
}

func (m *Manager) checkMode(agent string, mode agents.Mode) error {
	driver, err := m.driver(agent)
	if err != nil {
		return err
	}
	if info := driver.Info(); !slices.Contains(info.Modes, mode) {
		return agents.Problemf(agents.CodeUnsupported, "%s has no mode %q.", info.Title, mode).
			WithRemedy("Choose another mode.")
	}
	return nil
}

// executable finds an agent by the given name, its variable or its usual name, on the agents' PATH.
func (m *Manager) executable(info agents.Info, given string) (string, error) {
	name := cmp.Or(given, strings.TrimSpace(agents.Getenv(m.config.Environ, info.BinVar)), info.Executable)
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		name = filepath.Join(agents.Getenv(m.config.Environ, "HOME"), rest)
	}
	candidates := []string{name}
	if !strings.Contains(name, "/") {
		candidates = nil
		for _, dir := range filepath.SplitList(agents.Getenv(m.config.Environ, "PATH")) {
			if filepath.IsAbs(dir) {
				candidates = append(candidates, filepath.Join(dir, name))
			}
		}
	}
	for _, candidate := range candidates {
		if path, err := exec.LookPath(candidate); err == nil {
			return filepath.Abs(path)
		}
	}
	return "", agents.Problemf(agents.CodeAgentMissing, "%s is not installed: there is no program %q.", info.Title,
		name).WithRemedy(info.Install)
}
