package feature

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
)

// Stream is a reply that is too large to hold in memory, and so writes itself.
type Stream func(http.ResponseWriter, *http.Request)

// ServeStream is Serve for an endpoint that replies with a Stream.
func ServeStream[In any](e Endpoint[In, Stream], handler func(context.Context, *In) (Stream, error)) Route {
	register := func(api huma.API, operation huma.Operation, translate func(error) error) {
		huma.Register(api, operation, func(ctx context.Context, in *In) (*huma.StreamResponse, error) {
			stream, err := handler(ctx, in)
			if err != nil {
				return nil, translate(err)
			}
			return &huma.StreamResponse{Body: func(reply huma.Context) {
				r, w := humago.Unwrap(reply)
				stream(w, r)
			}}, nil
		})
	}
	return Route{Op: Op(e), Register: register}
}
