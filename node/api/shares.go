package api

import (
	"context"
	"net/http"
	"reflect"

	"perch/node/access"
	"perch/node/once"
	"perch/node/share"
)

// SharesServices are what the routes about share links call.
type SharesServices struct{ Shares *share.Service }

// ShareList is every live link, and all that the public can reach while there is one.
type ShareList struct {
	Shares []share.Share `json:"shares"`
	Routes []GuestRoute  `json:"routes"`
}

// GuestRoute is one route of the Funnel door.
type GuestRoute struct {
	Pattern    string            `json:"pattern"`
	Permission access.Permission `json:"permission"`
}

// InGuest is the part of a request that names a guest.
type InGuest struct {
	InSession
	Code string `path:"code" maxLength:"20"`
}

func (r routes) shares(s SharesServices, _ *Topics) {
	// The guest page takes its types from this description too.
	for _, t := range []reflect.Type{reflect.TypeFor[share.GuestFrame](), reflect.TypeFor[share.GuestPrompt]()} {
		r.huma.OpenAPI().Components.Schemas.Schema(t, true, "")
	}
	handle(r, op{
		permission: access.Owner, method: "GET", path: "/shares", id: "listShares", doc: "List the live share links",
	},
		func(context.Context, *struct{}) (*body[ShareList], error) {
			list := ShareList{Shares: s.Shares.List()}
			for _, route := range s.Shares.Routes() {
				list.Routes = append(list.Routes, GuestRoute{route.Pattern, route.Permission})
			}
			return reply(list, nil)
		})
	handle(r, op{
		permission: access.Owner, method: "GET", path: "/sessions/{id}/share", id: "getShare",
		doc: "Get a session's link, and what could be shared",
	},
		func(ctx context.Context, in *InSession) (*body[share.ShareOffer], error) {
			return reply(s.Shares.Offer(ctx, in.ID))
		})
	handle(r, op{
		permission: access.Admin, method: "POST", path: "/sessions/{id}/share", id: "createShare",
		doc: "Make a public link to a session", status: http.StatusCreated,
	},
		func(ctx context.Context, in *struct {
			Command
			Body share.NewShare
		}) (*body[*share.Share], error) {
			return reply(s.Shares.Create(ctx, once.Seed(ctx), in.ID, in.Body))
		})
	handle(r, op{
		permission: access.Owner, method: "DELETE", path: "/sessions/{id}/share", id: "revokeShare",
		doc: "Revoke a session's link",
	},
		func(ctx context.Context, in *InSession) (*struct{}, error) { return nil, s.Shares.Revoke(ctx, in.ID) })
	handle(r, op{
		permission: access.Admin, method: "PUT", path: "/sessions/{id}/share/guests/{code}", id: "approveGuest",
		doc: "Let the guest with a code prompt",
	},
		func(ctx context.Context, in *InGuest) (*struct{}, error) {
			return nil, s.Shares.Decide(ctx, in.ID, in.Code, true)
		})
	handle(r, op{
		permission: access.Owner, method: "DELETE", path: "/sessions/{id}/share/guests/{code}", id: "removeGuest",
		doc: "Turn a guest away, who can then only watch",
	},
		func(ctx context.Context, in *InGuest) (*struct{}, error) {
			return nil, s.Shares.Decide(ctx, in.ID, in.Code, false)
		})
}
