package machinecmd

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"perch/agents/session"
	"perch/cmd/perch/cli"
	"perch/node"
	"perch/node/backups"
	"perch/store"
)

const restartWithin = 2 * time.Minute

func (g Commands) Restore() *cobra.Command {
	const short = "Go back to a backup"
	cmd := &cobra.Command{Use: "restore (FILE | --empty)", Short: short, Args: cli.Takes(0, 1), Long: short + `.

Agents are stopped, queues are paused, and whatever was allowed without asking must be allowed again. A running perch
restarts by itself. The database that is replaced is kept.`}
	empty := cmd.Flags().Bool("empty", false,
		"start with no sessions and no settings, and keep the rest of the data folder")
	asJSON := cli.JSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *empty == (len(args) == 1) {
			return errors.New(
				"name a backup, or give --empty, but not both; `perch backups` lists those that perch has made")
		}
		var file cli.Path
		source, stage := "an empty database", store.StageEmpty
		if !*empty {
			if err := file.Set(args[0]); err != nil {
				return err
			}
			source = string(file)
			stage = func(ctx context.Context, path string) (store.Staged, error) {
				return store.StageRestore(ctx, path, source)
			}
		}
		staged, err := g.restore(cmd.Context(), source, stage)
		if err != nil {
			return err
		}
		return sayRestored(cmd, source, staged, *asJSON)
	}
	return cmd
}

func sayRestored(cmd *cobra.Command, source string, staged store.Staged, asJSON bool) error {
	result := map[string]any{"epoch": staged.Epoch, "reset": staged.Report.Reset}
	_, noneReplaced := os.Stat(staged.Replaced)
	if noneReplaced == nil {
		result["replaced"] = staged.Replaced
	}
	if asJSON {
		return cli.PrintJSON(cmd, result)
	}
	out := cmd.OutOrStdout()
	cli.Say(out, "Restored %s.", source)
	if len(staged.Report.Reset) > 0 {
		cli.Say(out, "These did not come back as they were, since you may have withdrawn them after the backup:")
	}
	for _, line := range staged.Report.Reset {
		cli.Say(out, "  %s", line)
	}
	if noneReplaced == nil {
		cli.Say(out, "To undo this, restore %s", staged.Replaced)
	}
	return nil
}

// stager prepares a database to take the place of the one at path.
type stager func(ctx context.Context, path string) (store.Staged, error)

func (g Commands) restore(ctx context.Context, source string, stage stager) (store.Staged, error) {
	server, notRunning := g.Client()
	if notRunning != nil {
		claim, err := node.Claim(string(g.Data))
		if err != nil {
			return store.Staged{}, err
		}
		defer claim.Close()
	}
	staged, err := stage(ctx, g.Database())
	if err != nil {
		return staged, fmt.Errorf("nothing was changed, since %s cannot be restored: %w", source, err)
	}
	if notRunning != nil {
		// Holders may have outlived the last server.
		return staged, g.WithoutServer(ctx, func(sessions *session.Manager, _ *store.Store) error {
			return errors.Join(sessions.Start(ctx), sessions.HaltAndClose(ctx))
		})
	}
	if err := backups.RestartForRestore.Call(ctx, server, struct{}{}, nil); err != nil && staged.Cancel() == nil {
		return staged, fmt.Errorf("nothing was changed: %w; stop perch and try again", err)
	}
	return staged, g.awaitRestart(ctx, staged)
}

func (g Commands) awaitRestart(ctx context.Context, staged store.Staged) error {
	for deadline := time.Now().Add(restartWithin); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
		if staged.Pending() {
			continue
		}
		if g.Do(ctx, "GET", "/healthz", nil, nil) == nil {
			return nil
		}
	}
	if staged.Cancel() == nil {
		return errors.New("nothing was restored, since perch did not restart; stop it and try again")
	}
	return fmt.Errorf("the backup is restored, but perch has not come back; see its log. The replaced database is %s",
		staged.Replaced)
}
