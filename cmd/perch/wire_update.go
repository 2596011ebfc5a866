package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"perch/node"
	"perch/node/doctor"
	"perch/node/install"
	"perch/node/status"
	"perch/node/update"
)

// `make release` sets these with -ldflags -X.
var releaseURL, releaseKey, releaseChannel string

const stableChannel = "stable"

func thisBuild() update.Build {
	return update.Build{Version: buildVersion(), Channel: cmp.Or(releaseChannel, stableChannel),
		URL: cmp.Or(strings.TrimSpace(os.Getenv("PERCH_RELEASE_URL")), releaseURL), Key: releaseKey}
}

// thisProgram is the binary's own file, not a link to it.
func thisProgram() (string, error) {
	program, err := os.Executable()
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(program)
}

// prepareServe runs with the data folder locked and the database still closed.
func prepareServe(w *wiring) error {
	install.CompleteEnvironment(builtInDrivers(""))
	program, err := thisProgram()
	if err != nil {
		return err
	}
	w.updater = update.New(thisBuild(), program, func() { w.api.Topics.Changed("update") })
	if update.OnTrial() {
		return nil
	}
	if err := node.RecordProcess(w.data); err != nil {
		slog.Warn("the process id could not be recorded", "err", err)
	}
	if err := update.Recover(databasePath(w.data), program); err != nil {
		return err
	}
	probation := update.Probation{Program: program, Database: databasePath(w.data)}
	if outcome := probation.Start(w.cmd.Context(), buildVersion()); outcome != "" {
		slog.Error("this version keeps crashing; going back to the one before", "version", buildVersion())
		return become(program, os.Args, outcome)
	}
	w.run(probation.Watch)
	return nil
}

func wireUpdate(_ context.Context, w *wiring) error {
	updater := w.updater
	w.api.Update.Updater = updater
	w.run(func(ctx context.Context) {
		if updater.Run(ctx) {
			tailnet, _ := w.node.Tailnet.Status()
			w.stop(updating{onTailnet: tailnet.State == status.Running && tailnet.URL != ""})
		}
	})
	w.doctor.Add("Updates", func(context.Context) doctor.Finding {
		s := updater.Status()
		switch {
		case s.Manual != nil:
			return doctor.Info(s.Manual.Detail, s.Manual.Remedy)
		case s.Problem != nil:
			return doctor.Warn(s.Problem.Detail, s.Problem.Remedy)
		}
		return doctor.OK("%s, on the %s channel", s.Version, s.Channel)
	})
	return nil
}

// updating ends a server, but not its agents, so that a staged release can take its place.
type updating struct{ onTailnet bool }

func (updating) Error() string { return "updating" }

// serveAndUpdate serves. If an update ends that, it tries the new binary and then becomes whichever is in place, with
// the same pid, so that a terminal or a service manager notices nothing.
func serveAndUpdate(ctx context.Context, w *wiring) error {
	program, err := thisProgram()
	if err != nil {
		return err
	}
	// Unlike ctx, this still hears a signal after the update has stopped the server.
	alive, release := signal.NotifyContext(context.WithoutCancel(ctx), syscall.SIGINT, syscall.SIGTERM)
	defer release()
	context.AfterFunc(alive, release)

	giveBack := w.takeTelegramToken()
	err = serve(ctx, w)
	giveBack()
	cause, ok := errors.AsType[updating](context.Cause(ctx))
	if !ok {
		return err
	} else if err != nil {
		slog.Warn("stopping failed", "err", err)
	}
	args := os.Args
	if local, err := url.Parse(w.node.LocalURL); err == nil && w.flags.localPort == 0 {
		args = append(slices.Clone(args), "--local-port="+local.Port()) // An open app must find the server again.
	}
	outcome, err := w.updater.Swap(alive, databasePath(w.data),
		update.Trial{
			Args: args[1:], Env: os.Environ(), Tailnet: cause.onTailnet, Limit: update.TrialLimit(w.flags.holdFor),
		})
	if err != nil {
		slog.Error("the update failed", "err", err)
	} else {
		slog.Info("updated", "version", w.updater.Status().Latest)
	}
	if alive.Err() != nil {
		return nil
	}
	return become(program, args, outcome)
}

// become executes the program in place of this process, and tells it how the update ended.
func become(program string, args []string, outcome string) error {
	err := syscall.Exec(program, args, append(os.Environ(), outcome))
	return fmt.Errorf("cannot start again: %w; run `perch serve`", err)
}
