package share

import (
	"context"
	"net/http"

	"perch/agents/auth"
	"perch/agents/feature"
	"perch/node/once"
)

// ShareList is every live link, and all that the public can reach while there is one.
type ShareList struct {
	Shares []Share      `json:"shares"`
	Routes []GuestRoute `json:"routes"`
}

// GuestRoute is one route of the Funnel door.
type GuestRoute struct {
	Pattern    string          `json:"pattern"`
	Permission auth.Permission `json:"permission"`
}

// InGuest is the part of a request that names a guest.
type InGuest struct {
	feature.InSession
	Code string `path:"code" maxLength:"20"`
}

// CreateShareRequest is the request of CreateShare.
type CreateShareRequest struct {
	feature.Command
	Body NewShare
}

var CreateShare = feature.Endpoint[CreateShareRequest, *Share]{
	Permission: auth.Admin, Method: "POST", Path: "/sessions/{id}/share", ID: "createShare",
	Doc: "Make a public link to a session", Status: http.StatusCreated,
}

var RevokeShare = feature.Endpoint[feature.InSession, feature.Nothing]{
	Permission: auth.Owner, Method: "DELETE", Path: "/sessions/{id}/share", ID: "revokeShare",
	Doc: "Revoke a session's link",
}

func (s *Service) routes() []feature.Route {
	return []feature.Route{
		feature.Handle(feature.Op{
			Permission: auth.Owner, Method: "GET", Path: "/shares", ID: "listShares", Doc: "List the live share links",
		}, func(context.Context, *struct{}) (ShareList, error) {
			list := ShareList{Shares: s.List()}
			for _, route := range s.Routes() {
				list.Routes = append(list.Routes, GuestRoute{route.Pattern, route.Permission})
			}
			return list, nil
		}),
		feature.Handle(feature.Op{
			Permission: auth.Owner, Method: "GET", Path: "/sessions/{id}/share", ID: "getShare",
			Doc: "Get a session's link, and what could be shared",
		}, func(ctx context.Context, in *feature.InSession) (ShareOffer, error) {
			return s.Offer(ctx, in.ID)
		}),
		feature.Serve(CreateShare, func(ctx context.Context, in *CreateShareRequest) (*Share, error) {
			return s.Create(ctx, once.Seed(ctx), in.ID, in.Body)
		}),
		feature.Serve(RevokeShare, func(ctx context.Context, in *feature.InSession) (feature.Nothing, error) {
			return nil, s.Revoke(ctx, in.ID)
		}),
		feature.Handle(feature.Op{
			Permission: auth.Admin, Method: "PUT", Path: "/sessions/{id}/share/guests/{code}", ID: "approveGuest",
			Doc: "Let the guest with a code prompt",
		}, func(ctx context.Context, in *InGuest) (feature.Nothing, error) {
			return nil, s.Decide(ctx, in.ID, in.Code, true)
		}),
		feature.Handle(feature.Op{
			Permission: auth.Owner, Method: "DELETE", Path: "/sessions/{id}/share/guests/{code}", ID: "removeGuest",
			Doc: "Turn a guest away, who can then only watch",
		}, func(ctx context.Context, in *InGuest) (feature.Nothing, error) {
			return nil, s.Decide(ctx, in.ID, in.Code, false)
		}),
	}
}
