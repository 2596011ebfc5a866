package preview

import (
	"context"

	"perch/agents/auth"
	"perch/agents/feature"
)

// PreviewChoice is the owner's word on a server.
type PreviewChoice struct {
	State ServerState `json:"state" enum:"found,published,dismissed" doc:"found stops a preview, or brings a dismissed card back."`
}

func (s *Service) routes() []feature.Route {
	return []feature.Route{
		feature.Handle(feature.Op{
			Permission: auth.Owner, Method: "GET", Path: "/sessions/{id}/previews", ID: "listPreviews",
			Doc: "List the servers that listen in a session",
		}, func(ctx context.Context, in *struct {
			ID string `path:"id"`
		}) (SessionServers, error) {
			return s.List(ctx, in.ID)
		}),
		feature.Handle(feature.Op{
			Permission: auth.Owner, Method: "PUT", Path: "/sessions/{id}/previews/{port}", ID: "setPreview",
			Doc: "Publish, stop or dismiss a session's server",
		}, func(ctx context.Context, in *struct {
			ID   string `path:"id"`
			Port int    `path:"port" minimum:"1" maximum:"65535"`
			Body PreviewChoice
		}) (SessionServers, error) {
			return s.Set(ctx, in.ID, in.Port, in.Body.State)
		}),
	}
}
