package api

import (
	"context"
	"time"

	"perch/agents"
	"perch/agents/session"
	"perch/node/access"
)

// AgentList is the agents that this machine knows.
type AgentList struct {
	Agents []session.Agent `json:"agents"`
}

// InstallationList is what this machine has of each agent.
type InstallationList struct {
	Installations []session.Installation `json:"installations"`
}

func (r routes) agents(m *session.Manager) {
	handle(r, op{
		permission: access.Owner, method: "GET", path: "/agents/installations", id: "listInstallations",
		doc: "Get each agent's path, version and login, at most a minute old",
	},
		func(context.Context, *struct{}) (*body[InstallationList], error) {
			return reply(InstallationList{m.Installations(time.Minute)}, nil)
		})
	handle(r, op{
		permission: access.Owner, method: "GET", path: "/agents", id: "listAgents",
		doc: "List agents and what they support",
	},
		func(ctx context.Context, _ *struct{}) (*body[AgentList], error) {
			list, err := m.Agents(ctx)
			return reply(AgentList{list}, err)
		})
	handle(r, op{permission: access.Owner, method: "POST", path: "/agents/stop", id: "stopAgents",
		doc:      "End every agent's process; queued prompts are kept",
		tolerant: true},
		func(ctx context.Context, _ *struct{}) (*struct{}, error) { return nil, m.Halt(ctx) })
	handle(r, op{
		permission: access.Owner, method: "GET", path: "/sessions/{id}/catalog", id: "getCatalog",
		doc: "List a session's models and slash commands",
	},
		func(ctx context.Context, in *InSession) (*body[agents.Catalog], error) {
			return reply(m.Catalog(ctx, in.ID))
		})
}
