package session

import (
	"perch/agents"
	"perch/agents/policy/trust"
	"perch/store"
)

const keptRemedy = "Your prompt is kept. Try again once the cause is gone."

// launchIfNeeded starts a process for a queue that has none. It reports whether there may be something to commit.
func (o *owner) launchIfNeeded() bool {
	if o.run != nil {
		return false
	}
	if !o.wantsTurn() || o.m.halting.Load() > 0 {
		o.m.slots.Release(o.id)
		return false
	}
	if err := o.launch(); store.IsFull(err) {
		o.trouble(agents.DiskFull())
	} else if err != nil {
		o.trouble(agents.LaunchProblem(err))
	}
	if o.run == nil && !o.wantsTurn() {
		o.setPause(agents.PauseCapacity, nil)
		o.m.slots.Release(o.id)
	}
	return true
}

func (o *owner) launch() error {
	if !o.cleared() {
		return nil
	}
	spec := o.state.Spec
	driver, err := o.m.Starter.Driver(spec)
	if err != nil {
		return err
	}
	trusted, confined := false, o.state.Queue[0].Confined
	var config trust.Config
	if !confined {
		if config, err = o.readConfig(driver); err != nil {
			return err
		}
		var decided bool
		if trusted, decided, err = o.trust(config); err != nil || !decided {
			return err
		}
	} else if err := o.m.Agents.CheckConfines(spec.Agent); err != nil {
		return err
	}
	if granted, crowded := o.m.slots.Acquire(o.id, o.wake); !granted {
		if crowded {
			o.setPause(agents.PauseCapacity,
				agents.Problemf(agents.CodeBusy, "All %d agents are busy.", o.m.config.MaxAgents).
					WithRemedy("It starts when one is free. To run more at once, raise --max-agents."))
		}
		return nil
	}
	o.setPause(agents.PauseCapacity, nil)
	return o.startProcess(driver, config, trusted, confined)
}

func (o *owner) startProcess(driver agents.Driver, config trust.Config, trusted, confined bool) error {
	spec := o.state.Spec
	started, err := o.m.Starter.Start(o.m.life, driver, config, agents.Launch{
		Session: o.id, Spec: spec.ForAgent(), Trusted: trusted, Confined: confined, Resume: o.state.Conversation,
		ForkAt: o.state.ForkAt,
	})
	if agents.HasCode(err, agents.CodeUntrusted) {
		o.private.Declined = "" // so that the next try asks again
	}
	if o.private.Run = started.Record; err != nil {
		return err
	} else if err := o.attach(); err != nil {
		o.private.Run = nil
		o.m.removeRun(started.Record.Launch.Run)
		return err
	}
	if trusted {
		o.draft.also(func(tx *store.Tx) error { return config.Loaded(tx, spec.Agent) })
	}
	o.emit(&agents.ProcessChanged{Process: agents.ProcessStarting})
	started.Begin(o.run.Conversation, (*sink)(o))
	return nil
}

// StartAgent starts a parked session's agent with no prompt, if its folder's config is confirmed and a slot is free.
// No gate is asked. A failure is left for a prompt's own launch to report.
func (r Revision) StartAgent() {
	o := r.o
	if o.run != nil || o.m.halting.Load() > 0 {
		return
	}
	if driver, config, ok := o.m.Starter.Confirmed(o.m.life, o.state.Spec); ok && o.m.slots.TryAcquire(o.id) {
		_ = o.startProcess(driver, config, true, false)
	}
}
