package api

import (
	"context"

	"perch/node/access"
	"perch/node/status"
)

// MachineServices are what the routes about this machine call.
type MachineServices struct {
	Name, LocalURL string
	Loopback       *access.Loopback
	Tailnet        interface {
		Status() (status.Tailnet, <-chan struct{})
		Login(context.Context) (string, error)
	}
}

// Machine is this machine.
type Machine struct {
	Name     string         `json:"name"`
	Version  string         `json:"version"`
	LocalURL string         `json:"local_url"`
	Tailnet  status.Tailnet `json:"tailnet"`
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
	Pattern    string            `json:"pattern"`
	Permission access.Permission `json:"permission"`
}

func (r routes) machine(s MachineServices, version string) {
	handle(r, op{
		permission: access.Owner, method: "GET", path: "/machine", id: "getMachine",
		doc: "Get this machine and the state of its tailnet node",
	},
		func(ctx context.Context, _ *struct{}) (*body[Machine], error) {
			tailnet, _ := s.Tailnet.Status()
			if !access.PrincipalOf(ctx).Can(access.Admin) {
				tailnet.LoginURL = "" // Whoever opens it first can claim the machine.
			}
			return reply(Machine{s.Name, version, s.LocalURL, tailnet}, nil)
		})
	handle(r, op{
		permission: access.Admin, method: "POST", path: "/machine/login", id: "logIn",
		doc: "Start the interactive tailnet login",
	},
		func(ctx context.Context, _ *struct{}) (*body[Link], error) {
			url, err := s.Tailnet.Login(ctx)
			return reply(Link{url}, err)
		})
	handle(r, op{
		permission: access.Owner, method: "GET", path: "/routes", id: "listRoutes",
		doc: "List every route with the permission that it needs",
	},
		func(context.Context, *struct{}) (*body[RouteTable], error) {
			var table RouteTable
			for _, route := range r.router.Routes() {
				table.Routes = append(table.Routes, RouteEntry{route.Pattern, route.Permission})
			}
			return reply(table, nil)
		})
}
