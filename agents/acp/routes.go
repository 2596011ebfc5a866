package acp

import (
	"context"

	"perch/agents/auth"
	"perch/agents/feature"
)

// CustomAgentList is the ACP agents in this machine's settings.
type CustomAgentList struct {
	Agents  []CustomAgent `json:"agents"`
	Presets []CustomAgent `json:"presets" doc:"Agents that are known to speak ACP."`
}

// CustomAgentRequest names an ACP agent and says how to start it.
type CustomAgentRequest struct {
	Title   string `json:"title" maxLength:"40"`
	Command string `json:"command" maxLength:"4096" doc:"The program and its arguments, quoted as in a shell."`
	Replace *bool  `json:"replace,omitempty" doc:"Whether it may replace the agent that has its name. By default, only one with exactly this title."`
}

// Routes change the roster. changed is called after each change.
func (r *Roster) Routes(changed func()) []feature.Route {
	return []feature.Route{
		feature.Handle(feature.Op{
			Permission: auth.Owner, Method: "GET", Path: "/custom-agents", ID: "listCustomAgents",
			Doc: "List the added ACP agents, and presets",
		}, func(context.Context, *struct{}) (CustomAgentList, error) {
			return CustomAgentList{r.Custom(), Presets()}, nil
		}),
		feature.Handle(feature.Op{
			Permission: auth.Owner, Method: "POST", Path: "/custom-agents", ID: "putCustomAgent",
			Doc: "Add an ACP agent, or replace the one with its name",
		}, func(ctx context.Context, in *feature.Body[CustomAgentRequest]) (CustomAgent, error) {
			defer changed()
			return r.Put(ctx, in.Body)
		}),
		feature.Handle(feature.Op{
			Permission: auth.Owner, Method: "DELETE", Path: "/custom-agents/{name}", ID: "removeCustomAgent",
			Doc: "Remove an added agent; its sessions are kept",
		}, func(ctx context.Context, in *struct {
			Name string `path:"name"`
		}) (feature.Nothing, error) {
			defer changed()
			return nil, r.Remove(ctx, in.Name)
		}),
	}
}
