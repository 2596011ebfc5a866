// Package api puts features' routes into the route table, describes them, and has the routes of sessions themselves.
package api

import (
	"net/http"
	"reflect"
	"slices"
	"sync"

	"github.com/danielgtaylor/huma/v2"

	"perch/agents"
	"perch/agents/auth"
	"perch/agents/feature"
	"perch/agents/session"
	"perch/node/access"
)

const prefix = feature.Prefix

// Sessions has the routes that drive sessions, and the socket.
func Sessions(m *session.Manager, topics *Topics, presence *Presence, version string) feature.Feature {
	return feature.Feature{Routes: slices.Concat(
		sessionRoutes(m), promptRoutes(m), eventRoutes(m), fileRoutes(m), folderRoutes(m), agentRoutes(m),
		settingRoutes(m, topics), []feature.Route{socketRoute(m, topics, presence, version)},
	)}
}

// configureHuma sets what huma only offers as package variables.
var configureHuma = sync.OnceFunc(func() {
	huma.DefaultArrayNullable = false
	huma.NewError = requestError
})

// Mount adds the routes of features to the router. It returns what renders their OpenAPI document.
func Mount(router *access.Router, features []feature.Feature) (render func() ([]byte, error)) {
	configureHuma()
	config := huma.DefaultConfig("perch", "1")
	config.OpenAPIPath, config.DocsPath, config.SchemasPath, config.CreateHooks = "", "", "", nil
	described := huma.NewAPI(config, adapter{router, config.Components.Schemas})
	payloads := agents.Payloads()
	for _, f := range features {
		payloads = append(payloads, f.Events...)
	}
	addUnions(config.Components.Schemas, payloads)
	for _, f := range features {
		for _, value := range f.Schemas {
			config.Components.Schemas.Schema(reflect.TypeOf(value), true, "")
		}
		for _, route := range f.Routes {
			if route.Handler != nil {
				plain := access.Route{Pattern: route.Pattern, Permission: route.Permission, Repeat: repeatOf(route)}
				router.HandleRoute(plain, route.Handler)
			} else {
				route.Register(described, operationOf(route), func(err error) error { return toError(err) })
			}
		}
	}
	render = sync.OnceValues(func() ([]byte, error) { return describe(described.OpenAPI()) })
	router.Handle("GET "+prefix+"/openapi.json", auth.Owner, compressed(func(w http.ResponseWriter, _ *http.Request) {
		document, err := render()
		if err != nil {
			writeError(w, err)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(document)
	}))
	return render
}

func repeatOf(route feature.Route) access.Repeat {
	if route.Keyed {
		return access.RepeatKeyed
	} else if route.Harmless {
		return access.RepeatHarmless
	}
	return access.RepeatUnknown
}

func operationOf(route feature.Route) huma.Operation {
	return huma.Operation{
		Method: route.Method, Path: prefix + route.Path, OperationID: route.ID, Summary: route.Doc,
		DefaultStatus: route.Status, MaxBodyBytes: route.MaxBody, BodyReadTimeout: -1,
		Extensions: map[string]any{permissionKey: route.Permission},
		Metadata:   map[string]any{repeatKey: repeatOf(route), tolerantKey: route.Tolerant},

		RejectUnknownQueryParameters: route.Method != http.MethodGet && !route.Tolerant,
	}
}
