package api

import (
	"context"
	"net/http"

	"perch/agents"
	"perch/agents/auth"
	"perch/agents/feature"
	"perch/agents/folder"
	"perch/agents/session"
)

// Paths is a list of files or folders.
type Paths struct {
	Paths []string `json:"paths"`
}

// GetBlobRequest is the request of GetBlob.
type GetBlobRequest struct {
	feature.InSession
	Blob string `path:"blob"`
}

var GetBlob = feature.Endpoint[GetBlobRequest, feature.File]{
	Permission: auth.Owner, Method: "GET", Path: "/sessions/{id}/blobs/{blob}", ID: "getBlob",
	Doc: "Get a whole text, a picture or an upload",
}

func fileRoutes(m *session.Manager) []feature.Route {
	return []feature.Route{
		feature.Handle(feature.Op{
			Permission: auth.Owner, Method: "POST", Path: "/sessions/{id}/uploads", ID: "upload",
			Doc: "Store a file for a prompt", Status: http.StatusCreated, MaxBody: agents.MaxUploadBytes + 1,
			Harmless: true, Tolerant: true,
		}, func(ctx context.Context, in *struct {
			feature.InSession
			Name    string `query:"name" maxLength:"1000"`
			RawBody []byte `contentType:"application/octet-stream"`
		}) (agents.Attachment, error) {
			return m.Upload(ctx, in.ID, in.Name, in.RawBody)
		}),
		feature.Serve(GetBlob, func(ctx context.Context, in *GetBlobRequest) (feature.File, error) {
			data, err := m.Blob(ctx, in.ID, in.Blob)
			return feature.NewFile(data, "private, max-age=86400"), err
		}),
		feature.Handle(feature.Op{
			Permission: auth.Owner, Method: "GET", Path: "/sessions/{id}/image", ID: "getImage",
			Doc: "Get a raster image from inside the session's folders",
		}, func(ctx context.Context, in *struct {
			feature.InSession
			Path string `query:"path" required:"true" doc:"Absolute, or relative to the working folder."`
		}) (feature.File, error) {
			s, err := m.Get(ctx, in.ID)
			if err != nil {
				return feature.File{}, err
			}
			data, err := folder.Image(s.Spec.Folders(), in.Path)
			return feature.NewFile(data, "no-store"), err
		}),
		feature.Handle(feature.Op{
			Permission: auth.Owner, Method: "GET", Path: "/sessions/{id}/paths", ID: "completePath",
			Doc: "Find paths in the session's folders",
		}, func(ctx context.Context, in *struct {
			feature.InSession
			Query string `query:"q" maxLength:"1000"`
		}) (Paths, error) {
			s, err := m.Get(ctx, in.ID)
			if err != nil {
				return Paths{}, err
			}
			return Paths{folder.Find(ctx, s.Spec.Folders(), in.Query)}, nil
		}),
	}
}
