package files

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"perch/agents"
	"perch/agents/auth"
	"perch/agents/feature"
)

// PathRequest names a file or a folder.
type PathRequest struct {
	feature.InSession
	Path string `query:"path" maxLength:"4096" doc:"Absolute, or relative to the working folder."`
}

// QueryRequest asks for names or for text.
type QueryRequest struct {
	feature.InSession
	Query string `query:"q" required:"true" minLength:"1" maxLength:"500"`
}

var (
	List = feature.Endpoint[PathRequest, FileListing]{
		Permission: auth.Owner, Method: "GET", Path: "/sessions/{id}/files", ID: "listFiles",
		Doc: "List one of a session's folders, or a folder in one",
	}
	View = feature.Endpoint[ViewRequest, FileView]{
		Permission: auth.Owner, Method: "GET", Path: "/sessions/{id}/files/view", ID: "viewFile",
		Doc: "Describe a file, with its text or a part of that",
	}
	Content = feature.Endpoint[PathRequest, feature.Stream]{
		Permission: auth.Owner, Method: "GET", Path: "/sessions/{id}/files/content", ID: "downloadFile",
		Doc: "Download a file, or a range of its bytes",
	}
	Find = feature.Endpoint[QueryRequest, FileMatches]{
		Permission: auth.Owner, Method: "GET", Path: "/sessions/{id}/files/find", ID: "findFiles",
		Doc: "Find files by some letters of their paths",
	}
	Search = feature.Endpoint[QueryRequest, TextMatches]{
		Permission: auth.Owner, Method: "GET", Path: "/sessions/{id}/files/search", ID: "searchFiles",
		Doc: "Find text in the files that are not ignored",
	}
	Save = feature.Endpoint[SaveRequest, SavedFile]{
		Permission: auth.Owner, Method: "PUT", Path: "/sessions/{id}/files/text", ID: "saveFile",
		Doc: "Replace a file's text, unless it has changed since it was read", MaxBody: 8 * maxWhole,
	}
	Upload = feature.Endpoint[UploadRequest, SavedFile]{
		Permission: auth.Owner, Method: "POST", Path: "/sessions/{id}/files", ID: "uploadFile",
		Doc: "Put a new file into a folder", Status: http.StatusCreated, MaxBody: agents.MaxUploadBytes + 1,
	}
)

// Feature has the routes.
func (s *Service) Feature() feature.Feature {
	return feature.Feature{Events: []agents.Payload{&FileSaved{}}, Routes: []feature.Route{
		feature.Serve(List, s.list), feature.Serve(View, s.view), feature.ServeStream(Content, s.download),
		feature.Serve(Find, s.find), feature.Serve(Search, s.search), feature.Serve(Save, s.save),
		withOptionalBody(feature.Serve(Upload, s.upload)),
	}}
}

// withOptionalBody lets an empty file through, which huma would take for a missing body.
func withOptionalBody(route feature.Route) feature.Route {
	register := route.Register
	route.Register = func(api huma.API, operation huma.Operation, translate func(error) error) {
		operation.RequestBody = &huma.RequestBody{}
		register(api, operation, translate)
		operation.RequestBody.Required = false
	}
	return route
}

func (s *Service) locate(ctx context.Context, id, path string) (scope, place, error) {
	reach, err := s.scope(ctx, id)
	if err != nil {
		return scope{}, place{}, err
	}
	found, err := reach.locate(path)
	return reach, found, err
}
