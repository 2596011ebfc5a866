package access

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"perch/agents/auth"
)

// Route is one entry of the route table.
type Route struct {
	// Pattern is as for http.ServeMux.
	Pattern    string
	Permission auth.Permission
	Repeat     Repeat
}

// Repeat says what a command's handler does when it runs twice for one request. The zero value is safe for any.
type Repeat int

const (
	// RepeatUnknown may take effect twice.
	RepeatUnknown Repeat = iota
	// RepeatKeyed stores the idempotency key together with its effect, and so knows a repeat by itself.
	RepeatKeyed
	// RepeatHarmless has no effect that a second run could add to, and its reply is not worth keeping.
	RepeatHarmless
)

// Commands serves an admitted request that may change something, by calling next at most once.
type Commands func(w http.ResponseWriter, r *http.Request, route Route, next http.Handler)

// Router is the route table that all doors share. Register every route before
// any door serves.
type Router struct {
	mux         *http.ServeMux
	routes      []Route
	permissions map[string]auth.Permission
	inFleet     func(origin string) bool
	senders     []func(device string) bool
	commands    Commands
}

// NewRouter returns a router with no routes.
func NewRouter() *Router {
	return &Router{mux: http.NewServeMux(), permissions: map[string]auth.Permission{}}
}

// Handle registers a route. It panics on an empty or unknown permission.
//
// The request's context ends when its caller loses the permission, so a handler
// that runs for long, such as a socket's, must watch it.
func (rt *Router) Handle(pattern string, permission auth.Permission, h http.Handler) {
	rt.HandleRoute(Route{Pattern: pattern, Permission: permission}, h)
}

// HandleRoute is Handle for a route that says more about itself.
func (rt *Router) HandleRoute(route Route, h http.Handler) {
	if !slices.Contains(append(auth.OwnerPermissions(), auth.Public, auth.Watch, auth.Prompt), route.Permission) {
		panic(fmt.Sprintf("access: route %q names the unknown permission %q", route.Pattern, route.Permission))
	}
	rt.mux.HandleFunc(route.Pattern, func(w http.ResponseWriter, r *http.Request) {
		if rt.commands == nil || r.Method == http.MethodGet || r.Method == http.MethodHead {
			h.ServeHTTP(w, r)
			return
		}
		rt.commands(w, r, route, h)
	})
	rt.routes = append(rt.routes, route)
	rt.permissions[route.Pattern] = route.Permission
}

// ServeCommands passes every request but GET and HEAD through commands, whenever its route was registered. Call it
// before any door serves.
func (rt *Router) ServeCommands(commands Commands) { rt.commands = commands }

// AdmitSenders adds a source of the devices that hold auth.Sender. Call it before any door serves.
func (rt *Router) AdmitSenders(has func(device string) bool) { rt.senders = append(rt.senders, has) }

func (rt *Router) isSender(p auth.Principal) bool {
	return p.Door == auth.DoorTailnet && p.Can(auth.Peer) &&
		slices.ContainsFunc(rt.senders, func(has func(string) bool) bool { return has(p.DeviceID) })
}

// Routes lists the table in the order of registration.
func (rt *Router) Routes() []Route { return slices.Clone(rt.routes) }

// Handler serves the table to callers at one door.
func (rt *Router) Handler(door Door) http.Handler { return guard{rt, door} }

// match finds a request's handler. Only an owner learns that a route is missing.
func (rt *Router) match(r *http.Request) (http.Handler, auth.Permission) {
	_, pattern := rt.mux.Handler(r)
	if pattern == "" {
		return http.HandlerFunc(rt.noRoute), auth.Owner
	}
	if permission, ok := rt.permissions[pattern]; ok {
		return rt.mux, permission
	}
	return rt.mux, auth.Owner
}

func (rt *Router) noRoute(w http.ResponseWriter, r *http.Request) {
	refusal := &Refusal{http.StatusNotFound, "no_such_route",
		fmt.Sprintf("There is no route %s %s.", r.Method, r.URL.Path), "The routes are listed at /api/v1/openapi.json."}
	var allowed []string
	for _, method := range []string{"GET", "POST", "PUT", "PATCH", "DELETE"} {
		other := &http.Request{Method: method, Host: r.Host, URL: r.URL}
		if _, pattern := rt.mux.Handler(other); pattern != "" && rt.permissions[pattern] != auth.App {
			allowed = append(allowed, method)
		}
	}
	if len(allowed) > 0 {
		w.Header().Set("Allow", strings.Join(allowed, ", "))
		refusal.Status, refusal.Code = http.StatusMethodNotAllowed, "wrong_method"
		refusal.Remedy = "Use " + strings.Join(allowed, " or ") + "."
	}
	refusal.ServeHTTP(w, r)
}
