package installed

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
	Name     string            `json:"name"`
	Title    string            `json:"title"`
	Path     string            `json:"path,omitempty" doc:"Absent if it is not installed."`
	Version  string            `json:"version,omitempty"`
	SignedIn *bool             `json:"signed_in,omitempty" doc:"Of its default account. Absent if it cannot tell."`
	Problem  *agents.Problem   `json:"problem,omitempty"`
	Faults   []*agents.Problem `json:"faults,omitempty" doc:"What its sessions would lack or fail on, such as being too old or a broken config."`
}

type inspection struct {
	mu    sync.Mutex
	at    time.Time
	found []Installation
}

// Installations runs each agent's program as a session would, unless that was done within maxAge.
func (a *Agents) Installations(maxAge time.Duration) []Installation {
	last := &a.inspected
	last.mu.Lock()
	defer last.mu.Unlock()
	if time.Since(last.at) < maxAge {
		return last.found
	}
	drivers := a.Drivers()
	found := make([]Installation, len(drivers))
	var all sync.WaitGroup
	for i, driver := range drivers {
		all.Go(func() { found[i] = a.inspect(driver) })
	}
	all.Wait()
	last.at, last.found = time.Now(), found
	return found
}

func (a *Agents) inspect(driver agents.Driver) Installation {
	info := driver.Info()
	found := Installation{Name: info.Name, Title: info.Title}
	var err error
	if found.Path, err = a.Executable(info, ""); err != nil {
		found.Problem = agents.LaunchProblem(err)
		return found
	}
	ctx, cancel := context.WithTimeout(context.Background(), inspectWithin)
	defer cancel()
	run := func(args ...string) ([]byte, error) {
		cmd := exec.CommandContext(ctx, found.Path, args...)
		cmd.Env, cmd.Dir, cmd.WaitDelay = a.Environ, a.Dir, time.Second
		return cmd.Output()
	}
	version, err := run("--version")
	if err != nil {
		found.Problem = agents.Problemf(agents.CodeAgentFailed, "%s --version failed: %v.", found.Path, err).
			WithRemedy(info.Install)
		return found
	}
	firstLine, _, _ := strings.Cut(strings.TrimSpace(string(version)), "\n")
	found.Version = agents.Shorten(agents.OneLine(firstLine), 80)
	if agents.Older(found.Version, info.MinVersion) {
		found.Faults = []*agents.Problem{agents.Problemf(agents.CodeTooOld,
			"%s is too old: it is %s, and perch needs %s.", info.Title, found.Version, info.MinVersion).
			WithRemedy(info.Install)}
		return found
	}
	if inspector, ok := driver.(agents.Inspector); ok {
		found.Faults = inspector.Inspect(agents.Probe{Version: found.Version, Environ: a.Environ, Run: run})
	}
	if len(info.LoginCheck) == 0 {
		return found
	}
	_, err = run(info.LoginCheck...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Exited() && !a.ownProvider(driver) {
		found.SignedIn, found.Problem = new(false),
			agents.Problemf(agents.CodeSignedOut, "%s is not signed in.", info.Title).WithRemedy(info.SignIn)
	} else if err == nil {
		found.SignedIn = new(true)
	}
	return found
}

func (a *Agents) ownProvider(driver agents.Driver) bool {
	withAccounts, ok := driver.(agents.AccountDriver)
	if !ok {
		return false
	}
	home := withAccounts.Home(a.Environ)
	return home.OwnProvider != nil && home.OwnProvider(home.Dir)
}
