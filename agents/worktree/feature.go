package worktree

import (
	"context"

	"perch/agents"
	"perch/agents/feature"
	"perch/agents/session"
	"perch/agents/specs"
)

// Feature plugs it into the server.
func (s *Service) Feature() feature.Feature {
	return feature.Feature{
		Routes:   s.routes(),
		Sessions: session.Hooks{Spec: s.place, Gate: s.prepare},
	}
}

func (s *Service) prepare(ctx context.Context, state agents.Session) error {
	if err := s.setUp(ctx, state); err != nil {
		return err
	}
	return s.noteEmptySubmodules(ctx, state)
}

// place moves a new session into a worktree of its own, if it asks for one.
func (s *Service) place(ctx context.Context, draft *specs.Draft) (err error) {
	if draft.New != nil && draft.New.Worktree != nil {
		draft.Dir, err = s.create(ctx, draft.Session, draft.Dir, *draft.New.Worktree)
	}
	return err
}
