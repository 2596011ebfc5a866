package loop

import (
	"context"
	"slices"

	"perch/agents/feature"
)

// Feature plugs it into the server.
func (s *Service) Feature() feature.Feature {
	return feature.Feature{
		Routes: s.routes(),
		Work:   []func(context.Context){s.Run},
	}
}

// Working reports whether any loop goes on without a person.
func (s *Service) Working(ctx context.Context) bool {
	open, _ := s.Open(ctx) // The next look reads them again.
	return slices.ContainsFunc(open, func(l Loop) bool { return l.State != Paused && l.State != Asking })
}
