package api

import (
	"context"
	"net/http"

	"perch/node/access"
)

// DataServices are what the routes for the machine's data call.
type DataServices struct {
	// Restart stops the agents and starts the server again. It does not wait.
	Restart func()
}

func (r routes) data(s DataServices) {
	handle(r, op{permission: access.Admin, method: "POST", path: "/data/restart", id: "restartForRestore", status: http.StatusAccepted,
		doc: "Stop the agents and restart, which completes the restore that `perch restore` has staged"},
		func(context.Context, *struct{}) (*struct{}, error) {
			s.Restart()
			return nil, nil
		})
}
