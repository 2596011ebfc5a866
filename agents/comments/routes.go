package comments

import (
	"context"

	"perch/agents"
	"perch/agents/auth"
	"perch/agents/feature"
)

// InComment is the part of a request that names a comment.
type InComment struct {
	feature.InSession
	Comment string `path:"comment"`
}

// AddRequest is the request of Add.
type AddRequest struct {
	feature.InSession
	Body NewComment
}

// EditRequest is the request of Edit.
type EditRequest struct {
	InComment
	Body CommentText
}

// SendRequest is the request of Send.
type SendRequest struct {
	feature.InSession
	Body CommentBatch
}

var List = feature.Endpoint[feature.InSession, CommentList]{
	Permission: auth.Owner, Method: "GET", Path: "/sessions/{id}/comments", ID: "listComments",
	Doc: "List the comments on lines, and what has become of those lines",
}

var Add = feature.Endpoint[AddRequest, CommentList]{
	Permission: auth.Owner, Method: "POST", Path: "/sessions/{id}/comments", ID: "addComment",
	Doc: "Comment on lines of a file", MaxBody: 2 * maxFileBytes,
}

var Edit = feature.Endpoint[EditRequest, CommentList]{
	Permission: auth.Owner, Method: "PUT", Path: "/sessions/{id}/comments/{comment}", ID: "editComment",
	Doc: "Change a comment, which makes a sent one a draft again",
}

var Delete = feature.Endpoint[InComment, CommentList]{
	Permission: auth.Owner, Method: "DELETE", Path: "/sessions/{id}/comments/{comment}", ID: "deleteComment",
	Doc: "Delete a comment",
}

var Send = feature.Endpoint[SendRequest, CommentList]{
	Permission: auth.Owner, Method: "POST", Path: "/sessions/{id}/comments/send", ID: "sendComments",
	Doc: "Send the drafts to the agent as one prompt",
}

var ClearSent = feature.Endpoint[feature.InSession, CommentList]{
	Permission: auth.Owner, Method: "POST", Path: "/sessions/{id}/comments/clear", ID: "clearSentComments",
	Doc: "Delete the comments that have been sent",
}

// Feature plugs it into the server.
func (s *Service) Feature() feature.Feature {
	return feature.Feature{Routes: []feature.Route{
		feature.Serve(List, func(ctx context.Context, in *feature.InSession) (CommentList, error) {
			return s.List(ctx, in.ID)
		}),
		feature.Serve(Add, func(ctx context.Context, in *AddRequest) (CommentList, error) {
			return s.Add(ctx, in.ID, in.Body)
		}),
		feature.Serve(Edit, func(ctx context.Context, in *EditRequest) (CommentList, error) {
			return s.Edit(ctx, in.ID, in.Comment, in.Body.Text)
		}),
		feature.Serve(Delete, func(ctx context.Context, in *InComment) (CommentList, error) {
			return s.Delete(ctx, in.ID, in.Comment)
		}),
		feature.Serve(Send, func(ctx context.Context, in *SendRequest) (CommentList, error) {
			return s.Send(ctx, agents.Caller{Actor: "owner", Name: auth.PrincipalOf(ctx).Device}, in.ID, in.Body)
		}),
		feature.Serve(ClearSent, func(ctx context.Context, in *feature.InSession) (CommentList, error) {
			return s.ClearSent(ctx, in.ID)
		}),
	}}
}
