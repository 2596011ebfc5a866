// Package changes shows how the files in a session's folders differ from an earlier state, and takes parts of that
// back. The earlier state comes from git, from the records of turns, or from the person's last look. Looking writes
// nothing to a checkout, and runs no program that it names.
package changes

import (
	"context"

	"perch/agents"
	"perch/agents/feature"
	"perch/agents/folder"
	"perch/agents/session"
	"perch/agents/snapshot"
	"perch/agents/undo"
	"perch/agents/worktree"
	"perch/store"
)

// Config is what a Service needs.
type Config struct {
	Store     *store.Store
	Sessions  *session.Manager
	Undo      *undo.Service
	Worktrees func(context.Context) ([]worktree.Worktree, error)
	Dir       string // the data folder
	// Changed announces that "diff" should be fetched again.
	Changed func()
}

// Service is the Changes view of every session.
type Service struct {
	Config
	snapshots snapshot.Store
	locks     folder.Locks // on a session's id, while a look is noted
}

// New touches nothing.
func New(config Config) *Service {
	return &Service{Config: config, snapshots: snapshot.NewStore(config.Dir)}
}

// Feature plugs it into the server.
func (s *Service) Feature() feature.Feature {
	return feature.Feature{
		Routes: []feature.Route{
			feature.Serve(GetDiff, s.diff), feature.Serve(GetFile, s.file), feature.Serve(GetContent, s.content),
			feature.Serve(GetOrigin, s.origin), feature.Serve(MarkViewed, s.markViewed),
			feature.Serve(NoteLook, s.noteLook), feature.Serve(Revert, s.revert),
		},
		Events: []agents.Payload{&Reverted{}, &ChangesSeen{}},
	}
}
