package doctor

import (
	"context"
	"slices"

	"perch/agents/auth"
	"perch/agents/feature"
	"perch/agents/health"
	"perch/agents/installed"
	"perch/node/status"
	"perch/store"
)

var Examine = feature.Endpoint[struct{}, Checkup]{
	Permission: auth.Owner, Method: "POST", Path: "/doctor", ID: "examine",
	Doc: "Run every health check, which changes nothing", Harmless: true,
}

// Routes run the checks of all features.
func Routes(checks []health.Check) []feature.Route {
	return []feature.Route{
		feature.Serve(Examine, func(ctx context.Context, _ *struct{}) (Checkup, error) {
			return examine(ctx, checks), nil
		}),
	}
}

// Machine has the checks of the machine itself.
func Machine(tailnet func() status.Tailnet, agents *installed.Agents, db *store.Store, data string) feature.Feature {
	return feature.Feature{Checks: slices.Concat(
		[]health.Check{
			{Subject: "Tailnet", Run: func(context.Context) []health.Finding { return Tailnet(tailnet()) }},
			{Subject: "Agents", Run: func(context.Context) []health.Finding { return Agents(agents.Installations(0)) }},
		},
		health.One("Disk", func(ctx context.Context) health.Finding { return Disk(ctx, data) }),
		health.One("Database", func(ctx context.Context) health.Finding { return Database(ctx, db) }),
		folderChecks(),
	)}
}
