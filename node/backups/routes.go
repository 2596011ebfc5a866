package backups

import (
	"context"
	"errors"
	"net/http"

	"perch/agents"
	"perch/agents/auth"
	"perch/agents/feature"
	"perch/store"
)

// DataStatus is the backups that perch keeps by itself, and what the last restore did.
type DataStatus struct {
	Backups  []store.KeptBackup   `json:"backups" doc:"The newest first."`
	Problem  *agents.Problem      `json:"problem,omitempty" doc:"Why the last daily backup failed."`
	Restored *store.RestoreReport `json:"restored,omitempty" doc:"Present from a restore until it is dismissed."`
}

var MakeBackup = feature.Endpoint[struct{}, DataStatus]{
	Permission: auth.Owner, Method: "POST", Path: "/data/backups", ID: "makeBackup", Doc: "Make a daily backup now",
}

// RemoveBackupRequest is the request of RemoveBackup.
type RemoveBackupRequest struct {
	Name string `path:"name"`
}

var RemoveBackup = feature.Endpoint[RemoveBackupRequest, feature.Nothing]{
	Permission: auth.Owner, Method: "DELETE", Path: "/data/backups/{name}", ID: "removeBackup",
	Doc: "Delete a backup that perch keeps",
}

var RestartForRestore = feature.Endpoint[struct{}, feature.Nothing]{
	Permission: auth.Admin, Method: "POST", Path: "/data/restart", ID: "restartForRestore", Status: http.StatusAccepted,
	Doc: "Stop the agents and restart, which completes the restore that `perch restore` has staged",
}

func (s *Service) routes() []feature.Route {
	return []feature.Route{
		feature.Handle(feature.Op{
			Permission: auth.Owner, Method: "GET", Path: "/data", ID: "getData",
			Doc: "List the backups that perch keeps, and what the last restore reset",
		}, func(ctx context.Context, _ *struct{}) (DataStatus, error) { return s.status(ctx) }),
		feature.Serve(MakeBackup, func(ctx context.Context, _ *struct{}) (DataStatus, error) {
			if err := s.Daily.Make(context.WithoutCancel(ctx)); err != nil {
				return DataStatus{}, backupProblem(err)
			}
			return s.status(ctx)
		}),
		feature.Serve(RemoveBackup, func(_ context.Context, in *RemoveBackupRequest) (feature.Nothing, error) {
			err := s.Daily.Remove(in.Name)
			if errors.Is(err, store.ErrNotFound) {
				err = &agents.Problem{Code: agents.CodeNotFound, Detail: "There is no such backup.",
					Remedy: "Take its name from the list of backups."}
			}
			return nil, err
		}),
		feature.Handle(feature.Op{
			Permission: auth.Owner, Method: "DELETE", Path: "/data/restored", ID: "dismissRestore",
			Doc: "Dismiss the report of the last restore",
		}, func(ctx context.Context, _ *struct{}) (feature.Nothing, error) {
			defer s.Changed()
			return nil, s.Store.DismissRestore(ctx)
		}),
		feature.Serve(RestartForRestore, func(context.Context, *struct{}) (feature.Nothing, error) {
			s.Restart()
			return nil, nil
		}),
	}
}

func (s *Service) status(ctx context.Context) (status DataStatus, err error) {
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
