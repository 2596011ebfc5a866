package push

import (
	"context"
	"database/sql"
	"errors"
	"log/slog"
	"slices"

	"perch/store"
)

// errNoKeys passes: the device is being synced or removed.
var errNoKeys = errors.New("the device's keys are being changed")

// deviceKeys are kept among the secrets. An endpoint takes no push without them.
type deviceKeys struct {
	Keys  SubscriptionKeys `json:"keys"`
	VAPID KeyPair          `json:"vapid"`
}

func (s Subscription) withoutKeys() Subscription {
	s.Keys, s.VAPID = SubscriptionKeys{}, KeyPair{}
	return s
}

func (s *Service) withKeys(id string, sub Subscription) (Subscription, error) {
	var keys deviceKeys
	if !s.store.Secrets().Get(store.SecretPush+id, sub.Endpoint, &keys) {
		return sub, errNoKeys
	}
	sub.Keys, sub.VAPID = keys.Keys, keys.VAPID
	return sub, nil
}

// dropDevicesWithoutKeys takes out those that a restore has brought back. Each syncs again when its app is opened.
func (s *Service) dropDevicesWithoutKeys(ctx context.Context) error {
	var keyless []string
	err := s.store.Query(ctx, func(rows *sql.Rows) (bool, error) {
		var id, endpoint string
		err := rows.Scan(&id, &endpoint)
		if !s.store.Secrets().Get(store.SecretPush+id, endpoint, &deviceKeys{}) {
			keyless = append(keyless, id)
		}
		return true, err
	}, `SELECT id, endpoint FROM push_devices WHERE state = 'active'`)
	for _, id := range keyless {
		err = errors.Join(err, s.store.Exec(ctx, `DELETE FROM push_devices WHERE id = ?`, id))
	}
	return err
}

// forgetUnusedKeys deletes those of every device that gets no pushes. The caller holds keysMu.
func (s *Service) forgetUnusedKeys(ctx context.Context) error {
	active, err := store.Column[string](ctx, s.store, `SELECT id FROM push_devices WHERE state = 'active'`)
	for _, id := range s.store.Secrets().Names(store.SecretPush) {
		if err == nil && !slices.Contains(active, id) {
			err = s.store.Secrets().Delete(store.SecretPush + id)
		}
	}
	return err
}

// tidyKeys is forgetUnusedKeys for a caller that can do nothing about a failure. The next sync tries again.
func (s *Service) tidyKeys(ctx context.Context) {
	s.keysMu.Lock()
	defer s.keysMu.Unlock()
	if err := s.forgetUnusedKeys(ctx); err != nil {
		slog.Warn("the keys of devices that get no pushes could not be deleted", "err", err)
	}
}
