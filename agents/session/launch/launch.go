// Package launch starts agents' processes, also ahead of the session that will need one.
package launch

import (
	"context"
	"crypto/rand"
	"strings"
	"sync"

	"perch/agents"
	"perch/agents/folder"
	"perch/agents/installed"
	"perch/agents/policy/trust"
	"perch/agents/session/run"
	"perch/agents/session/slots"
	"perch/agents/specs"
)

// Step is a feature's say in how an agent is started.
type Step func(context.Context, *run.Plan) error

// Starter starts the agents of one machine. Set its fields before any call.
type Starter struct {
	Agents   *installed.Agents
	Specs    *specs.Builder
	Runs     *run.Runs
	Slots    *slots.Slots
	Steps    []Step
	FilesDir func(session string) string

	mu      sync.Mutex
	spares  map[string]*spare // by the id of their session
	closed  bool
	running sync.WaitGroup
}

// Driver is a spec's, if its folder and its program are there.
func (s *Starter) Driver(spec agents.Spec) (agents.Driver, error) {
	driver, err := s.Agents.Driver(spec.Agent)
	if err == nil {
		_, err = folder.Existing(spec.Dir)
	}
	if err == nil && spec.Account == "" { // A named account may bring its own program.
		_, err = s.Agents.Executable(driver.Info(), "")
	}
	return driver, err
}

// Confirmed is a spec's driver and its folder's config, if the person has confirmed all of that as it is now.
func (s *Starter) Confirmed(ctx context.Context, spec agents.Spec) (_ agents.Driver, _ trust.Config, ok bool) {
	driver, err := s.Driver(spec)
	if err != nil {
		return nil, trust.Config{}, false
	}
	config, err := trust.Read(spec.Dir, driver.ProjectConfig(spec.Dir))
	if err != nil {
		return nil, config, false
	}
	card, err := trust.Review(ctx, s.Agents.Store, spec.Agent, config)
	return driver, config, err == nil && len(card.Diffs) == 0
}

// Started is a process that its session has yet to attach to.
type Started struct {
	Record *run.Record
	said   []func(agents.Output) // by a spare's conversation
}

// Begin starts the handshake, or passes on what a spare has had of it.
func (p Started) Begin(c *run.Conversation, out agents.Output) {
	if p.said == nil {
		c.Start(out)
	}
	for _, say := range p.said {
		say(out)
	}
}

// Start starts a session's agent, or hands over the spare that waits for it.
func (s *Starter) Start(
	ctx context.Context, driver agents.Driver, config trust.Config, l agents.Launch,
) (Started, error) {
	if started, fits := s.take(l, config); fits {
		return started, nil
	}
	record, err := s.start(ctx, driver, config, l)
	return Started{Record: record}, err
}

func (s *Starter) start(
	ctx context.Context, driver agents.Driver, config trust.Config, l agents.Launch,
) (*run.Record, error) {
	l.Run, l.FilesDir, l.Environ = strings.ToLower(rand.Text()[:12]), s.FilesDir(l.Session), s.Agents.Environ
	plan := run.Plan{Launch: l}
	for _, step := range s.Steps {
		if err := step(ctx, &plan); err != nil {
			return nil, err
		}
	}
	path, err := s.Agents.Executable(driver.Info(), plan.Program)
	if err != nil {
		return nil, err
	}
	record, err := s.Runs.Start(driver, path, plan, config)
	if err != nil {
		s.Runs.Remove(l.Run)
		return nil, err
	}
	return record, nil
}
