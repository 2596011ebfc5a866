package access

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// Route is one entry of the route table.
type Route struct {
	// Pattern is as for http.ServeMux.
	Pattern    string
	Permission Permission
}

// Router is the route table that all doors share. Register every route before
// any door serves.
type Router struct {
	mux         *http.ServeMux
	routes      []Route
	permissions map[string]Permission
	inFleet     func(origin string) bool
}

// NewRouter returns a router with no routes.
func NewRouter() *Router {
	return &Router{mux: http.NewServeMux(), permissions: map[string]Permission{}}
}

// Handle registers a route. It panics on an empty or unknown permission.
//
// The request's context ends when its caller loses the permission, so a handler
// that runs for long, such as a socket's, must watch it.
func (rt *Router) Handle(pattern string, permission Permission, h http.Handler) {
	if !slices.Contains(append(OwnerPermissions(), Public, Watch, Prompt), permission) {
		panic(fmt.Sprintf("access: route %q names the unknown permission %q", pattern, permission))
	}
	rt.mux.Handle(pattern, h)
	rt.routes = append(rt.routes, Route{pattern, permission})
	rt.permissions[pattern] = permission
}

// Routes lists the table in the order of registration.
func (rt *Router) Routes() []Route { return slices.Clone(rt.routes) }

// Handler serves the table to callers at one door.
func (rt *Router) Handler(door Door) http.Handler { return guard{rt, door} }

// match finds a request's handler. Only an owner learns that a route is missing.
func (rt *Router) match(r *http.Request) (http.Handler, Permission) {
	_, pattern := rt.mux.Handler(r)
	if pattern == "" {
		return http.HandlerFunc(rt.noRoute), Owner
	}
	if permission, ok := rt.permissions[pattern]; ok {
		return rt.mux, permission
	}
	return rt.mux, Owner
}

func (rt *Router) noRoute(w http.ResponseWriter, r *http.Request) {
	refusal := &Refusal{http.StatusNotFound, "no_such_route",
		fmt.Sprintf("There is no route %s %s.", r.Method, r.URL.Path), "The routes are listed at /api/v1/openapi.json."}
	var allowed []string
	for _, method := range []string{"GET", "POST", "PUT", "PATCH", "DELETE"} {
		other := &http.Request{Method: method, Host: r.Host, URL: r.URL}
		if _, pattern := rt.mux.Handler(other); pattern != "" && rt.permissions[pattern] != App {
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
