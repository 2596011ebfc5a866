package update

import (
	"context"

	"perch/agents/auth"
	"perch/agents/feature"
)

var GetUpdate = feature.Endpoint[struct{}, UpdateStatus]{
	Permission: auth.Owner, Method: "GET", Path: "/update", ID: "getUpdate",
	Doc: "Get the version and the progress of an update",
}

var CheckForUpdate = feature.Endpoint[struct{}, UpdateStatus]{
	Permission: auth.Owner, Method: "POST", Path: "/update/check", ID: "checkForUpdate",
	Doc: "Ask the channel for its latest version", Harmless: true,
}

var StartUpdate = feature.Endpoint[struct{}, UpdateStatus]{
	Permission: auth.Owner, Method: "POST", Path: "/update", ID: "startUpdate",
	Doc: "Start the update to the latest version, if it is newer",
}

func (u *Updater) routes() []feature.Route {
	return []feature.Route{
		feature.Serve(GetUpdate, func(context.Context, *struct{}) (UpdateStatus, error) {
			return u.Status(), nil
		}),
		feature.Serve(CheckForUpdate, func(ctx context.Context, _ *struct{}) (UpdateStatus, error) {
			return u.Check(ctx)
		}),
		feature.Serve(StartUpdate, func(ctx context.Context, _ *struct{}) (UpdateStatus, error) {
			return u.Start(ctx)
		}),
	}
}
