// Package api serves /api/v1: one thin file per resource, over the packages that do the work.
package api

import (
	"context"
	"net/http"
	"sync"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"perch/agents"
	"perch/agents/session"
	"perch/node/access"
)

const prefix = "/api/v1"

// Services are what the routes call. Registering calls none of them, so the zero value serves to describe the API.
type Services struct {
	Version  string
	Topics   *Topics
	Presence *Presence
	Sessions *session.Manager

	Machine      MachineServices
	Data         DataServices
	Doctor       DoctorServices
	Push         PushServices
	Fleet        FleetServices
	Update       UpdateServices
	Accounts     AccountServices
	Providers    ProviderServices
	CustomAgents CustomAgentServices
	Telegram     TelegramServices
	Voice        VoiceServices
	Shares       SharesServices
	LAN          LANServices
	Previews     PreviewsServices
	Unattended   UnattendedServices
	Usage        UsageServices
	Git          GitServices
	History      HistoryServices
}

// Register adds every route of the API to the router.
func Register(router *access.Router, s Services) { newRoutes(router).register(s) }

func (r routes) register(s Services) {
	r.sessions(s.Sessions)
	r.prompts(s.Sessions)
	r.events(s.Sessions)
	r.files(s.Sessions)
	r.folders(s.Sessions)
	r.agents(s.Sessions)
	r.settings(s.Sessions, s.Topics)
	r.socket(s.Sessions, s.Topics, s.Presence, s.Version)
	r.machine(s.Machine, s.Version)
	r.local(s.Machine)
	r.data(s.Data)
	r.doctor(s.Doctor, s.Topics)
	r.push(s.Push, s.Topics)
	r.fleet(s.Fleet, s.Topics)
	r.update(s.Update, s.Topics)
	r.accounts(s.Accounts, s.Topics)
	r.providers(s.Providers, s.Topics)
	r.history(s.History, s.Topics)
	r.git(s.Git, s.Topics)
	r.usage(s.Usage, s.Topics)
	r.unattended(s.Unattended, s.Topics)
	r.previews(s.Previews, s.Topics)
	r.lan(s.LAN, s.Topics)
	r.shares(s.Shares, s.Topics)
	r.voice(s.Voice, s.Topics)
	r.telegram(s.Telegram, s.Topics)
	r.customAgents(s.CustomAgents, s.Topics)
}

type routes struct {
	router *access.Router
	huma   huma.API
}

// configureHuma sets what huma only offers as package variables.
var configureHuma = sync.OnceFunc(func() {
	huma.DefaultArrayNullable = false
	huma.NewError = requestError
})

func newRoutes(router *access.Router) routes {
	configureHuma()
	config := huma.DefaultConfig("perch", "1")
	config.OpenAPIPath, config.DocsPath, config.SchemasPath, config.CreateHooks = "", "", "", nil
	r := routes{router, huma.NewAPI(config, adapter{router, config.Components.Schemas})}
	addUnions(r.huma.OpenAPI().Components.Schemas, agents.Payloads())

	render := sync.OnceValues(func() ([]byte, error) { return describe(r.huma.OpenAPI()) })
	router.Handle("GET "+prefix+"/openapi.json", access.Owner,
		compressed(func(w http.ResponseWriter, req *http.Request) {
			document, err := render()
			if err != nil {
				writeError(w, err)
				return
			}
			w.Header().Set("Content-Type", "application/json")
			_, _ = w.Write(document)
		}))
	return r
}

// op describes a route. Its path is under /api/v1.
type op struct {
	permission            access.Permission
	method, path, id, doc string
	status                int   // of success; by default 200, or 204 with no body
	maxBody               int64 // by default 1 MiB
	// harmless marks a command whose repeat may simply run again, as access.RepeatHarmless describes.
	harmless bool
	// tolerant marks a command that can grant nothing, and so skips the fields that it does not know.
	tolerant bool
}

// handle registers a route. The handler's errors reach the caller as Problems.
func handle[In, Out any](r routes, o op, handler func(context.Context, *In) (*Out, error)) {
	huma.Register(r.huma, huma.Operation{
		Method: o.method, Path: prefix + o.path, OperationID: o.id, Summary: o.doc,
		DefaultStatus: o.status, MaxBodyBytes: o.maxBody, BodyReadTimeout: -1,
		Extensions: map[string]any{permissionKey: o.permission},
		Metadata:   map[string]any{repeatKey: repeatOf[In](o), tolerantKey: o.tolerant},

		RejectUnknownQueryParameters: o.method != http.MethodGet && !o.tolerant,
	}, func(ctx context.Context, in *In) (*Out, error) {
		out, err := handler(ctx, in)
		if err != nil {
			return nil, toError(err)
		}
		return out, nil
	})
}

func repeatOf[In any](o op) access.Repeat {
	if _, keyed := any(new(In)).(interface{ takesKey() }); keyed {
		return access.RepeatKeyed
	}
	if o.harmless {
		return access.RepeatHarmless
	}
	return access.RepeatUnknown
}

// body is a JSON reply.
type body[T any] struct{ Body T }

func reply[T any](v T, err error) (*body[T], error) { return &body[T]{v}, err }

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
	route.Permission, _ = op.Extensions[permissionKey].(access.Permission)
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
