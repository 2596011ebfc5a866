package api

import (
	"context"
	"net/http"

	"perch/node/access"
	"perch/node/lan"
)

// LANServices are what the routes about the LAN door call.
type LANServices struct{ Door *lan.Door }

// LANSettings turn the LAN door on.
type LANSettings struct {
	PIN  string `json:"pin" maxLength:"100" doc:"6 to 12 digits. Spaces and hyphens do not count."`
	Port int    `json:"port,omitempty" doc:"From 1024 up. By default the last one, at first 7718."`
}

// LANSignIn is a device's request for a cookie.
type LANSignIn struct {
	PIN  string `json:"pin"`
	Name string `json:"name,omitempty" maxLength:"100" doc:"For the list of devices."`
}

type cookieReply struct {
	SetCookie http.Cookie `header:"Set-Cookie"`
}

func (r routes) lan(s LANServices, _ *Topics) {
	status := func(err error) (*body[lan.LANStatus], error) { return reply(s.Door.Status(), err) }
	handle(r, op{
		permission: access.Admin, method: "GET", path: "/lan", id: "getLAN", doc: "Get the LAN door and its devices",
	},
		func(context.Context, *struct{}) (*body[lan.LANStatus], error) { return status(nil) })
	handle(r, op{
		permission: access.Admin, method: "PUT", path: "/lan", id: "turnLANOn",
		doc: "Turn the LAN door on with a new PIN, and sign every device out",
	},
		func(ctx context.Context, in *struct{ Body LANSettings }) (*body[lan.LANStatus], error) {
			return status(s.Door.TurnOn(ctx, in.Body.PIN, in.Body.Port))
		})
	handle(r, op{
		permission: access.Admin, method: "DELETE", path: "/lan", id: "turnLANOff",
		doc: "Turn the LAN door off, and forget its PIN and devices",
	},
		func(ctx context.Context, _ *struct{}) (*body[lan.LANStatus], error) {
			return status(s.Door.TurnOff(ctx))
		})
	handle(r, op{
		permission: access.Admin, method: "POST", path: "/lan/unlock", id: "unlockLAN",
		doc: "Lift the throttle on PINs",
	},
		func(ctx context.Context, _ *struct{}) (*body[lan.LANStatus], error) {
			return status(s.Door.Unlock(ctx))
		})
	handle(r, op{
		permission: access.Admin, method: "DELETE", path: "/lan/devices/{id}", id: "revokeLANDevice",
		doc: "Sign a device out",
	},
		func(ctx context.Context, in *struct {
			ID string `path:"id"`
		}) (*body[lan.LANStatus], error) {
			return status(s.Door.Revoke(ctx, in.ID))
		})
	handle(r, op{
		permission: access.App, method: "POST", path: "/lan/sign-in", id: "signInOnLAN",
		doc: "Trade the PIN for a device cookie, at the LAN door", maxBody: 1 << 10,
	},
		func(ctx context.Context, in *struct{ Body LANSignIn }) (*cookieReply, error) {
			cookie, err := s.Door.SignIn(ctx, in.Body.PIN, in.Body.Name)
			return &cookieReply{cookie}, err
		})
}
