package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"perch/cmd/perch/cli"
	"perch/node"
	"perch/node/install"
	"perch/node/status"
	"perch/node/update"
)

// prepareServe runs with the data folder locked and the database still closed.
func prepareServe(w *server) error {
	install.CompleteEnvironment(w.Drivers)
	program, err := cli.ThisProgram()
	if err != nil {
		return err
	}
	w.updater = update.New(w.Build, program, w.topics.Of("update"))
	if update.OnTrial() {
		return nil
	}
	if err := node.RecordProcess(w.dir()); err != nil {
		slog.Warn("the process id could not be recorded", "err", err)
	}
	if err := update.Recover(w.Database(), program); err != nil {
		return err
	}
	probation := update.Probation{Program: program, Database: w.Database()}
	if outcome := probation.Start(w.cmd.Context(), w.Build.Version); outcome != "" {
		slog.Error("this version keeps crashing; going back to the one before", "version", w.Build.Version)
		return become(program, os.Args, outcome)
	}
	use(w, background(probation.Watch))
	return nil
}

// updating ends a server, but not its agents, so that a staged release can take its place.
type updating struct{ onTailnet bool }

func (updating) Error() string { return "updating" }

// serveAndUpdate serves. If an update ends that, it tries the new binary and then becomes whichever is in place, with
// the same pid, so that a terminal or a service manager notices nothing.
func serveAndUpdate(ctx context.Context, w *server) error {
	program, err := cli.ThisProgram()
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
	if local, err := url.Parse(w.node.LocalURL); err == nil && w.flags.LocalPort == 0 {
		args = append(slices.Clone(args), "--local-port="+local.Port()) // An open app must find the server again.
	}
	outcome, err := w.updater.Swap(alive, w.Database(),
		update.Trial{
			Args: args[1:], Env: os.Environ(), Tailnet: cause.onTailnet, Limit: update.TrialLimit(w.flags.HoldFor),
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

// stopForUpdate ends the server once a release is staged.
func (w *server) stopForUpdate() {
	now := w.tailnetNow()
	w.stop(updating{onTailnet: now.State == status.Running && now.URL != ""})
}
