package run

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"perch/agents"
	"perch/agents/holder"
	"perch/agents/policy/trust"
)

// ReadyWithin is how long an agent has for its handshake.
const ReadyWithin = 2 * time.Minute

// pinFile, in a run's folder, holds the scripts of its trust.Loaded.
const pinFile = "scripts.json"

// Plan is how an agent is going to be started. Features change it step by step: its environment, the folders in its
// spec, its program, and the wrappers around that.
type Plan struct {
	agents.Launch
	// Program, if not empty, replaces the agent's usual one.
	Program string
	// Wrapper is run instead, with the whole command after its own arguments.
	Wrapper []string
}

// Start starts a holder with the agent in it. path is that of the plan's program.
func (rs *Runs) Start(driver agents.Driver, path string, plan Plan, config trust.Config) (*Record, error) {
	plan.RunDir = rs.Dir(plan.Run)
	record := &Record{Config: trust.Loaded{Digest: config.Digest()}, ReadyBy: time.Now().Add(ReadyWithin)}
	files := map[string]string{}
	if plan.Trusted && len(config.Scripts) > 0 {
		record.Config.Scripts = config.Pin()
		files[pinFile] = string(record.Config.Scripts.JSON())
		plan.CheckScripts = trust.CheckCommand(rs.Launcher[0], filepath.Join(plan.RunDir, pinFile))
	}
	command, err := driver.Command(plan.Launch)
	if err == nil {
		err = errors.Join(os.MkdirAll(plan.FilesDir, 0o700), os.MkdirAll(rs.Dir(""), 0o700))
	}
	if err != nil {
		return nil, err
	}
	maps.Copy(files, command.Files)
	argv := slices.Concat(plan.Wrapper, command.Wrapper, []string{path}, command.Args)
	record.Launch = plan.Launch
	record.Launch.Environ, record.Launch.RunDir = nil, ""
	return record, rs.Holders.Start(holder.Config{
		Dir: plan.RunDir, Launcher: rs.Launcher, HoldFor: rs.HoldFor, Path: argv[0], Args: argv[1:], Files: files,
		Env: slices.Concat(plan.Environ, agents.DirectLoopback(plan.Environ), []string{"PWD=" + plan.Spec.Dir},
			command.Env),
		WorkDir: plan.Spec.Dir,
	})
}

// Repin lets a running agent's hooks go on with scripts that have been confirmed.
func (rs *Runs) Repin(record *Record, loaded trust.Loaded) error {
	record.Config, record.Stale = loaded, true
	return os.WriteFile(filepath.Join(rs.Dir(record.Launch.Run), pinFile), loaded.Scripts.JSON(), 0o600)
}
