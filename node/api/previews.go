package api

import (
	"context"

	"perch/node/access"
	"perch/node/preview"
)

// PreviewsServices are what the routes about previews call.
type PreviewsServices struct{ Previews *preview.Service }

// PreviewChoice is the owner's word on a server.
type PreviewChoice struct {
	State preview.ServerState `json:"state" enum:"found,published,dismissed" doc:"found stops a preview, or brings a dismissed card back."`
}

func (r routes) previews(s PreviewsServices, _ *Topics) {
	handle(r, op{
		permission: access.Owner, method: "GET", path: "/sessions/{id}/previews", id: "listPreviews",
		doc: "List the servers that listen in a session",
	},
		func(ctx context.Context, in *struct {
			ID string `path:"id"`
		}) (*body[preview.SessionServers], error) {
			return reply(s.Previews.List(ctx, in.ID))
		})
	handle(r, op{
		permission: access.Owner, method: "PUT", path: "/sessions/{id}/previews/{port}", id: "setPreview",
		doc: "Publish, stop or dismiss a session's server",
	},
		func(ctx context.Context, in *struct {
			ID   string `path:"id"`
			Port int    `path:"port" minimum:"1" maximum:"65535"`
			Body PreviewChoice
		}) (*body[preview.SessionServers], error) {
			return reply(s.Previews.Set(ctx, in.ID, in.Port, in.Body.State))
		})
}
