package fleet

import (
	"context"

	"perch/agents/feature"
)

// Feature plugs it into the server.
func (f *Fleet) Feature() feature.Feature {
	return feature.Feature{
		Routes: append(f.routes(), f.relayRoutes()...),
		Work:   []func(context.Context){f.Run},
	}
}
