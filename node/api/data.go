package api

import (
	"context"
	"errors"
	"net/http"

	"perch/agents"
	"perch/node/access"
	"perch/node/classic"
	"perch/store"
)

// DataServices are what the routes for the machine's data call.
type DataServices struct {
	// Restart stops the agents and starts the server again. It does not wait.
	Restart func()
	Import  func(context.Context, classic.ImportRequest) (classic.ImportReport, error)
	Store   *store.Store
	Daily   *store.Daily
	// Changed is called when DataStatus has changed.
	Changed func()
}

// DataStatus is the backups that perch keeps by itself, and what the last restore did.
type DataStatus struct {
	Backups  []store.KeptBackup   `json:"backups" doc:"The newest first."`
	Problem  *agents.Problem      `json:"problem,omitempty" doc:"Why the last daily backup failed."`
	Restored *store.RestoreReport `json:"restored,omitempty" doc:"Present from a restore until it is dismissed."`
}

func (s DataServices) status(ctx context.Context) (status DataStatus, err error) {
	if status.Backups, err = s.Daily.Backups(); err != nil {
		return status, err
	}
	if failure := s.Daily.Failure(); failure != nil {
		status.Problem = backupProblem(failure)
	}
	status.Restored, err = s.Store.LastRestore(ctx)
	return status, err
}

func backupProblem(cause error) *agents.Problem {
	return &agents.Problem{Code: agents.CodeUnavailable, Detail: "No backup was made: " + cause.Error() + ".",
		Remedy: "Check the data folder's disk, and run the doctor."}
}

func (r routes) data(s DataServices) {
	handle(r, op{permission: access.Owner, method: "GET", path: "/data", id: "getData",
		doc: "List the backups that perch keeps, and what the last restore reset"},
		func(ctx context.Context, _ *struct{}) (*body[DataStatus], error) { return reply(s.status(ctx)) })
	handle(r, op{permission: access.Owner, method: "POST", path: "/data/backups", id: "makeBackup",
		doc: "Make a daily backup now"},
		func(ctx context.Context, _ *struct{}) (*body[DataStatus], error) {
			if err := s.Daily.Make(context.WithoutCancel(ctx)); err != nil {
				return nil, backupProblem(err)
			}
			return reply(s.status(ctx))
		})
	handle(r, op{permission: access.Owner, method: "DELETE", path: "/data/backups/{name}", id: "removeBackup",
		doc: "Delete a backup that perch keeps"},
		func(_ context.Context, in *struct {
			Name string `path:"name"`
		}) (*struct{}, error) {
			err := s.Daily.Remove(in.Name)
			if errors.Is(err, store.ErrNotFound) {
				err = &agents.Problem{Code: agents.CodeNotFound, Detail: "There is no such backup.",
					Remedy: "Take its name from the list of backups."}
			}
			return nil, err
		})
	handle(r, op{permission: access.Owner, method: "DELETE", path: "/data/restored", id: "dismissRestore",
		doc: "Dismiss the report of the last restore"},
		func(ctx context.Context, _ *struct{}) (*struct{}, error) {
			defer s.Changed()
			return nil, s.Store.DismissRestore(ctx)
		})
	handle(r, op{permission: access.Admin, method: "POST", path: "/data/restart", id: "restartForRestore",
		status: http.StatusAccepted,
		doc:    "Stop the agents and restart, which completes the restore that `perch restore` has staged"},
		func(context.Context, *struct{}) (*struct{}, error) {
			s.Restart()
			return nil, nil
		})
	handle(r, op{
		permission: access.Owner, method: "POST", path: "/data/import", id: "importSessions",
		doc: "Import the sessions of an agent-ui-server",
	},
		func(ctx context.Context, in *struct{ Body classic.ImportRequest }) (*body[classic.ImportReport], error) {
			return reply(s.Import(ctx, in.Body))
		})
}
