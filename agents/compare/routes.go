package compare

import (
	"context"
	"net/http"

	"perch/agents"
	"perch/agents/auth"
	"perch/agents/feature"
)

// ComparisonList has those that are open, the latest first.
type ComparisonList struct {
	Comparisons []Comparison `json:"comparisons"`
}

// StartRequest is the request of StartComparison.
type StartRequest struct {
	feature.Keyed
	Body NewComparison
}

// Keeping names the session to keep.
type Keeping struct {
	Session string `json:"session"`
}

// KeepRequest is the request of KeepAttempt.
type KeepRequest struct {
	ID   string `path:"id"`
	Body Keeping
}

var ListComparisons = feature.Endpoint[struct{}, ComparisonList]{
	Permission: auth.Owner, Method: "GET", Path: "/comparisons", ID: "listComparisons",
	Doc: "List the open comparisons, with each session's changes, check, time and cost",
}

var StartComparison = feature.Endpoint[StartRequest, Comparison]{
	Permission: auth.Owner, Method: "POST", Path: "/comparisons", ID: "startComparison", Status: http.StatusCreated,
	Doc: "Try one prompt on several agents or models, each in a worktree", MaxBody: 7 * agents.MaxPromptBytes,
}

var KeepAttempt = feature.Endpoint[KeepRequest, agents.Reply]{
	Permission: auth.Owner, Method: "POST", Path: "/comparisons/{id}/keep", ID: "keepAttempt",
	Doc: "Keep one session. The others are archived, and their worktrees and branches are discarded",
}

// Feature plugs it into the server.
func (s *Service) Feature() feature.Feature {
	return feature.Feature{Routes: []feature.Route{
		feature.Serve(ListComparisons, func(ctx context.Context, _ *struct{}) (ComparisonList, error) {
			all, err := s.List(ctx)
			return ComparisonList{all}, err
		}),
		feature.Serve(StartComparison, func(ctx context.Context, in *StartRequest) (Comparison, error) {
			return s.Start(ctx, in.Caller(ctx), in.Body)
		}),
		feature.Serve(KeepAttempt, func(ctx context.Context, in *KeepRequest) (agents.Reply, error) {
			state, err := s.Keep(ctx, in.ID, in.Body.Session)
			return agents.Reply{Session: state}, err
		}),
	}}
}
