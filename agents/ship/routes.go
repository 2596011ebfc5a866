package ship

import (
	"context"

	"perch/agents/auth"
	"perch/agents/feature"
)

// StatusRequest is the request of GetStatus.
type StatusRequest struct {
	feature.InSession
	Refresh bool `query:"refresh" doc:"Ask the forge first, and look for a pull request that somebody else has opened."`
}

// TakeRequest is the request of TakeStep.
type TakeRequest struct {
	feature.Command
	Body StepRequest
}

var (
	GetStatus = feature.Endpoint[StatusRequest, ShipStatus]{
		Permission: auth.Owner, Method: "GET", Path: "/sessions/{id}/ship", ID: "getShipStatus",
		Doc: "Say where a session's work stands, and what the next step is",
	}
	GetDraft = feature.Endpoint[feature.InSession, ShipDraft]{
		Permission: auth.Owner, Method: "GET", Path: "/sessions/{id}/ship/draft", ID: "getShipDraft",
		Doc: "Get a message for the next commit, and words for a pull request",
	}
	TakeStep = feature.Endpoint[TakeRequest, ShipStatus]{
		Permission: auth.Owner, Method: "POST", Path: "/sessions/{id}/ship", ID: "takeShipStep",
		Doc: "Commit, push, open a pull request, merge, or take another step",
	}
)

// Feature plugs it into the server.
func (s *Service) Feature() feature.Feature {
	return feature.Feature{
		Work: []func(context.Context){s.run},
		Routes: []feature.Route{
			feature.Serve(GetStatus, func(ctx context.Context, in *StatusRequest) (ShipStatus, error) {
				return s.Status(ctx, in.ID, in.Refresh)
			}),
			feature.Serve(GetDraft, func(ctx context.Context, in *feature.InSession) (ShipDraft, error) {
				return s.Draft(ctx, in.ID)
			}),
			feature.Serve(TakeStep, func(ctx context.Context, in *TakeRequest) (ShipStatus, error) {
				return s.Take(ctx, in.Caller(ctx), in.ID, in.Body)
			}),
		},
	}
}
