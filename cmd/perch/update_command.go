package main

import (
	"context"
	"errors"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"

	"perch/node/update"
)

// restartLimit outlasts the longest trial, and the copy of a large database before it.
const restartLimit = 15 * time.Minute

func newUpdateCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{
		Use: "update", Short: "Update to the latest release; running agents carry on", Args: cobra.NoArgs,
	}
	checkOnly := cmd.Flags().Bool("check", false, "only say whether there is a newer release")
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		out := cmd.OutOrStdout()
		if *asJSON {
			out = io.Discard
		}
		run := updateStopped
		if _, err := g.client(); err == nil {
			run = updateRunning
		}
		status, err := run(cmd.Context(), g, out, *checkOnly)
		switch {
		case err != nil:
			return err
		case *asJSON:
			return printJSON(cmd, status)
		case status.Available:
			say(out, "perch %s is available; this is %s. `perch update` installs it.", status.Latest, status.Version)
		default:
			say(out, "perch %s is the latest on the %s channel.", status.Version, status.Channel)
		}
		return nil
	}
	return cmd
}

// updateRunning has the server update itself, and follows it through its restart.
func updateRunning(
	ctx context.Context, g *globals, out io.Writer, checkOnly bool,
) (status update.UpdateStatus, err error) {
	call := func(method, path string) error {
		server, err := g.client() // The port may change with the restart.
		if err != nil {
			return err
		}
		var now update.UpdateStatus
		if err = server.call(ctx, method, "/api/v1/update"+path, nil, &now); err == nil {
			status = now
		}
		return err
	}
	if checkOnly {
		err = call("POST", "/check")
		return status, err
	} else if err := call("POST", ""); err != nil || status.Stage == update.StageIdle {
		return status, err
	}
	from, to := status.Version, status.Latest
	say(out, "Downloading perch %s.", to)
	heard, restarting := time.Now(), false
	for status.Stage != update.StageIdle {
		time.Sleep(100 * time.Millisecond)
		err := call("GET", "")
		if err == nil {
			heard = time.Now()
		} else if time.Since(heard) > restartLimit {
			return status, errors.New("the server has not come back; `perch logs` says why")
		}
		if !restarting && (err != nil || status.Stage == update.StageRestarting) {
			restarting = true
			say(out, "Trying it. Agents carry on meanwhile.")
		}
	}
	if status.Problem != nil {
		return status, status.Problem
	} else if status.Version == from {
		return status,
			errors.New("the server was stopped during the update, and nothing was changed; run `perch update` again")
	}
	say(out, "Updated from %s to %s.", from, status.Version)
	return status, nil
}

// updateStopped updates this binary while no server runs.
func updateStopped(
	ctx context.Context, g *globals, out io.Writer, checkOnly bool,
) (status update.UpdateStatus, err error) {
	program, err := thisProgram()
	if err != nil {
		return status, err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var updater *update.Updater
	updater = update.New(thisBuild(), program, func() {
		if updater.Status().Problem != nil {
			cancel()
		}
	})
	if checkOnly {
		return updater.Check(ctx)
	} else if status, err = updater.Start(ctx); err != nil || !status.Available {
		return status, err
	}
	say(out, "Downloading perch %s.", status.Latest)
	if !updater.Run(ctx) {
		return status, updater.Status().Problem
	}
	trial := update.Trial{
		Args: []string{"serve", "--data", string(g.data), "--local-port", "0"}, Env: os.Environ(),
		Limit: update.TrialLimit(time.Hour),
	}
	if _, err := updater.Swap(ctx, databasePath(string(g.data)), trial); err != nil {
		return status, err
	}
	say(out, "Updated from %s to %s.", status.Version, status.Latest)
	return update.UpdateStatus{
		Version: status.Latest, Channel: status.Channel, Latest: status.Latest, Stage: update.StageIdle,
		UpdatedFrom: status.Version,
	}, nil
}
