package api

import (
	"context"
	"net/http"

	"perch/agents"
	"perch/agents/folder"
	"perch/agents/session"
	"perch/node/access"
)

// Paths is a list of files or folders.
type Paths struct {
	Paths []string `json:"paths"`
}

// file is a reply that a browser never runs as a page.
type file struct {
	ContentType  string `header:"Content-Type"`
	Disposition  string `header:"Content-Disposition"`
	CacheControl string `header:"Cache-Control"`
	Body         []byte
}

func newFile(data []byte, cacheControl string) *file {
	if mediaType, ok := folder.RasterType(data); ok {
		return &file{mediaType, "inline", cacheControl, data}
	}
	return &file{"application/octet-stream", "attachment", cacheControl, data}
}

func (r routes) files(m *session.Manager) {
	handle(r, op{permission: access.Owner, method: "POST", path: "/sessions/{id}/uploads", id: "upload",
		doc: "Store a file for a prompt", status: http.StatusCreated, maxBody: agents.MaxUploadBytes + 1,
		harmless: true, tolerant: true},
		func(ctx context.Context, in *struct {
			InSession
			Name    string `query:"name" maxLength:"1000"`
			RawBody []byte `contentType:"application/octet-stream"`
		}) (*body[agents.Attachment], error) {
			return reply(m.Upload(ctx, in.ID, in.Name, in.RawBody))
		})
	handle(r, op{
		permission: access.Owner, method: "GET", path: "/sessions/{id}/blobs/{blob}", id: "getBlob",
		doc: "Get a whole text, a picture or an upload",
	},
		func(ctx context.Context, in *struct {
			InSession
			Blob string `path:"blob"`
		}) (*file, error) {
			data, err := m.Blob(ctx, in.ID, in.Blob)
			return newFile(data, "private, max-age=86400"), err
		})
	handle(r, op{
		permission: access.Owner, method: "GET", path: "/sessions/{id}/image", id: "getImage",
		doc: "Get a raster image from inside the session's folders",
	},
		func(ctx context.Context, in *struct {
			InSession
			Path string `query:"path" required:"true" doc:"Absolute, or relative to the working folder."`
		}) (*file, error) {
			s, err := m.Get(ctx, in.ID)
			if err != nil {
				return nil, err
			}
			data, err := folder.Image(s.Spec.Folders(), in.Path)
			return newFile(data, "no-store"), err
		})
	handle(r, op{
		permission: access.Owner, method: "GET", path: "/sessions/{id}/paths", id: "completePath",
		doc: "Find paths in the session's folders",
	},
		func(ctx context.Context, in *struct {
			InSession
			Query string `query:"q" maxLength:"1000"`
		}) (*body[Paths], error) {
			s, err := m.Get(ctx, in.ID)
			if err != nil {
				return nil, err
			}
			return reply(Paths{folder.Find(ctx, s.Spec.Folders(), in.Query)}, nil)
		})
}
