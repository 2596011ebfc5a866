package api

import (
	"context"
	"net/http"

	"perch/node/access"
)

// LocalCode is the one-time code that `perch open` puts in a URL's fragment.
type LocalCode struct {
	Code string `json:"code" maxLength:"100"`
}

// LocalToken opens the loopback door.
type LocalToken struct {
	Token string `json:"token"`
}

func (r routes) local(s MachineServices) {
	handle(r, op{
		permission: access.Admin, method: "POST", path: "/local/code", id: "newLocalCode",
		doc: "Get a one-time address that signs a browser in on loopback",
	},
		func(context.Context, *struct{}) (*body[Link], error) {
			return reply(Link{s.LocalURL + "/#code=" + s.Loopback.NewCode()}, nil)
		})
	handle(r, op{
		permission: access.App, method: "POST", path: "/local/token", id: "tradeLocalCode",
		doc: "Trade a one-time code for the local token", maxBody: 1 << 10,
	},
		func(ctx context.Context, in *struct{ Body LocalCode }) (*body[LocalToken], error) {
			if access.PrincipalOf(ctx).Door == access.DoorLoopback {
				if token, ok := s.Loopback.Trade(in.Body.Code); ok {
					return reply(LocalToken{token}, nil)
				}
			}
			return nil, &access.Refusal{Status: http.StatusUnauthorized, Code: "wrong_code",
				Detail: "This sign-in link has been used or has expired.", Remedy: "Run `perch open` again."}
		})
}
