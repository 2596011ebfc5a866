package api

import (
	"context"
	"net/http"

	"perch/agents"
	"perch/agents/auth"
	"perch/agents/feature"
	"perch/node/access"
	"perch/node/status"
)

// ThisMachine is what the routes about this machine call.
type ThisMachine struct {
	Name, Version, LocalURL string
	Router                  *access.Router
	Loopback                *access.Loopback
	Damaged                 func() bool // whether the database is
	Tailnet                 interface {
		Status() (status.Tailnet, <-chan struct{})
		Login(context.Context) (string, error)
	}
}

// Machine is this machine.
type Machine struct {
	Name     string          `json:"name"`
	Version  string          `json:"version"`
	LocalURL string          `json:"local_url"`
	Tailnet  status.Tailnet  `json:"tailnet"`
	Problem  *agents.Problem `json:"problem,omitempty" doc:"What is wrong with its data."`
}

// Link is a page to open.
type Link struct {
	URL string `json:"url"`
}

// RouteTable is every route that the doors serve, the app's and the classic API's too.
type RouteTable struct {
	Routes []RouteEntry `json:"routes"`
}

// RouteEntry is a route and what it asks of its caller.
type RouteEntry struct {
	Pattern    string          `json:"pattern"`
	Permission auth.Permission `json:"permission"`
}

// LocalCode is the one-time code that `perch open` puts in a URL's fragment.
type LocalCode struct {
	Code string `json:"code" maxLength:"100"`
}

// LocalToken opens the loopback door.
type LocalToken struct {
	Token string `json:"token"`
}

var GetMachine = feature.Endpoint[struct{}, Machine]{
	Permission: auth.Owner, Method: "GET", Path: "/machine", ID: "getMachine",
	Doc: "Get this machine and the state of its tailnet node",
}

var LogIn = feature.Endpoint[struct{}, Link]{
	Permission: auth.Admin, Method: "POST", Path: "/machine/login", ID: "logIn",
	Doc: "Start the interactive tailnet login",
}

var NewLocalCode = feature.Endpoint[struct{}, Link]{
	Permission: auth.Admin, Method: "POST", Path: "/local/code", ID: "newLocalCode",
	Doc: "Get a one-time address that signs a browser in on loopback",
}

func (s ThisMachine) routes() []feature.Route {
	return []feature.Route{
		feature.Serve(GetMachine, func(ctx context.Context, _ *struct{}) (Machine, error) {
			tailnet, _ := s.Tailnet.Status()
			if !auth.PrincipalOf(ctx).Can(auth.Admin) {
				tailnet.LoginURL = "" // Whoever opens it first can claim the machine.
			}
			machine := Machine{Name: s.Name, Version: s.Version, LocalURL: s.LocalURL, Tailnet: tailnet}
			if s.Damaged() {
				machine.Problem = agents.Damaged()
			}
			return machine, nil
		}),
		feature.Serve(LogIn, func(ctx context.Context, _ *struct{}) (Link, error) {
			url, err := s.Tailnet.Login(ctx)
			return Link{url}, err
		}),
		feature.Handle(feature.Op{
			Permission: auth.Owner, Method: "GET", Path: "/routes", ID: "listRoutes",
			Doc: "List every route with the permission that it needs",
		}, func(context.Context, *struct{}) (RouteTable, error) {
			var table RouteTable
			for _, route := range s.Router.Routes() {
				table.Routes = append(table.Routes, RouteEntry{route.Pattern, route.Permission})
			}
			return table, nil
		}),
		feature.Serve(NewLocalCode, func(context.Context, *struct{}) (Link, error) {
			return Link{s.LocalURL + "/#code=" + s.Loopback.NewCode()}, nil
		}),
		feature.Handle(feature.Op{
			Permission: auth.App, Method: "POST", Path: "/local/token", ID: "tradeLocalCode",
			Doc: "Trade a one-time code for the local token", MaxBody: 1 << 10,
		}, func(ctx context.Context, in *feature.Body[LocalCode]) (LocalToken, error) {
			if auth.PrincipalOf(ctx).Door == auth.DoorLoopback {
				if token, ok := s.Loopback.Trade(in.Body.Code); ok {
					return LocalToken{token}, nil
				}
			}
			return LocalToken{}, &access.Refusal{Status: http.StatusUnauthorized, Code: "wrong_code",
				Detail: "This sign-in link has been used or has expired.", Remedy: "Run `perch open` again."}
		}),
	}
}

// Feature plugs it into the server.
func (s ThisMachine) Feature() feature.Feature { return feature.Feature{Routes: s.routes()} }
