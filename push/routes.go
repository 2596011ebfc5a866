package push

import (
	"context"
	"errors"
	"net/http"

	"perch/agents"
	"perch/agents/auth"
	"perch/agents/feature"
)

// PushSettings is whom this machine notifies, and of what.
type PushSettings struct {
	Kinds   []Kind   `json:"kinds"`
	Devices []Device `json:"devices"`
	Removed []string `json:"removed" doc:"Ids of removed devices, for the app to pass on to machines that were off."`
}

// InDevice is the part of a request that names a device.
type InDevice struct {
	ID string `path:"id" pattern:"^[A-Za-z0-9_-]{1,64}$" doc:"Chosen by the device, and the same on every machine."`
}

func (s *Service) routes() []feature.Route {
	return []feature.Route{
		feature.Handle(feature.Op{
			Permission: auth.Owner, Method: "GET", Path: "/push", ID: "getPush",
			Doc: "List the kinds of notification and the devices that get them",
		}, func(ctx context.Context, _ *struct{}) (PushSettings, error) {
			devices, err := s.Devices(ctx)
			if err != nil {
				return PushSettings{}, err
			}
			removed, err := s.Removed(ctx)
			return PushSettings{Kinds(), devices, removed}, err
		}),
		feature.Handle(feature.Op{
			Permission: auth.Owner, Method: "PUT", Path: "/push/devices/{id}", ID: "syncDevice",
			Doc: "Add a device, or replace its subscription", MaxBody: 16 << 10,
		}, func(ctx context.Context, in *struct {
			InDevice
			Body Subscription
		}) (feature.Nothing, error) {
			err := s.Sync(ctx, in.ID, in.Body)
			if p, ok := errors.AsType[*agents.Problem](err); ok && (p.Code == CodeRemoved || p.Code == CodeExpired) {
				return nil, &feature.StatusError{Status: http.StatusGone, Problem: *p}
			}
			return nil, err
		}),
		feature.Handle(feature.Op{
			Permission: auth.Owner, Method: "DELETE", Path: "/push/devices/{id}", ID: "removeDevice",
			Doc: "Remove a device for good",
		}, func(ctx context.Context, in *InDevice) (feature.Nothing, error) { return nil, s.Remove(ctx, in.ID) }),
		feature.Handle(feature.Op{
			Permission: auth.Owner, Method: "POST", Path: "/push/devices/{id}/test", ID: "testDevice",
			Doc: "Send a device a test notification",
		}, func(ctx context.Context, in *InDevice) (Outcome, error) {
			return s.Test(ctx, in.ID)
		}),
	}
}
