package session

import (
	"crypto/rand"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"perch/agents"
	"perch/agents/folder"
	"perch/agents/holder"
	"perch/agents/policy/trust"
	"perch/store"
)

const (
	readyWithin = 2 * time.Minute
	keptRemedy  = "Your prompt is kept. Try again once the cause is gone."
)

// launchIfNeeded starts a process for a queue that has none. It reports whether there may be something to commit.
func (o *owner) launchIfNeeded() bool {
	if o.run != nil {
		return false
	}
	if !o.wantsTurn() || o.m.halting.Load() > 0 {
		o.m.slots.release(o.id)
		return false
	}
	if err := o.launch(); store.IsFull(err) {
		o.trouble(agents.DiskFull())
	} else if err != nil {
		o.trouble(asProblem(err))
	}
	if o.run == nil && !o.wantsTurn() {
		o.setPause(agents.PauseCapacity, nil)
		o.m.slots.release(o.id)
	}
	return true
}

func (o *owner) launch() error {
	if !o.cleared() {
		return nil
	}
	spec := o.state.Spec
	driver, err := o.m.driver(spec.Agent)
	if err != nil {
		return err
	}
	if _, err := folder.Existing(spec.Dir); err != nil {
		return err
	}
	// A named account may bring its own program.
	if _, err := o.m.executable(driver.Info(), ""); err != nil && spec.Account == "" {
		return err
	}
	provider, err := o.m.provider(o.m.life, spec)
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
	} else if !driver.Info().Confines {
		return errCannotConfine(driver.Info())
	}
	if granted, crowded := o.m.slots.acquire(o.id, o.wake); !granted {
		if crowded {
			o.setPause(agents.PauseCapacity,
				agents.Problemf(agents.CodeBusy, "All %d agents are busy.", o.m.config.MaxAgents).
					WithRemedy("It starts when one is free. To run more at once, raise --max-agents."))
		}
		return nil
	}
	o.setPause(agents.PauseCapacity, nil)
	return o.startProcess(driver, config, agents.Launch{
		Run: strings.ToLower(rand.Text()[:12]), Spec: forAgent(spec), Resume: o.state.Conversation,
		Trusted: trusted, Confined: confined, FilesDir: o.m.filesDir(o.id), ForkAt: o.state.ForkAt,
		Session: o.id, Provider: provider,
	})
}

func (o *owner) startProcess(driver agents.Driver, config trust.Config, launch agents.Launch) error {
	path, environ, err := o.m.prepare(driver.Info(), launch)
	if err != nil {
		return err
	}
	withEnviron := launch
	withEnviron.Environ, withEnviron.RunDir = environ, o.m.runDir(launch.Run)
	loaded, files := loadedConfig{Digest: config.Digest()}, map[string]string{}
	if launch.Trusted && len(config.Scripts) > 0 {
		loaded.Scripts = config.Pin()
		files[pinFile] = string(mustJSON(loaded.Scripts))
		withEnviron.CheckScripts = []string{
			o.m.config.Launcher[0], trust.CheckWord, filepath.Join(withEnviron.RunDir, pinFile),
		}
	}
	command, err := driver.Command(withEnviron)
	if hasCode(err, agents.CodeUntrusted) {
		o.private.Declined = "" // so that the next try asks again
	}
	if err != nil {
		return err
	}
	for _, dir := range []string{launch.FilesDir, o.m.runDir("")} {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return err
		}
	}
	maps.Copy(files, command.Files)
	argv := slices.Concat(command.Wrapper, []string{path}, command.Args)
	err = holder.Start(holder.Config{
		Dir: o.m.runDir(launch.Run), Launcher: o.m.config.Launcher, HoldFor: o.m.config.HoldFor, Path: argv[0],
		Args: argv[1:], Env: slices.Concat(environ, []string{"PWD=" + launch.Spec.Dir}, command.Env),
		WorkDir: launch.Spec.Dir,
		Files:   files,
	})
	if err == nil {
		o.private.Run = &runRecord{Launch: launch, Config: loaded, ReadyBy: time.Now().Add(readyWithin)}
		err = o.attach()
	}
	if err != nil {
		o.private.Run = nil
		o.m.removeRun(launch.Run)
		return err
	}
	if launch.Trusted {
		o.draft.also(func(tx *store.Tx) error { return config.Loaded(tx, launch.Spec.Agent) })
	}
	o.emit(&agents.ProcessChanged{Process: agents.ProcessStarting})
	o.run.conversation.Start((*sink)(o))
	return nil
}

func forAgent(spec agents.Spec) agents.Spec {
	spec.Mode = spec.Mode.ForAgent()
	return spec
}
