package machinecmd

import (
	"context"
	"errors"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"

	"perch/agents/feature"
	"perch/cmd/perch/cli"
	"perch/node/update"
)

// restartLimit outlasts the longest trial, and the copy of a large database before it.
const restartLimit = 15 * time.Minute

func (g Commands) Update() *cobra.Command {
	cmd := &cobra.Command{
		Use: "update", Short: "Update to the latest release; running agents carry on", Args: cobra.NoArgs,
	}
	checkOnly := cmd.Flags().Bool("check", false, "only say whether there is a newer release")
	asJSON := cli.JSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		out := cmd.OutOrStdout()
		if *asJSON {
			out = io.Discard
		}
		run := updateStopped
		if _, err := g.Client(); err == nil {
			run = updateRunning
		}
		status, err := run(cmd.Context(), g, out, *checkOnly)
		switch {
		case err != nil:
			return err
		case *asJSON:
			return cli.PrintJSON(cmd, status)
		case status.Available:
			cli.Say(out, "perch %s is available; this is %s. `perch update` installs it.",
				status.Latest, status.Version)
		default:
			cli.Say(out, "perch %s is the latest on the %s channel.", status.Version, status.Channel)
		}
		return nil
	}
	return cmd
}

// updateRunning has the server update itself, and follows it through its restart.
func updateRunning(
	ctx context.Context, g Commands, out io.Writer, checkOnly bool,
) (status update.UpdateStatus, err error) {
	call := func(e feature.Endpoint[struct{}, update.UpdateStatus]) (err error) {
		var now update.UpdateStatus
		if err = e.Call(ctx, g, struct{}{}, &now); err == nil {
			status = now
		}
		return err
	}
	if checkOnly {
		err = call(update.CheckForUpdate)
		return status, err
	} else if err := call(update.StartUpdate); err != nil || status.Stage == update.StageIdle {
		return status, err
	}
	from, to := status.Version, status.Latest
	cli.Say(out, "Downloading perch %s.", to)
	heard, restarting := time.Now(), false
	for status.Stage != update.StageIdle {
		time.Sleep(100 * time.Millisecond)
		err := call(update.GetUpdate)
		if err == nil {
			heard = time.Now()
		} else if time.Since(heard) > restartLimit {
			return status, errors.New("the server has not come back; `perch logs` says why")
		}
		if !restarting && (err != nil || status.Stage == update.StageRestarting) {
			restarting = true
			cli.Say(out, "Trying it. Agents carry on meanwhile.")
		}
	}
	if status.Problem != nil {
		return status, status.Problem
	} else if status.Version == from {
		return status,
			errors.New("the server was stopped during the update, and nothing was changed; run `perch update` again")
	}
	cli.Say(out, "Updated from %s to %s.", from, status.Version)
	return status, nil
}

// updateStopped updates this binary while no server runs.
func updateStopped(
	ctx context.Context, g Commands, out io.Writer, checkOnly bool,
) (status update.UpdateStatus, err error) {
	program, err := cli.ThisProgram()
	if err != nil {
		return status, err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var updater *update.Updater
	updater = update.New(g.Build, program, func() {
		if updater.Status().Problem != nil {
			cancel()
		}
	})
	if checkOnly {
		return updater.Check(ctx)
	} else if status, err = updater.Start(ctx); err != nil || !status.Available {
		return status, err
	}
	cli.Say(out, "Downloading perch %s.", status.Latest)
	if !updater.Run(ctx) {
		return status, updater.Status().Problem
	}
	trial := update.Trial{
		Args: []string{"serve", "--data", string(g.Data), "--local-port", "0"}, Env: os.Environ(),
		Limit: update.TrialLimit(time.Hour),
	}
	if _, err := updater.Swap(ctx, g.Database(), trial); err != nil {
		return status, err
	}
	cli.Say(out, "Updated from %s to %s.", status.Version, status.Latest)
	return update.UpdateStatus{
		Version: status.Latest, Channel: status.Channel, Latest: status.Latest, Stage: update.StageIdle,
		UpdatedFrom: status.Version,
	}, nil
}
