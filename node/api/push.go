package api

import (
	"context"
	"errors"
	"net/http"

	"perch/agents"
	"perch/node/access"
	"perch/push"
)

// PushServices are what the routes about notifications call.
type PushServices struct{ Push *push.Service }

// PushSettings is whom this machine notifies, and of what.
type PushSettings struct {
	Kinds   []push.Kind   `json:"kinds"`
	Devices []push.Device `json:"devices"`
	Removed []string      `json:"removed" doc:"Ids of removed devices, for the app to pass on to machines that were off."`
}

// InDevice is the part of a request that names a device.
type InDevice struct {
	ID string `path:"id" pattern:"^[A-Za-z0-9_-]{1,64}$" doc:"Chosen by the device, and the same on every machine."`
}

func (r routes) push(s PushServices, _ *Topics) {
	handle(r, op{
		permission: access.Owner, method: "GET", path: "/push", id: "getPush",
		doc: "List the kinds of notification and the devices that get them",
	},
		func(ctx context.Context, _ *struct{}) (*body[PushSettings], error) {
			devices, err := s.Push.Devices(ctx)
			if err != nil {
				return nil, err
			}
			removed, err := s.Push.Removed(ctx)
			return reply(PushSettings{push.Kinds(), devices, removed}, err)
		})
	handle(r, op{
		permission: access.Owner, method: "PUT", path: "/push/devices/{id}", id: "syncDevice",
		doc: "Add a device, or replace its subscription", maxBody: 16 << 10,
	},
		func(ctx context.Context, in *struct {
			InDevice
			Body push.Subscription
		}) (*struct{}, error) {
			err := s.Push.Sync(ctx, in.ID, in.Body)
			if p, ok := errors.AsType[*agents.Problem](err); ok &&
				(p.Code == push.CodeRemoved || p.Code == push.CodeExpired) {
				return nil, &Error{http.StatusGone, *p}
			}
			return nil, err
		})
	handle(r, op{
		permission: access.Owner, method: "DELETE", path: "/push/devices/{id}", id: "removeDevice",
		doc: "Remove a device for good",
	},
		func(ctx context.Context, in *InDevice) (*struct{}, error) { return nil, s.Push.Remove(ctx, in.ID) })
	handle(r, op{
		permission: access.Owner, method: "POST", path: "/push/devices/{id}/test", id: "testDevice",
		doc: "Send a device a test notification",
	},
		func(ctx context.Context, in *InDevice) (*body[push.Outcome], error) {
			return reply(s.Push.Test(ctx, in.ID))
		})
}
