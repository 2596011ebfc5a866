package main

import (
	"context"

	"perch/agents"
	"perch/agents/claude"
	"perch/agents/session"
)

func wireDrivers(_ context.Context, _ *wiring, config *session.Config) error {
	config.Drivers = func() []agents.Driver { return []agents.Driver{claude.New()} }
	return nil
}
