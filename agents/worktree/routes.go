package worktree

import (
	"context"

	"perch/agents/auth"
	"perch/agents/feature"
)

// WorktreeList is the worktrees of a machine.
type WorktreeList struct {
	Worktrees []Worktree `json:"worktrees"`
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

var ListWorktrees = feature.Endpoint[struct{}, WorktreeList]{
	Permission: auth.Owner, Method: "GET", Path: "/worktrees", ID: "listWorktrees",
	Doc: "List the worktrees that perch has made",
}

var ReviewWorktree = feature.Endpoint[InWorktree, Review]{
	Permission: auth.Owner, Method: "GET", Path: "/worktrees/{id}", ID: "reviewWorktree",
	Doc: "Compare a worktree with its base",
}

// MergeWorktreeRequest is the request of MergeWorktree.
type MergeWorktreeRequest struct {
	InWorktree
	Body MergeRequest
}

var MergeWorktree = feature.Endpoint[MergeWorktreeRequest, feature.Nothing]{
	Permission: auth.Owner, Method: "POST", Path: "/worktrees/{id}/merge", ID: "mergeWorktree",
	Doc: "Merge a worktree into its base",
}

// DiscardWorktreeRequest is the request of DiscardWorktree.
type DiscardWorktreeRequest struct {
	InWorktree
	Body Reviewed
}

var DiscardWorktree = feature.Endpoint[DiscardWorktreeRequest, feature.Nothing]{
	Permission: auth.Owner, Method: "POST", Path: "/worktrees/{id}/discard", ID: "discardWorktree",
	Doc: "Remove a worktree and its branch",
}

func (s *Service) routes() []feature.Route {
	return []feature.Route{
		feature.Serve(ListWorktrees, func(ctx context.Context, _ *struct{}) (WorktreeList, error) {
			all, err := s.List(ctx)
			return WorktreeList{all}, err
		}),
		feature.Serve(ReviewWorktree, func(ctx context.Context, in *InWorktree) (Review, error) {
			return s.Review(ctx, in.ID)
		}),
		feature.Serve(MergeWorktree, func(ctx context.Context, in *MergeWorktreeRequest) (feature.Nothing, error) {
			return nil, s.Merge(ctx, in.ID, in.Body.Version, in.Body.Message)
		}),
		feature.Serve(DiscardWorktree, func(ctx context.Context, in *DiscardWorktreeRequest) (feature.Nothing, error) {
			return nil, s.Discard(ctx, in.ID, in.Body.Version)
		}),
	}
}
