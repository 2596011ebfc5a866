package undo

import (
	"context"

	"perch/agents/auth"
	"perch/agents/feature"
)

// ChangeList is what can be undone in a session.
type ChangeList struct {
	Changes []Change `json:"changes"`
}

// InChange is the part of a request that names a change.
type InChange struct {
	ID int64 `path:"id"`
}

var ListChanges = feature.Endpoint[feature.InSession, ChangeList]{
	Permission: auth.Owner, Method: "GET", Path: "/sessions/{id}/changes", ID: "listChanges",
	Doc: "List what can be undone",
}

var PreviewUndo = feature.Endpoint[InChange, UndoPreview]{
	Permission: auth.Owner, Method: "GET", Path: "/changes/{id}/undo", ID: "previewUndo",
	Doc: "Show what undoing a change would do",
}

// UndoChangeRequest is the request of UndoChange.
type UndoChangeRequest struct {
	InChange
	Body UndoRequest
}

var UndoChange = feature.Endpoint[UndoChangeRequest, UndoResult]{
	Permission: auth.Owner, Method: "POST", Path: "/changes/{id}/undo", ID: "undoChange",
	Doc: "Undo a change, which makes a new one",
}

func (s *Service) routes() []feature.Route {
	return []feature.Route{
		feature.Serve(ListChanges, func(ctx context.Context, in *feature.InSession) (ChangeList, error) {
			changes, err := s.Changes(ctx, in.ID)
			return ChangeList{changes}, err
		}),
		feature.Serve(PreviewUndo, func(ctx context.Context, in *InChange) (UndoPreview, error) {
			return s.Preview(ctx, in.ID)
		}),
		feature.Serve(UndoChange, func(ctx context.Context, in *UndoChangeRequest) (UndoResult, error) {
			return s.Undo(ctx, in.ID, in.Body)
		}),
	}
}
