package install

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"perch/node"
	"perch/node/status"
	"perch/node/tailnet"
	"perch/node/update"
)

// startLimit is how long a service may take to answer.
const startLimit = time.Minute

// Installer installs or upgrades one instance. Whatever can be refused is tried before a running server is touched.
type Installer struct {
	Instance
	// Source is the binary to install, and Version its version.
	Source, Version string
	Database        string
	NoService       bool
	HoldFor         time.Duration
	// Tailnet holds the auth key, if there is one.
	Tailnet tailnet.Config
	// Status asks the server that runs on the data folder.
	Status func(context.Context) (version string, tailnet status.Tailnet, err error)
	Say    func(format string, args ...any)
}

// Result is how an install was left.
type Result struct {
	// Service is the file of the service that now runs. If it is empty, the person starts the server.
	Service string
	// Stale says that a server which was started by hand still runs the earlier binary.
	Stale bool
	// Joined is what the tailnet said, if a key was used.
	Joined *status.Tailnet
	// HasIdentity says that the machine has joined a tailnet, now or before.
	HasIdentity bool
}

// attempt is one run of an Installer.
type attempt struct {
	Installer
	Result
	earlier    Instance
	service    service // nil with no service manager
	hadService bool
	staged     string // the binary
	identity   string // the folder that join filled
}

// Run installs.
func (in Installer) Run(ctx context.Context) (Result, error) {
	a := &attempt{Installer: in}
	_, statErr := os.Lstat(in.Data)
	err := a.prepare(ctx)
	defer os.Remove(a.staged)
	if err != nil {
		os.RemoveAll(a.identity)
		if os.IsNotExist(statErr) {
			os.RemoveAll(in.Data)
		}
		return Result{}, fmt.Errorf("%w\nNothing was changed", err)
	}
	if a.Stale {
		err = a.replaceUnderServer()
	} else {
		err = a.replace(ctx)
	}
	a.HasIdentity = hasIdentity(in.Data)
	return a.Result, err
}

func (a *attempt) prepare(ctx context.Context) (err error) {
	if a.earlier, err = Load(a.Name); err != nil {
		return err
	}
	var noManager error
	a.service, noManager = a.findService(ctx)
	if noManager != nil && !a.NoService {
		a.Say("No service is set up, since %v.", noManager)
		a.NoService = true
	}
	a.hadService = a.service != nil && exists(a.service.Path())
	a.Stale = running(a.Data) && (!a.hadService || a.earlier.Data != a.Data || !a.service.Active(ctx))
	if a.Stale && !a.NoService {
		return fmt.Errorf("a perch that was started by hand runs on %s; %s, and run this again",
			a.Data, StopHint(a.Data))
	}
	if err := errors.Join(a.checkApart(), a.checkPort(a.earlier)); err != nil {
		return err
	}
	if entries, _ := os.ReadDir(a.Data); len(entries) == 0 || a.earlier.Data != a.Data {
		a.OwnsData = len(entries) == 0
	}
	if !running(a.Data) {
		lock, err := node.Claim(a.Data) // It makes the folder, and checks that it can be private.
		if err != nil {
			return err
		}
		lock.Close()
	}
	if err := a.stage(ctx); err != nil {
		return err
	}
	return a.join(ctx)
}

func (a *attempt) stage(ctx context.Context) error {
	source, err := os.Open(a.Source)
	if err != nil {
		return err
	}
	defer source.Close()
	if err := os.MkdirAll(filepath.Dir(a.Program()), 0o755); err != nil {
		return err
	}
	a.staged, err = update.Stage(ctx, source, a.Program(), a.Version)
	return err
}

