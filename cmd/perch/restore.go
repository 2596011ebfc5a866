package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"perch/agents/session"
	"perch/node"
	"perch/store"
)

const restartWithin = 2 * time.Minute

func newRestoreCommand(g *globals) *cobra.Command {
	const short = "Go back to a backup"
	cmd := &cobra.Command{Use: "restore (FILE | --empty)", Short: short, Args: takes(0, 1), Long: short + `.

Agents are stopped, queues are paused, and whatever was allowed without asking must be allowed again. A running perch
restarts by itself. The database that is replaced is kept.`}
	empty := cmd.Flags().Bool("empty", false,
		"start with no sessions and no settings, and keep the rest of the data folder")
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *empty == (len(args) == 1) {
			return errors.New(
				"name a backup, or give --empty, but not both; `perch backups` lists those that perch has made")
		}
		var file pathFlag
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
		return printJSON(cmd, result)
	}
	out := cmd.OutOrStdout()
	say(out, "Restored %s.", source)
	if len(staged.Report.Reset) > 0 {
		say(out, "These did not come back as they were, since you may have withdrawn them after the backup:")
	}
	for _, line := range staged.Report.Reset {
		say(out, "  %s", line)
	}
	if noneReplaced == nil {
		say(out, "To undo this, restore %s", staged.Replaced)
	}
	return nil
}

// stager prepares a database to take the place of the one at path.
type stager func(ctx context.Context, path string) (store.Staged, error)

func (g *globals) restore(ctx context.Context, source string, stage stager) (store.Staged, error) {
	server, notRunning := g.client()
	if notRunning != nil {
		claim, err := node.Claim(string(g.data))
		if err != nil {
			return store.Staged{}, err
		}
		defer claim.Close()
	}
	staged, err := stage(ctx, databasePath(string(g.data)))
	if err != nil {
		return staged, fmt.Errorf("nothing was changed, since %s cannot be restored: %w", source, err)
	}
	if notRunning != nil {
		// Holders may have outlived the last server.
		return staged, g.withoutServer(ctx, func(sessions *session.Manager, _ *store.Store) error {
			return errors.Join(sessions.Start(ctx), sessions.HaltAndClose(ctx))
		})
	}
	if err := server.call(ctx, "POST", "/api/v1/data/restart", nil, nil); err != nil && staged.Cancel() == nil {
		return staged, fmt.Errorf("nothing was changed: %w; stop perch and try again", err)
	}
	return staged, g.awaitRestart(ctx, staged)
}

func (g *globals) awaitRestart(ctx context.Context, staged store.Staged) error {
	for deadline := time.Now().Add(restartWithin); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
		if staged.Pending() {
			continue
		}
		if server, err := g.client(); err == nil && server.call(ctx, "GET", "/healthz", nil, nil) == nil {
			return nil
		}
	}
	if staged.Cancel() == nil {
		return errors.New("nothing was restored, since perch did not restart; stop it and try again")
	}
	return fmt.Errorf("the backup is restored, but perch has not come back; see its log. The replaced database is %s",
		staged.Replaced)
}
