package api

import (
	"context"
	"net/http"

	"perch/node/access"
	"perch/node/classic"
)

// DataServices are what the routes for the machine's data call.
type DataServices struct {
	// Restart stops the agents and starts the server again. It does not wait.
	Restart func()
	Import  func(context.Context, classic.ImportRequest) (classic.ImportReport, error)
}

func (r routes) data(s DataServices) {
	handle(r, op{permission: access.Admin, method: "POST", path: "/data/restart", id: "restartForRestore", status: http.StatusAccepted,
		doc: "Stop the agents and restart, which completes the restore that `perch restore` has staged"},
		func(context.Context, *struct{}) (*struct{}, error) {
			s.Restart()
			return nil, nil
		})
	handle(r, op{permission: access.Owner, method: "POST", path: "/data/import", id: "importSessions", doc: "Import the sessions of an agent-ui-server"},
		func(ctx context.Context, in *struct{ Body classic.ImportRequest }) (*body[classic.ImportReport], error) {
			return reply(s.Import(ctx, in.Body))
		})
}
