package classic

import (
	"context"

	"perch/agents/auth"
	"perch/agents/feature"
)

var ImportSessions = feature.Endpoint[feature.Body[ImportRequest], ImportReport]{
	Permission: auth.Owner, Method: "POST", Path: "/data/import", ID: "importSessions",
	Doc: "Import the sessions of an agent-ui-server",
}

func (s *server) importRoutes() []feature.Route {
	return []feature.Route{
		feature.Serve(ImportSessions, func(ctx context.Context, in *feature.Body[ImportRequest]) (ImportReport, error) {
			return Import(ctx, s.sessions, s.store, in.Body)
		}),
	}
}
