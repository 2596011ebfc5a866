// Package session runs sessions. Each active one has an owner goroutine, which alone changes it, and only by committing
// events. The package knows no driver and no feature.
package session

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"perch/agents"
	"perch/agents/eventlog"
	"perch/agents/folder"
	"perch/agents/holder"
	"perch/agents/installed"
	"perch/agents/session/gates"
	"perch/agents/session/launch"
	"perch/agents/session/run"
	"perch/agents/session/slots"
	"perch/agents/specs"
	"perch/store"
)

// Config is what a Manager works with.
type Config struct {
	Store    *store.Store
	Drivers  func() []agents.Driver // the agents as they are now; the first is the default
	Dir      string                 // the data folder, absolute
	Launcher []string               // the command that runs holder.Main
	Environ  []string               // the agents' environment, free of the server's secrets
	Holders  run.Holders            // the real ones if nil

	IdleTimeout time.Duration
	HoldFor     time.Duration
	MaxAgents   int
}

// Manager is the way to every session.
type Manager struct {
	*eventlog.Log
	Agents  *installed.Agents
	Specs   *specs.Builder
	Starter *launch.Starter

	config  Config
	store   *store.Store
	runs    *run.Runs
	hooks   []Hooks
	gates   []gates.Gate
	slots   *slots.Slots
	keys    folder.Locks // keeps two copies of one command from running at once
	halting atomic.Int32 // while above 0, no agent is started or prompted

	life    context.Context
	end     context.CancelFunc
	workers sync.WaitGroup

	mu     sync.Mutex
	owners map[string]*owner
}

// NewManager returns a manager that leaves the agents of an earlier server alone until Start or Halt.
func NewManager(config Config) *Manager {
	m := &Manager{config: config, store: config.Store, slots: slots.New(config.MaxAgents), owners: map[string]*owner{}}
	m.Log = eventlog.New(config.Store, config.Dir)
	m.Agents = &installed.Agents{Store: config.Store, Drivers: config.Drivers, Environ: config.Environ, Dir: config.Dir}
	m.Specs = &specs.Builder{Agents: m.Agents}
	m.runs = &run.Runs{Data: config.Dir, Launcher: config.Launcher, HoldFor: config.HoldFor,
		Holders: cmp.Or[run.Holders](config.Holders, run.Processes{})}
	m.Starter = &launch.Starter{Agents: m.Agents, Specs: m.Specs, Runs: m.runs, Slots: m.slots, FilesDir: m.FilesDir}
	m.life, m.end = context.WithCancel(context.Background())
	return m
}

// Start takes over the agents and queues that an earlier server left, ends the runs that no session is using,
// and finishes deletions. Call it before any command.
func (m *Manager) Start(ctx context.Context) error {
	ids, err := m.store.LiveSessions(ctx)
	if err != nil {
		return err
	}
	known := map[string]bool{}
	for _, id := range ids {
		_, private, err := m.read(ctx, id)
		if err != nil {
			return err
		}
		if private.Run != nil {
			known[private.Run.Launch.Run] = true
			m.slots.Occupy(id)
		}
	}
	strays, err := m.runs.Strays(ctx, m.store, known)
	if err != nil {
		return err
	}
	for _, end := range strays {
		m.workers.Go(end)
	}
	deleted, err := m.store.Deletions(ctx)
	if err != nil {
		return err
	}
	m.reclaim()
	for _, id := range append(ids, deleted...) {
		m.ownerOf(id)
	}
	return nil
}

// Halt ends every agent's process and waits for that. Running turns are interrupted; queues are kept, and paused.
func (m *Manager) Halt(ctx context.Context) error {
	m.halting.Add(1)
	defer m.halting.Add(-1)
	if err := m.store.SetSetting(ctx, "", lastHaltKey, time.Now().UnixNano()); err != nil {
		slog.Warn("a halt could not be recorded", "err", err)
	}
	m.Starter.DropSpares()
	ids, err := m.store.LiveSessions(ctx)
	errs := make([]error, len(ids))
	var wg sync.WaitGroup
	for i, id := range ids {
		wg.Go(func() { errs[i] = m.halt(ctx, id) })
	}
	wg.Wait()
	return errors.Join(append(errs, err)...)
}

const lastHaltKey = "last_halt"

// LastHalt changes with every Halt, so that a feature which would start a parked agent learns of one.
func (m *Manager) LastHalt(ctx context.Context) (mark int64, err error) {
	_, err = m.store.Setting(ctx, "", lastHaltKey, &mark)
	return mark, err
}

// HaltAndClose is Halt and Close, with no agent started in between.
func (m *Manager) HaltAndClose(ctx context.Context) error {
	m.halting.Add(1)
	defer m.Close()
	return m.Halt(ctx)
}

// Close lets go of every session. Agents run on in their holders.
func (m *Manager) Close() {
	m.mu.Lock()
	m.end()
	m.mu.Unlock()
	m.Starter.Close()
	m.workers.Wait()
}

// ownerOf returns a session's owner, starting one if need be. It is nil after Close.
func (m *Manager) ownerOf(id string) *owner {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.life.Err() != nil {
		return nil
	}
	o := m.owners[id]
	if o == nil {
		o = newOwner(m, id)
		m.owners[id] = o
		m.workers.Go(func() {
			o.serve()
			m.mu.Lock()
			delete(m.owners, id)
			m.mu.Unlock()
			close(o.gone)
		})
	}
	return o
}

// removeRun ends a run in the background.
func (m *Manager) removeRun(name string) { m.workers.Go(func() { m.runs.Remove(name) }) }

// Running is a session that has an agent, with the processes which that has started.
type Running struct {
	Session agents.Session
	Family  holder.Family
}

// Running lists the sessions that have an agent.
func (m *Manager) Running(ctx context.Context) (running []Running, err error) {
	ids, err := m.store.LiveSessions(ctx)
	if err != nil {
		return nil, err
	}
	for _, id := range ids {
		state, private, err := m.read(ctx, id)
		if agents.HasCode(err, agents.CodeNotFound) {
			continue
		} else if err != nil {
			return nil, err
		}
		if private.Run == nil {
			continue
		}
		family, err := holder.FamilyOf(m.runs.Dir(private.Run.Launch.Run))
		if err == nil {
			running = append(running, Running{state, family})
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return running, nil
}
