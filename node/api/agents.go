package api

import (
	"context"
	"time"

	"perch/agents"
	"perch/agents/auth"
	"perch/agents/feature"
	"perch/agents/installed"
	"perch/agents/session"
)

// AgentList is the agents that this machine knows.
type AgentList struct {
	Agents []installed.Agent `json:"agents"`
}

// InstallationList is what this machine has of each agent.
type InstallationList struct {
	Installations []installed.Installation `json:"installations"`
}

var ListAgents = feature.Endpoint[struct{}, AgentList]{
	Permission: auth.Owner, Method: "GET", Path: "/agents", ID: "listAgents", Doc: "List agents and what they support",
}

var StopAgents = feature.Endpoint[struct{}, feature.Nothing]{
	Permission: auth.Owner, Method: "POST", Path: "/agents/stop", ID: "stopAgents",
	Doc: "End every agent's process; queued prompts are kept", Tolerant: true,
}

func agentRoutes(m *session.Manager) []feature.Route {
	return []feature.Route{
		feature.Handle(feature.Op{
			Permission: auth.Owner, Method: "GET", Path: "/agents/installations", ID: "listInstallations",
			Doc: "Get each agent's path, version and login, at most a minute old",
		}, func(context.Context, *struct{}) (InstallationList, error) {
			return InstallationList{m.Agents.Installations(time.Minute)}, nil
		}),
		feature.Serve(ListAgents, func(ctx context.Context, _ *struct{}) (AgentList, error) {
			list, err := m.Agents.List(ctx)
			return AgentList{list}, err
		}),
		feature.Serve(StopAgents, func(ctx context.Context, _ *struct{}) (feature.Nothing, error) {
			return nil, m.Halt(ctx)
		}),
		feature.Handle(feature.Op{
			Permission: auth.Owner, Method: "GET", Path: "/sessions/{id}/catalog", ID: "getCatalog",
			Doc: "List a session's models and slash commands",
		}, func(ctx context.Context, in *feature.InSession) (agents.Catalog, error) {
			return m.Catalog(ctx, in.ID)
		}),
	}
}
