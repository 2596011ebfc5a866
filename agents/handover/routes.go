package handover

import (
	"context"

	"perch/agents"
	"perch/agents/auth"
	"perch/agents/feature"
)

// SwitchRequest is the request of SwitchAgent.
type SwitchRequest struct {
	feature.Command
	Body AgentChoice
}

var SwitchAgent = feature.Endpoint[SwitchRequest, agents.Reply]{
	Permission: auth.Owner, Method: "POST", Path: "/sessions/{id}/switch", ID: "switchAgent",
	Doc: "Go on with another agent, which is told what has happened",
}

var GetOrder = feature.Endpoint[struct{}, AgentOrder]{
	Permission: auth.Owner, Method: "GET", Path: "/failover", ID: "getFailover",
	Doc: "List the agents that take over when a quota is spent",
}

var SetOrder = feature.Endpoint[feature.Body[AgentOrder], AgentOrder]{
	Permission: auth.Owner, Method: "PUT", Path: "/failover", ID: "setFailover",
	Doc: "Choose the agents that take over when a quota is spent, and their order",
}

// Feature plugs it into the server.
func (s *Service) Feature() feature.Feature {
	return feature.Feature{Work: []func(context.Context){s.run}, Routes: []feature.Route{
		feature.Serve(SwitchAgent, func(ctx context.Context, in *SwitchRequest) (agents.Reply, error) {
			return s.Switch(ctx, in.Caller(ctx), in.ID, in.Body, nil)
		}),
		feature.Serve(GetOrder, func(ctx context.Context, _ *struct{}) (AgentOrder, error) { return s.order(ctx) }),
		feature.Serve(SetOrder, func(ctx context.Context, in *feature.Body[AgentOrder]) (AgentOrder, error) {
			return s.setOrder(ctx, in.Body)
		}),
	}}
}