func (a *attempt) join(ctx context.Context) (err error) {
	if a.Tailnet.AuthKey == "" && a.Tailnet.AuthKeyFile == "" {
		return nil
	}
	_, now, _ := a.Status(ctx)
	if hasIdentity(a.Data) && now.State != status.NeedsLogin {
		a.Say("This machine has joined a tailnet already, so the auth key is not used.")
		return nil
	} else if a.Stale && now.State != status.Off {
		return fmt.Errorf("the running perch has a login under way; %s, and run this again", StopHint(a.Data))
	}
	if a.identity, err = os.MkdirTemp(a.Data, "joining-"); err != nil {
		return err
	}
	a.Say("Joining the tailnet as %s. The first certificate can take a minute.", a.Tailnet.Hostname)
	joined, err := join(ctx, a.Tailnet, a.Data, a.identity)
	a.Joined = &joined
	return err
}

// keepIdentity is not undone by a later failure, since the key is spent.
func (a *attempt) keepIdentity() error {
	if a.identity == "" {
		return nil
	}
	return adopt(a.identity, a.Data)
}

// replaceUnderServer leaves alone a server that a person runs. It notices a new identity by itself.
func (a *attempt) replaceUnderServer() error {
	if err := errors.Join(a.keepIdentity(), update.Replace(a.staged, a.Program())); err != nil {
		return err
	}
	return a.save()
}

// replace stops the service, swaps as an update does, and starts the new service or else the earlier one.
func (a *attempt) replace(interruptible context.Context) error {
	ctx := context.WithoutCancel(interruptible)
	if a.hadService {
		if err := a.service.Stop(ctx); err != nil {
			return err
		}
	}
	err := a.keepIdentity()
	if err == nil {
		trial := update.Trial{Args: a.Command()[1:], Env: a.environ(), Limit: update.TrialLimit(a.HoldFor)}
		err = update.Swap{Program: a.Program(), Staged: a.staged, Database: a.Database, Trial: trial}.Run(interruptible)
	}
	if err != nil {
		err = fmt.Errorf("perch %s did not start: %w\nThe program and the database are as they were", a.Version, err)
		if a.hadService {
			err = errors.Join(err, a.service.Start(ctx))
		}
		return err
	}
	switch {
	case !a.NoService:
		err = a.startService(ctx)
	case a.hadService:
		err = a.service.Remove(ctx)
	}
	if err != nil {
		return err
	}
	return a.save()
}

func (a *attempt) startService(ctx context.Context) error {
	err := a.define(ctx, a.Instance)
	if err == nil {
		err = a.awaitHealth(ctx)
	}
	if err == nil {
		if err := a.service.Linger(ctx); err != nil {
			a.Say("Warning: %v.", err)
		}
		a.Service = a.service.Path()
		return nil
	}
	err = fmt.Errorf("the service did not start: %w; see %s, or install with --no-service", err, a.service.Logs())
	if a.hadService {
		err = errors.Join(err, a.service.Stop(ctx))
		if (update.Probation{Program: a.Program(), Database: a.Database}).Retreat(ctx) == nil {
			a.Say("The earlier version is back.")
		}
		return errors.Join(err, a.define(ctx, a.earlier))
	}
	_ = a.service.Remove(ctx) // What kept it from starting may make part of this fail too.
	return err
}

func (a *attempt) define(ctx context.Context, i Instance) error {
	if err := a.service.Define(ctx, i.Command(), i.environ()); err != nil {
		return err
	}
	return a.service.Start(ctx)
}

func (a *attempt) awaitHealth(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, startLimit)
	defer cancel()
	for ; ctx.Err() == nil; time.Sleep(50 * time.Millisecond) {
		if version, _, err := a.Status(ctx); err == nil && version != a.Version {
			return fmt.Errorf("it kept crashing, and %s is back", version)
		} else if err == nil {
			return nil
		}
	}
	return fmt.Errorf("it did not answer within %v", startLimit)
}

// StopHint says how to stop the server on a data folder and leave its agents running.
func StopHint(data string) string {
	if process, err := node.Process(data); err == nil {
		return fmt.Sprintf("stop it with `kill %d`, which leaves its agents running", process.Pid)
	}
	return "stop it"
}
