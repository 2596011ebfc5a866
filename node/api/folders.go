package api

import (
	"context"
	"net/http"

	"perch/agents/folder"
	"perch/agents/session"
	"perch/node/access"
)

// NewFolder names a folder to make, with any missing parents.
type NewFolder struct {
	Path string `json:"path" maxLength:"4096"`
}

func (r routes) folders(m *session.Manager) {
	handle(r, op{
		permission: access.Owner, method: "GET", path: "/folders", id: "listFolders",
		doc: "List the folders in a folder",
	},
		func(_ context.Context, in *struct {
			Path string `query:"path" default:"~"`
		}) (*body[folder.Listing], error) {
			return reply(folder.List(in.Path))
		})
	handle(r, op{
		permission: access.Owner, method: "POST", path: "/folders", id: "makeFolder", doc: "Make a folder",
		status: http.StatusCreated,
	},
		func(_ context.Context, in *struct{ Body NewFolder }) (*body[folder.Listing], error) {
			return reply(folder.Make(in.Body.Path))
		})
	handle(r, op{
		permission: access.Owner, method: "GET", path: "/folders/recent", id: "recentFolders",
		doc: "List the folders of recent sessions",
	},
		func(ctx context.Context, _ *struct{}) (*body[Paths], error) {
			paths, err := m.RecentFolders(ctx)
			return reply(Paths{paths}, err)
		})
}
