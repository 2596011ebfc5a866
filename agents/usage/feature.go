package usage

import (
	"context"

	"perch/agents/feature"
)

// Feature plugs it into the server.
func (s *Service) Feature() feature.Feature {
	return feature.Feature{
		Routes: s.routes(),
		Work:   []func(context.Context){s.Run},
	}
}
