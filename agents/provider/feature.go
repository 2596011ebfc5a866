package provider

import (
	"context"

	"perch/agents/feature"
	"perch/agents/session"
)

// Feature plugs it into the server.
func (s *Service) Feature() feature.Feature {
	return feature.Feature{
		Routes:   s.routes(),
		Work:     []func(context.Context){s.Run},
		Sessions: session.Hooks{Spec: s.fit, Catalog: s.offer, Launch: s.prepare},
	}
}
