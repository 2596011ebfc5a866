package push

import (
	"context"
	"time"

	"perch/agents"
	"perch/store"
)

const (
	keyWarning   = 7 * day
	keyWarnedKey = "push:key_expiry"
)

// WarnOfExpiry appends a notice if the node key expires within a week: once for each key, and only when a device is
// there to hear it. Call it now and then.
func (s *Service) WarnOfExpiry(ctx context.Context, expiry time.Time) error {
	if left := time.Until(expiry); left <= 0 || left > keyWarning {
		return nil
	}
	var warned time.Time
	if _, err := s.store.Setting(ctx, "", keyWarnedKey, &warned); err != nil || warned.Equal(expiry) {
		return err
	}
	if wanted, err := s.hasDevices(ctx); !wanted {
		return err
	}
	return s.store.Write(ctx, func(tx *store.Tx) error {
		if err := tx.SetSetting("", keyWarnedKey, expiry); err != nil {
			return err
		}
		return tx.Announce(&agents.Notice{Level: agents.LevelWarning, Notify: kindKeyExpiry, Problem: agents.Problem{
			Code: "key_expiring", Detail: "This machine's node key expires on " + expiry.Format(time.DateOnly) + ".",
			Remedy: "Turn off key expiry for it in the Tailscale admin console, or run `perch login` " +
				"on it after that day."}})
	})
}
