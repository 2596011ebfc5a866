package api

import (
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"perch/agents/auth"
	"perch/node/access"
)

const (
	permissionKey = "x-permission"
	repeatKey     = "repeat"
	tolerantKey   = "tolerant"
)

// adapter puts huma's operations into the route table.
type adapter struct {
	router  *access.Router
	schemas huma.Registry
}

func (a adapter) Handle(op *huma.Operation, handler func(huma.Context)) {
	route := access.Route{Pattern: op.Method + " " + op.Path}
	route.Permission, _ = op.Extensions[permissionKey].(auth.Permission)
	route.Repeat, _ = op.Metadata[repeatKey].(access.Repeat)
	tolerant, _ := op.Metadata[tolerantKey].(bool)
	if tolerant {
		tolerate(a.schemas, op.RequestBody)
	}
	takesNoFields := op.RequestBody == nil && op.Method != http.MethodGet && !tolerant
	a.router.HandleRoute(route, compressed(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		if takesNoFields {
			if err := refuseFields(r); err != nil {
				writeError(w, err)
				return
			}
		}
		handler(humago.NewContext(op, r, w))
	}))
}

// ServeHTTP is never called: the router serves.
func (adapter) ServeHTTP(w http.ResponseWriter, r *http.Request) { http.NotFound(w, r) }
