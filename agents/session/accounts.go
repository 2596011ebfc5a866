package session

import (
	"context"
	"slices"
	"strings"

	"perch/agents"
)

// Accounts gives a spec's account its meaning.
type Accounts interface {
	// Resolve turns a typed name into the one to store, which is empty for the default account.
	Resolve(ctx context.Context, agent, name string) (string, error)
	// Prepare runs just before each launch, when no earlier process of the session is left. bin, if not empty, replaces
	// the executable. env is laid over the agents' environment, and an entry with no "=" removes that variable.
	Prepare(ctx context.Context, launch agents.Launch) (bin string, env []string, err error)
}

func (m *Manager) account(ctx context.Context, agent, name string) (string, error) {
	if m.config.Accounts != nil {
		return m.config.Accounts.Resolve(ctx, agent, name)
	}
	if strings.TrimSpace(name) != "" {
		return "", agents.Problemf(agents.CodeInvalid, "There is no account %q.", name).WithRemedy("Leave it out.")
	}
	return "", nil
}

// prepare returns the executable and environment of a launch.
func (m *Manager) prepare(info agents.Info, launch agents.Launch) (path string, environ []string, err error) {
	var bin string
	var changes []string
	if m.config.Accounts != nil {
		if bin, changes, err = m.config.Accounts.Prepare(m.life, launch); err != nil {
			return "", nil, err
		}
	}
	environ = slices.Clone(m.config.Environ)
	for _, change := range changes {
		name, _, sets := strings.Cut(change, "=")
		environ = slices.DeleteFunc(environ, func(entry string) bool { return strings.HasPrefix(entry, name+"=") })
		if sets {
			environ = append(environ, change)
		}
	}
	path, err = m.executable(info, bin)
	return path, environ, err
}
