package api

import (
	"context"
	"net/http"

	"perch/agents/auth"
	"perch/agents/feature"
	"perch/agents/folder"
	"perch/agents/session"
)

// NewFolder names a folder to make, with any missing parents.
type NewFolder struct {
	Path string `json:"path" maxLength:"4096"`
}

func folderRoutes(m *session.Manager) []feature.Route {
	return []feature.Route{
		feature.Handle(feature.Op{
			Permission: auth.Owner, Method: "GET", Path: "/folders", ID: "listFolders",
			Doc: "List the folders in a folder",
		}, func(_ context.Context, in *struct {
			Path string `query:"path" default:"~"`
		}) (folder.Listing, error) {
			return folder.List(in.Path)
		}),
		feature.Handle(feature.Op{
			Permission: auth.Owner, Method: "POST", Path: "/folders", ID: "makeFolder", Doc: "Make a folder",
			Status: http.StatusCreated,
		}, func(_ context.Context, in *feature.Body[NewFolder]) (folder.Listing, error) {
			return folder.Make(in.Body.Path)
		}),
		feature.Handle(feature.Op{
			Permission: auth.Owner, Method: "GET", Path: "/folders/recent", ID: "recentFolders",
			Doc: "List the folders of recent sessions",
		}, func(ctx context.Context, _ *struct{}) (Paths, error) {
			paths, err := m.RecentFolders(ctx)
			return Paths{paths}, err
		}),
		feature.Handle(feature.Op{
			Permission: auth.Owner, Method: "GET", Path: "/folders/paths", ID: "findPaths",
			Doc: "Find paths in a folder, for a first prompt",
		}, func(ctx context.Context, in *struct {
			Dir   string `query:"dir" required:"true" maxLength:"4096"`
			Query string `query:"q" maxLength:"1000"`
		}) (Paths, error) {
			dir, err := folder.Existing(in.Dir)
			if err != nil {
				return Paths{}, err
			}
			return Paths{folder.Find(ctx, []string{dir}, in.Query)}, nil
		}),
	}
}
