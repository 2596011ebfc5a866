package push

import (
	"context"
	"log/slog"
	"time"

	"perch/agents/feature"
	"perch/agents/health"
)

// Feature plugs it into the server.
func (s *Service) Feature() feature.Feature {
	return feature.Feature{
		Routes: s.routes(),
		Work:   []func(context.Context){s.Run, s.watchExpiry},
		Checks: health.One("Push", s.examine),
	}
}

func (s *Service) examine(ctx context.Context) health.Finding {
	devices, err := s.Devices(ctx)
	if err != nil {
		return health.Fail("The devices cannot be read: "+err.Error()+".", "Check the data folder's disk.")
	}
	if len(devices) == 0 {
		return health.Info("No device gets notifications.", "Turn them on in the app's settings.")
	}
	for _, device := range devices {
		if last := device.Last; last != nil && last.Result != Sent && last.Result != Held {
			return health.Warn("The last push to "+device.Name+" did not go out. "+last.Reason,
				"Check this machine's internet connection and clock, then use Send a test in the app's settings.")
		}
	}
	return health.OK("devices that get notifications: %d", len(devices))
}

func (s *Service) watchExpiry(ctx context.Context) {
	for ctx.Err() == nil {
		expiry, changed := s.config.KeyExpiry()
		if expiry != nil {
			if err := s.WarnOfExpiry(ctx, *expiry); err != nil && ctx.Err() == nil {
				slog.Warn("the warning of the key's expiry could not be stored", "err", err)
			}
		}
		select {
		case <-ctx.Done():
		case <-changed:
		case <-time.After(10 * time.Minute):
		}
	}
}
