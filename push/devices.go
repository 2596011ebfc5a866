package push

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"time"

	"perch/agents"
	"perch/store"
)

// Codes of refused subscriptions.
const (
	// CodeRemoved means that the owner removed the device. It stays off until someone turns it on, under a new id.
	CodeRemoved = "device_removed"
	// CodeExpired means that the push service has dropped the endpoint. The device subscribes anew.
	CodeExpired = "subscription_expired"
)

const (
	maxDevices = 100
	// listedRemovals is how many removals are passed on to machines that missed them.
	listedRemovals = 200
)

// Device is an entry of the device list. It holds no key and no endpoint.
type Device struct {
	ID     string    `json:"id"`
	Name   string    `json:"name"`
	Synced time.Time `json:"synced_at"`
	Off    []string  `json:"off,omitempty"`
	Last   *Outcome  `json:"last,omitempty" doc:"What became of the last push."`
}

// Devices lists the devices that get pushes, the oldest first.
func (s *Service) Devices(ctx context.Context) ([]Device, error) {
	devices := []Device{}
	err := s.store.Query(ctx, func(rows *sql.Rows) (bool, error) {
		var d Device
		var subscription, outcome []byte
		var synced int64
		if err := rows.Scan(&d.ID, &subscription, &synced, &outcome); err != nil {
			return false, err
		}
		var sub Subscription
		err := errors.Join(json.Unmarshal(subscription, &sub), json.Unmarshal(outcome, &d.Last))
		d.Name, d.Off, d.Synced = sub.Name, sub.Off, time.UnixMilli(synced).UTC()
		devices = append(devices, d)
		return true, err
	}, `SELECT id, subscription, synced_at, outcome FROM push_devices WHERE state = 'active' ORDER BY rowid`)
	return devices, err
}

// Removed lists the ids of the devices that were removed last.
func (s *Service) Removed(ctx context.Context) ([]string, error) {
	return store.Column[string](ctx, s.store,
		`SELECT id FROM push_devices WHERE state = 'removed' ORDER BY synced_at DESC LIMIT ?`, listedRemovals)
}

// Sync adds a device, or replaces its subscription.
func (s *Service) Sync(ctx context.Context, id string, sub Subscription) error {
	if err := sub.clean(); err != nil {
		return err
	}
	data, err := json.Marshal(sub.withoutKeys())
	if err != nil {
		return err
	}
	s.keysMu.Lock()
	defer s.keysMu.Unlock()
	if err := s.admit(ctx, id, sub.Endpoint); err != nil {
		return err
	}
	if err := s.store.Secrets().Set(store.SecretPush+id, sub.Endpoint, deviceKeys{sub.Keys, sub.VAPID}); err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx)
	err = s.change(ctx, func(tx *store.Tx) error {
		if err := tx.Exec(`DELETE FROM push_devices WHERE endpoint = ? AND id != ?`, sub.Endpoint, id); err != nil {
			return err
		}
		signal(s.queued) // Pushes may have waited for a new subscription.
		return tx.Exec(
			`INSERT INTO push_devices VALUES (?, 'active', ?, ?, ?, CAST('null' AS BLOB)) ON CONFLICT (id) DO UPDATE SET
			state = 'active', endpoint = excluded.endpoint, subscription = excluded.subscription,
			synced_at = excluded.synced_at`,
			id, sub.Endpoint, data, time.Now().UnixMilli())
	})
	return errors.Join(err, s.forgetUnusedKeys(ctx))
}

func (s *Service) admit(ctx context.Context, id, endpoint string) error {
	var removed, expired bool
	var others int
	err := s.store.QueryRow(ctx, `SELECT
		EXISTS (SELECT 1 FROM push_devices WHERE id = ?1 AND state = 'removed'),
		EXISTS (SELECT 1 FROM push_devices WHERE endpoint = ?2 AND state = 'expired'),
		(SELECT count(*) FROM push_devices WHERE id != ?1 AND state = 'active')`, id, endpoint).Scan(&removed, &expired,
		&others)
	switch {
	case err != nil:
		return err
	case removed:
		return &agents.Problem{
			Code: CodeRemoved, Detail: "This device was removed from the device list.",
			Remedy: "Turn notifications on again on it.",
		}
	case expired:
		return &agents.Problem{
			Code: CodeExpired, Detail: "The push service has dropped this subscription.", Remedy: "Subscribe again.",
		}
	case others >= maxDevices:
		return &agents.Problem{
			Code: agents.CodeQueueFull, Detail: "A machine pushes to at most 100 devices.",
			Remedy: "Remove one in the settings.",
		}
	}
	return nil
}

// Remove forgets a device's keys and refuses its id from now on, even if this machine has never seen it.
func (s *Service) Remove(ctx context.Context, id string) error {
	s.keysMu.Lock()
	defer s.keysMu.Unlock()
	if err := s.store.Secrets().Delete(store.SecretPush + id); err != nil {
		return err
	}
	return s.change(context.WithoutCancel(ctx), func(tx *store.Tx) error {
		if err := tx.Exec(`DELETE FROM push_devices WHERE id = ?`, id); err != nil {
			return err
		}
		return tx.Exec(`INSERT INTO push_devices VALUES (?, 'removed', '', x'', ?, x'')`, id, time.Now().UnixMilli())
	})
}

// subscription returns that of an active device, or store.ErrNotFound.
func (s *Service) subscription(ctx context.Context, id string) (sub Subscription, err error) {
	var data []byte
	if err := s.store.QueryRow(ctx, `SELECT subscription FROM push_devices WHERE id = ? AND state = 'active'`,
		id).Scan(&data); err != nil {
		return sub, err
	}
	if err := json.Unmarshal(data, &sub); err != nil {
		return sub, err
	}
	return s.withKeys(id, sub)
}

func (s *Service) hasDevices(ctx context.Context) (has bool, err error) {
	err = s.store.QueryRow(ctx, `SELECT EXISTS (SELECT 1 FROM push_devices WHERE state = 'active')`).Scan(&has)
	return has, err
}

func (s *Service) change(ctx context.Context, write func(*store.Tx) error) error {
	err := s.store.Write(ctx, write)
	if err == nil {
		s.config.Changed()
	}
	return err
}
