package feature

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"perch/agents/auth"
)

// Prefix begins the path of every endpoint.
const Prefix = "/api/v1"

// Op describes an endpoint.
type Op struct {
	Permission            auth.Permission
	Method, Path, ID, Doc string
	Status                int   // of success; by default 200, or 204 with no body
	MaxBody               int64 // by default 1 MiB
	// Harmless marks a command whose repeat may simply run again.
	Harmless bool
	// Tolerant marks a command that can grant nothing, and so skips the fields that it does not know.
	Tolerant bool
}

// Route is an endpoint with its handler, or a plain handler.
type Route struct {
	Op
	// Keyed says that the handler stores the idempotency key together with its effect.
	Keyed bool
	// Register adds an endpoint to the API. Its errors pass through translate.
	Register func(api huma.API, operation huma.Operation, translate func(error) error)

	Pattern string
	Handler http.Handler
}

// Plain is a route that the OpenAPI file does not describe. Its pattern is as for http.ServeMux.
func Plain(pattern string, permission auth.Permission, h http.Handler) Route {
	return Route{Op: Op{Permission: permission}, Pattern: pattern, Handler: h}
}

// Handle joins an endpoint to its handler. In has huma's tags for the path, the query and the Body. Out is sent as
// JSON, unless it is Nothing or a RawReply.
//
// huma.Register is compiled again for each pair of types, and takes long, so it is given one type of reply.
func Handle[In, Out any](op Op, handler func(context.Context, *In) (Out, error)) Route {
	_, keyed := any(new(In)).(interface{ takesKey() })
	register := func(api huma.API, operation huma.Operation, translate func(error) error) {
		describe := describeReply(api, &operation, *new(Out))
		huma.Register(api, operation, func(ctx context.Context, in *In) (*Reply, error) {
			out, err := handler(ctx, in)
			if err != nil {
				return nil, translate(err)
			}
			return replyOf(out), nil
		})
		describe()
	}
	return Route{Op: op, Keyed: keyed, Register: register}
}
