package api

import (
	"context"

	"perch/node/access"
	updates "perch/node/update"
)

// UpdateServices are what the routes about updates call.
type UpdateServices struct{ Updater *updates.Updater }

func (r routes) update(s UpdateServices, _ *Topics) {
	handle(r, op{
		permission: access.Owner, method: "GET", path: "/update", id: "getUpdate",
		doc: "Get the version and the progress of an update",
	},
		func(context.Context, *struct{}) (*body[updates.UpdateStatus], error) {
			return reply(s.Updater.Status(), nil)
		})
	handle(r, op{permission: access.Owner, method: "POST", path: "/update/check", id: "checkForUpdate",
		doc:      "Ask the channel for its latest version",
		harmless: true},
		func(ctx context.Context, _ *struct{}) (*body[updates.UpdateStatus], error) {
			return reply(s.Updater.Check(ctx))
		})
	handle(r, op{
		permission: access.Owner, method: "POST", path: "/update", id: "startUpdate",
		doc: "Start the update to the latest version, if it is newer",
	},
		func(ctx context.Context, _ *struct{}) (*body[updates.UpdateStatus], error) {
			return reply(s.Updater.Start(ctx))
		})
}
