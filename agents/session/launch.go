package session

import (
	"crypto/rand"
	"strings"

	"perch/agents"
	"perch/agents/folder"
	"perch/agents/policy/trust"
	"perch/agents/session/run"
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
	driver, err := o.m.Agents.Driver(spec.Agent)
	if err != nil {
		return err
	}
	if _, err := folder.Existing(spec.Dir); err != nil {
		return err
	}
	// A named account may bring its own program.
	if _, err := o.m.Agents.Executable(driver.Info(), ""); err != nil && spec.Account == "" {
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
	return o.startProcess(driver, config, run.Plan{Launch: agents.Launch{
		Run: strings.ToLower(rand.Text()[:12]), Session: o.id, Spec: spec.ForAgent(),
		Trusted: trusted, Confined: confined, Resume: o.state.Conversation, ForkAt: o.state.ForkAt,
		FilesDir: o.m.FilesDir(o.id), Environ: o.m.config.Environ,
	}})
}

func (o *owner) startProcess(driver agents.Driver, config trust.Config, plan run.Plan) error {
	for _, h := range o.m.hooks {
		if h.Launch == nil {
			continue
		}
		if err := h.Launch(o.m.life, &plan); err != nil {
			return err
		}
	}
	path, err := o.m.Agents.Executable(driver.Info(), plan.Program)
	if err != nil {
		return err
	}
	if o.private.Run, err = o.m.runs.Start(driver, path, plan, config); err == nil {
		err = o.attach()
	}
	if agents.HasCode(err, agents.CodeUntrusted) {
		o.private.Declined = "" // so that the next try asks again
	}
	if err != nil {
		o.private.Run = nil
		o.m.removeRun(plan.Run)
		return err
	}
	if plan.Trusted {
		o.draft.also(func(tx *store.Tx) error { return config.Loaded(tx, plan.Spec.Agent) })
	}
	o.emit(&agents.ProcessChanged{Process: agents.ProcessStarting})
	o.run.Conversation.Start((*sink)(o))
	return nil
}
