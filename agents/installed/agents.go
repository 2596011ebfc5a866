// Package installed knows the agents of this machine: their drivers, their programs and what they offer.
package installed

import (
	"cmp"
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"perch/agents"
	"perch/store"
)

// Agents is all of them.
type Agents struct {
	Store   *store.Store
	Drivers func() []agents.Driver // as they are now; the first is the default
	Environ []string               // free of the server's secrets
	Dir     string                 // where their programs are inspected
	// CannotContain, if not nil, says why Contained mode is unavailable on this machine, or returns nil.
	CannotContain func(context.Context) *agents.Problem

	inspected inspection
}

// Agent is an agent that this machine knows.
type Agent struct {
	agents.Info
	Problem     *agents.Problem `json:"problem,omitempty" doc:"Why it cannot be started."`
	Uncontained *agents.Problem `json:"uncontained,omitempty" doc:"Why Contained mode is unavailable, though among its modes."`
}

// Uncontained is CannotContain's answer.
func (a *Agents) Uncontained(ctx context.Context) *agents.Problem {
	if a.CannotContain == nil {
		return agents.Problemf(agents.CodeUnsupported, "Contained mode is unavailable.")
	}
	return a.CannotContain(ctx)
}

// CheckConfines refuses an agent that cannot run a guest's prompt.
func (a *Agents) CheckConfines(agent string) error {
	driver, err := a.Driver(agent)
	if err != nil || driver.Info().Confines {
		return err
	}
	return agents.Problemf(agents.CodeUnsupported, "perch cannot confine %s to a folder.", driver.Info().Title).
		WithRemedy("Let others only watch, or use another agent.")
}

// List lists the agents, each with the last catalog that it reported.
func (a *Agents) List(ctx context.Context) ([]Agent, error) {
	drivers := a.Drivers()
	list := make([]Agent, len(drivers))
	for i, driver := range drivers {
		agent := Agent{Info: driver.Info(), Uncontained: a.Uncontained(ctx)}
		var err error
		if agent.Catalog, err = a.Catalog(ctx, "", agents.Spec{Agent: agent.Name}); err != nil {
			return nil, err
		}
		if _, err := a.Executable(agent.Info, ""); err != nil {
			agent.Problem = agents.LaunchProblem(err)
		}
		list[i] = agent
	}
	return list, nil
}

// Catalog is what an agent last reported in a session, or else anywhere, or else what its driver declares.
func (a *Agents) Catalog(ctx context.Context, id string, spec agents.Spec) (catalog agents.Catalog, err error) {
	for _, scope := range []string{id, ""} {
		if found, err := a.Store.Setting(ctx, scope, catalogKey(spec), &catalog); found || err != nil {
			return catalog, err
		}
	}
	driver, err := a.Driver(spec.Agent)
	if err != nil {
		return catalog, err
	}
	return driver.Info().Catalog, nil
}

// SaveCatalog stores what an agent has reported in a session.
func SaveCatalog(tx *store.Tx, id string, spec agents.Spec, catalog agents.Catalog) error {
	return errors.Join(tx.SetSetting(id, catalogKey(spec), catalog), tx.SetSetting("", catalogKey(spec), catalog))
}

func catalogKey(spec agents.Spec) string { return "catalog:" + spec.Agent + ":" + spec.Account }

// Driver finds an agent by its name.
func (a *Agents) Driver(name string) (agents.Driver, error) {
	var names []string
	for _, driver := range a.Drivers() {
		if driver.Info().Name == name {
			return driver, nil
		}
		names = append(names, driver.Info().Name)
	}
	return nil, agents.Problemf(agents.CodeInvalid, "There is no agent %q.", agents.Shorten(name, 80)).
		WithRemedy("Choose one of: " + strings.Join(names, ", ") + ".")
}

// CheckMode refuses a mode that an agent lacks.
func (a *Agents) CheckMode(agent string, mode agents.Mode) error {
	driver, err := a.Driver(agent)
	if err != nil {
		return err
	}
	if info := driver.Info(); !slices.Contains(info.Modes, mode) {
		return agents.Problemf(agents.CodeUnsupported, "%s has no mode %q.", info.Title, mode).
			WithRemedy("Choose another mode.")
	}
	return nil
}

// Executable finds an agent by the given name, its variable or its usual name, on the agents' PATH.
func (a *Agents) Executable(info agents.Info, given string) (string, error) {
	name := cmp.Or(given, strings.TrimSpace(agents.Getenv(a.Environ, info.BinVar)), info.Executable)
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		name = filepath.Join(agents.Getenv(a.Environ, "HOME"), rest)
	}
	candidates := []string{name}
	if !strings.Contains(name, "/") {
		candidates = nil
		for _, dir := range filepath.SplitList(agents.Getenv(a.Environ, "PATH")) {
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

// AfterRun lets a driver remove what its agent leaves when it is killed.
func (a *Agents) AfterRun(spec agents.Spec) {
	driver, _ := a.Driver(spec.Agent) // one that has been removed has nothing to do
	if cleaner, ok := driver.(agents.Cleaner); ok {
		cleaner.AfterRun(spec)
	}
}
