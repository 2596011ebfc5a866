// Package feature is how a part of perch plugs into the server: as one value.
package feature

import (
	"context"

	"perch/agents"
	"perch/agents/health"
	"perch/agents/session"
)

// Feature is all that the server needs to know of one part.
type Feature struct {
	Routes []Route
	// Work starts once sessions take commands, and must return when its context ends.
	Work   []func(context.Context)
	Checks []health.Check
	// Sessions is its say in every session.
	Sessions session.Hooks
	// Events are empty payloads of the kinds that it adds to the log, and Schemas any further types that clients need.
	Events  []agents.Payload
	Schemas []any
}

// Feature lets a plain value stand where a service would.
func (f Feature) Feature() Feature { return f }
