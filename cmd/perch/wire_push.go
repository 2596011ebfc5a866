package main

import (
	"context"
	"log/slog"
	"time"

	"perch/node/api"
	"perch/node/doctor"
	"perch/push"
)

// wirePush builds the fleet first, since a push's link names this machine by the fleet's id for it.
func wirePush(ctx context.Context, w *wiring) error {
	if err := wireFleet(ctx, w); err != nil {
		return err
	}
	service, err := push.Open(ctx, push.Config{
		Store: w.store, Machine: w.api.Fleet.Fleet.SelfID, Visible: w.api.Presence.Visible,
		Changed: func() { w.api.Topics.Changed("push") },
	})
	if err != nil {
		return err
	}
	w.api.Push = api.PushServices{Push: service}
	w.doctor.Add("Push", func(ctx context.Context) doctor.Finding { return checkPush(ctx, service) })
	w.run(service.Run)
	w.run(func(ctx context.Context) {
		for ctx.Err() == nil {
			now, changed := w.node.Tailnet.Status()
			if now.KeyExpiry != nil {
				if err := service.WarnOfExpiry(ctx, *now.KeyExpiry); err != nil && ctx.Err() == nil {
					slog.Warn("the warning of the key's expiry could not be stored", "err", err)
				}
			}
			select {
			case <-ctx.Done():
			case <-changed:
			case <-time.After(10 * time.Minute):
			}
		}
	})
	return nil
}

func checkPush(ctx context.Context, service *push.Service) doctor.Finding {
	devices, err := service.Devices(ctx)
	if err != nil {
		return doctor.Fail("The devices cannot be read: "+err.Error()+".", "Check the data folder's disk.")
	}
	if len(devices) == 0 {
		return doctor.Info("No device gets notifications.", "Turn them on in the app's settings.")
	}
	for _, device := range devices {
		if last := device.Last; last != nil && last.Result != push.Sent && last.Result != push.Held {
			return doctor.Warn("The last push to "+device.Name+" did not go out. "+last.Reason,
				"Check this machine's internet connection and clock, then use Send a test in the app's settings.")
		}
	}
	return doctor.OK("devices that get notifications: %d", len(devices))
}
