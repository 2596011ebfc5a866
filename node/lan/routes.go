package lan

import (
	"context"
	"net/http"

	"perch/agents/auth"
	"perch/agents/feature"
)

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

var GetLAN = feature.Endpoint[struct{}, LANStatus]{
	Permission: auth.Admin, Method: "GET", Path: "/lan", ID: "getLAN", Doc: "Get the LAN door and its devices",
}

var TurnLANOn = feature.Endpoint[feature.Body[LANSettings], LANStatus]{
	Permission: auth.Admin, Method: "PUT", Path: "/lan", ID: "turnLANOn",
	Doc: "Turn the LAN door on with a new PIN, and sign every device out",
}

var TurnLANOff = feature.Endpoint[struct{}, LANStatus]{
	Permission: auth.Admin, Method: "DELETE", Path: "/lan", ID: "turnLANOff",
	Doc: "Turn the LAN door off, and forget its PIN and devices",
}

var UnlockLAN = feature.Endpoint[struct{}, LANStatus]{
	Permission: auth.Admin, Method: "POST", Path: "/lan/unlock", ID: "unlockLAN", Doc: "Lift the throttle on PINs",
}

// RevokeLANDeviceRequest is the request of RevokeLANDevice.
type RevokeLANDeviceRequest struct {
	ID string `path:"id"`
}

var RevokeLANDevice = feature.Endpoint[RevokeLANDeviceRequest, LANStatus]{
	Permission: auth.Admin, Method: "DELETE", Path: "/lan/devices/{id}", ID: "revokeLANDevice",
	Doc: "Sign a device out",
}

func (d *Door) routes() []feature.Route {
	status := func(err error) (LANStatus, error) { return d.Status(), err }
	return []feature.Route{
		feature.Serve(GetLAN, func(context.Context, *struct{}) (LANStatus, error) { return status(nil) }),
		feature.Serve(TurnLANOn, func(ctx context.Context, in *feature.Body[LANSettings]) (LANStatus, error) {
			return status(d.TurnOn(ctx, in.Body.PIN, in.Body.Port))
		}),
		feature.Serve(TurnLANOff, func(ctx context.Context, _ *struct{}) (LANStatus, error) {
			return status(d.TurnOff(ctx))
		}),
		feature.Serve(UnlockLAN, func(ctx context.Context, _ *struct{}) (LANStatus, error) {
			return status(d.Unlock(ctx))
		}),
		feature.Serve(RevokeLANDevice, func(ctx context.Context, in *RevokeLANDeviceRequest) (LANStatus, error) {
			return status(d.Revoke(ctx, in.ID))
		}),
		feature.Handle(feature.Op{
			Permission: auth.App, Method: "POST", Path: "/lan/sign-in", ID: "signInOnLAN",
			Doc: "Trade the PIN for a device cookie, at the LAN door", MaxBody: 1 << 10,
		}, func(ctx context.Context, in *feature.Body[LANSignIn]) (cookieReply, error) {
			cookie, err := d.SignIn(ctx, in.Body.PIN, in.Body.Name)
			return cookieReply{cookie}, err
		}),
	}
}

func (c cookieReply) Reply() *feature.Reply {
	return &feature.Reply{SetCookie: c.SetCookie.String(), Body: []byte{}}
}
