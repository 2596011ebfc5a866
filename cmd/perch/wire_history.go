package main

import (
	"context"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"perch/agents/history"
)

func wireHistory(_ context.Context, w *wiring) error {
	service := history.New(history.Config{
		Store: w.store, Sessions: w.sessions, Accounts: w.api.Accounts.Service,
		Drivers: w.api.CustomAgents.Roster.Drivers, Environ: os.Environ(),
		Path: filepath.Join(w.data, "history.db"), HoldWord: holdWord,
		Changed: func() { w.api.Topics.Changed("history") },
	})
	w.api.History.Service = service
	w.run(service.Run)
	return nil
}

func historyCommands(g *globals) []*cobra.Command {
	return []*cobra.Command{newHistoryCommand(g), newSearchCommand(g), newHandoffCommand(g), newResumeCommand(g)}
}
