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
	return fileCommand("restore FILE", "Go back to a backup",
		"Agents are stopped and queues are paused. A running perch restarts by itself. The database that is replaced is kept.",
		func(cmd *cobra.Command, file string, asJSON bool) error {
			staged, err := g.restore(cmd.Context(), file)
			if err != nil {
				return err
			}
			result := map[string]string{"epoch": staged.Epoch}
			if _, err := os.Stat(staged.Replaced); err == nil {
				result["replaced"] = staged.Replaced
			}
			if asJSON {
				return printJSON(cmd, result)
			}
			say(cmd.OutOrStdout(), "Restored %s. Agents are stopped, and queues wait until you continue them.", file)
			if result["replaced"] != "" {
				say(cmd.OutOrStdout(), "To undo this, restore %s", staged.Replaced)
			}
			return nil
		})
}

func (g *globals) restore(ctx context.Context, file string) (store.Staged, error) {
	server, notRunning := g.client()
	if notRunning != nil {
		claim, err := node.Claim(string(g.data))
		if err != nil {
			return store.Staged{}, err
		}
		defer claim.Close()
	}
	staged, err := store.StageRestore(ctx, databasePath(string(g.data)), file)
	if err != nil {
		return staged, fmt.Errorf("nothing was changed, since %s cannot be restored: %w", file, err)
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
	return fmt.Errorf("the backup is restored, but perch has not come back; see its log. The replaced database is %s", staged.Replaced)
}
