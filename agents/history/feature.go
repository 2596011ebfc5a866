package history

import (
	"context"

	"perch/agents"
	"perch/agents/feature"
	"perch/agents/session"
)

// Feature plugs it into the server.
func (s *Service) Feature() feature.Feature {
	return feature.Feature{
		Routes:   s.routes(),
		Work:     []func(context.Context){s.Run},
		Sessions: session.Hooks{Gate: s.gate, PauseOwner: agents.PauseTerminal},
	}
}
