package main

import (
	"context"

	"perch/agents/acp"
	"perch/agents/claude"
	"perch/agents/codex"
	"perch/agents/session"
)

func wireDrivers(ctx context.Context, w *wiring, config *session.Config) error {
	openCode := acp.OpenCode{Relay: []string{config.Launcher[0], relayWord}}
	roster, err := acp.LoadRoster(ctx, w.store, claude.New(), openCode, codex.Driver{})
	config.Drivers, w.api.CustomAgents.Roster = roster.Drivers, roster
	return err
}
