package main

import (
	"context"

	"perch/agents"
	"perch/agents/acp"
	"perch/agents/claude"
	"perch/agents/codex"
	"perch/agents/session"
)

// builtInDrivers has the default agent first. program is this binary, and may be empty if no agent will be started.
func builtInDrivers(program string) []agents.Driver {
	return []agents.Driver{claude.New(), acp.OpenCode{Relay: []string{program, relayWord}}, codex.Driver{}}
}

func wireDrivers(ctx context.Context, w *wiring, config *session.Config) error {
	roster, err := acp.LoadRoster(ctx, w.store, builtInDrivers(config.Launcher[0])...)
	config.Drivers, w.api.CustomAgents.Roster = roster.Drivers, roster
	return err
}
