package api

import (
	"context"

	"perch/agents/acp"
	"perch/node/access"
)

// CustomAgentServices are what its routes call.
type CustomAgentServices struct{ Roster *acp.Roster }

// CustomAgentList is the ACP agents in this machine's settings.
type CustomAgentList struct {
	Agents  []acp.CustomAgent `json:"agents"`
	Presets []acp.CustomAgent `json:"presets" doc:"Agents that are known to speak ACP."`
}

// CustomAgentRequest names an ACP agent and says how to start it.
type CustomAgentRequest struct {
	Title   string `json:"title" maxLength:"40"`
	Command string `json:"command" maxLength:"4096" doc:"The program and its arguments, quoted as in a shell."`
}

func (r routes) customAgents(s CustomAgentServices, topics *Topics) {
	handle(r, op{
		permission: access.Owner, method: "GET", path: "/custom-agents", id: "listCustomAgents",
		doc: "List the added ACP agents, and presets",
	},
		func(context.Context, *struct{}) (*body[CustomAgentList], error) {
			return reply(CustomAgentList{s.Roster.Custom(), acp.Presets()}, nil)
		})
	handle(r, op{
		permission: access.Owner, method: "POST", path: "/custom-agents", id: "putCustomAgent",
		doc: "Add an ACP agent, or replace the one with its name",
	},
		func(ctx context.Context, in *struct{ Body CustomAgentRequest }) (*body[acp.CustomAgent], error) {
			defer topics.Changed("agents")
			return reply(s.Roster.Put(ctx, in.Body.Title, in.Body.Command))
		})
	handle(r, op{
		permission: access.Owner, method: "DELETE", path: "/custom-agents/{name}", id: "removeCustomAgent",
		doc: "Remove an added agent; its sessions are kept",
	},
		func(ctx context.Context, in *struct {
			Name string `path:"name"`
		}) (*struct{}, error) {
			defer topics.Changed("agents")
			return nil, s.Roster.Remove(ctx, in.Name)
		})
}
