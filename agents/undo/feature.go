package undo

import (
	"context"

	"perch/agents"
	"perch/agents/feature"
	"perch/agents/session"
	"perch/store"
)

// Feature plugs it into the server.
func (s *Service) Feature() feature.Feature {
	return feature.Feature{
		Routes: s.routes(),
		Work:   []func(context.Context){s.Run},
		Sessions: session.Hooks{Gate: s.beforeTurn, Watch: func(state agents.Session, events []store.Event) {
			s.followMove(state, events)
			s.watch(state, events)
		}},
	}
}
