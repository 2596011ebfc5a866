package api

import (
	"context"

	"perch/agents/undo"
	"perch/agents/worktree"
	"perch/node/access"
)

// GitServices are what the routes about worktrees and undo call.
type GitServices struct {
	Git  *worktree.Service
	Undo *undo.Service
}

// WorktreeList is the worktrees of a machine.
type WorktreeList struct {
	Worktrees []worktree.Worktree `json:"worktrees"`
}

// ChangeList is what can be undone in a session.
type ChangeList struct {
	Changes []undo.Change `json:"changes"`
}

// Reviewed names what the person was shown.
type Reviewed struct {
	Version string `json:"version" maxLength:"100" doc:"From the review."`
}

// MergeRequest asks for a merge.
type MergeRequest struct {
	Reviewed
	Message string `json:"message,omitempty" maxLength:"10000" doc:"For the commit of uncommitted work. The session's title by default."`
}

// InWorktree is the part of a request that names a worktree.
type InWorktree struct {
	ID string `path:"id"`
}

// InChange is the part of a request that names a change.
type InChange struct {
	ID int64 `path:"id"`
}

func (r routes) git(s GitServices, _ *Topics) {
	handle(r, op{
		permission: access.Owner, method: "GET", path: "/worktrees", id: "listWorktrees",
		doc: "List the worktrees that perch has made",
	},
		func(ctx context.Context, _ *struct{}) (*body[WorktreeList], error) {
			all, err := s.Git.List(ctx)
			return reply(WorktreeList{all}, err)
		})
	handle(r, op{
		permission: access.Owner, method: "GET", path: "/worktrees/{id}", id: "reviewWorktree",
		doc: "Compare a worktree with its base",
	},
		func(ctx context.Context, in *InWorktree) (*body[worktree.Review], error) {
			return reply(s.Git.Review(ctx, in.ID))
		})
	handle(r, op{
		permission: access.Owner, method: "POST", path: "/worktrees/{id}/merge", id: "mergeWorktree",
		doc: "Merge a worktree into its base",
	},
		func(ctx context.Context, in *struct {
			InWorktree
			Body MergeRequest
		}) (*struct{}, error) {
			return nil, s.Git.Merge(ctx, in.ID, in.Body.Version, in.Body.Message)
		})
	handle(r, op{
		permission: access.Owner, method: "POST", path: "/worktrees/{id}/discard", id: "discardWorktree",
		doc: "Remove a worktree and its branch",
	},
		func(ctx context.Context, in *struct {
			InWorktree
			Body Reviewed
		}) (*struct{}, error) {
			return nil, s.Git.Discard(ctx, in.ID, in.Body.Version)
		})
	handle(r, op{
		permission: access.Owner, method: "GET", path: "/sessions/{id}/changes", id: "listChanges",
		doc: "List what can be undone",
	},
		func(ctx context.Context, in *InSession) (*body[ChangeList], error) {
			changes, err := s.Undo.Changes(ctx, in.ID)
			return reply(ChangeList{changes}, err)
		})
	handle(r, op{
		permission: access.Owner, method: "GET", path: "/changes/{id}/undo", id: "previewUndo",
		doc: "Show what undoing a change would do",
	},
		func(ctx context.Context, in *InChange) (*body[undo.UndoPreview], error) {
			return reply(s.Undo.Preview(ctx, in.ID))
		})
	handle(r, op{
		permission: access.Owner, method: "POST", path: "/changes/{id}/undo", id: "undoChange",
		doc: "Undo a change, which makes a new one",
	},
		func(ctx context.Context, in *struct {
			InChange
			Body undo.UndoRequest
		}) (*body[undo.UndoResult], error) {
			return reply(s.Undo.Undo(ctx, in.ID, in.Body))
		})
}
