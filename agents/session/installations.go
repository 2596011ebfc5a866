package session

import (
	"context"
	"errors"
	"os/exec"
	"strings"
	"sync"
	"time"

	"perch/agents"
)

const inspectWithin = 30 * time.Second

// Installation is what an agent's own program says of itself.
type Installation struct {
	Name     string          `json:"name"`
	Title    string          `json:"title"`
	Path     string          `json:"path,omitempty" doc:"Absent if it is not installed."`
	Version  string          `json:"version,omitempty"`
	SignedIn *bool           `json:"signed_in,omitempty" doc:"Of its default account. Absent if it cannot tell."`
	Problem  *agents.Problem `json:"problem,omitempty"`
}

type inspection struct {
	mu    sync.Mutex
	at    time.Time
	found []Installation
}

// Installations runs each agent's program as a session would, unless that was done within maxAge.
func (m *Manager) Installations(maxAge time.Duration) []Installation {
	last := &m.inspected
	last.mu.Lock()
	defer last.mu.Unlock()
	if time.Since(last.at) < maxAge {
		return last.found
	}
	drivers := m.config.Drivers()
	found := make([]Installation, len(drivers))
	var all sync.WaitGroup
	for i, driver := range drivers {
		all.Go(func() { found[i] = m.inspect(driver) })
	}
	all.Wait()
	last.at, last.found = time.Now(), found
	return found
}

func (m *Manager) inspect(driver agents.Driver) Installation {
	info := driver.Info()
	found := Installation{Name: info.Name, Title: info.Title}
	var err error
	if found.Path, err = m.executable(info, ""); err != nil {
		found.Problem = asProblem(err)
		return found
	}
	ctx, cancel := context.WithTimeout(m.life, inspectWithin)
	defer cancel()
	run := func(args ...string) ([]byte, error) {
		cmd := exec.CommandContext(ctx, found.Path, args...)
		cmd.Env, cmd.Dir, cmd.WaitDelay = m.config.Environ, m.config.Dir, time.Second
		return cmd.Output()
	}
	version, err := run("--version")
	if err != nil {
		found.Problem = agents.Problemf(agents.CodeAgentFailed, "%s --version failed: %v.", found.Path, err).
			WithRemedy(info.Install)
		return found
	}
	firstLine, _, _ := strings.Cut(strings.TrimSpace(string(version)), "\n")
	found.Version = shorten(oneLine(firstLine), 80)
	if len(info.LoginCheck) == 0 {
		return found
	}
	_, err = run(info.LoginCheck...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Exited() && !m.ownProvider(driver) {
		found.SignedIn, found.Problem = new(false),
			agents.Problemf(agents.CodeSignedOut, "%s is not signed in.", info.Title).WithRemedy(info.SignIn)
	} else if err == nil {
		found.SignedIn = new(true)
	}
	return found
}

func (m *Manager) ownProvider(driver agents.Driver) bool {
	withAccounts, ok := driver.(agents.AccountDriver)
	if !ok {
		return false
	}
	home := withAccounts.Home(m.config.Environ)
	return home.OwnProvider != nil && home.OwnProvider(home.Dir)
}
