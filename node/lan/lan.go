// Package lan is the door for a device with no Tailscale: TLS on this machine's private addresses, and a PIN that
// buys a device cookie. It is off until it is given a PIN.
package lan

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"perch/agents"
	"perch/node/access"
	"perch/store"
)

const (
	// DefaultPort is the door's port unless the owner names another.
	DefaultPort = 7718
	settingKey  = "lan"
)

// Config is what a Door needs.
type Config struct {
	Store *store.Store
	// CertificateFile keeps the certificate and its key.
	CertificateFile string
	// Changed is called when the status may differ. It must not block.
	Changed func()
	// Router is the table that the door serves.
	Router *access.Router
}

// state is all that the door stores. The zero value is a door that is off.
type state struct {
	Port     int      `json:"port"`
	PIN      *pinHash `json:"pin"`
	Throttle throttle `json:"throttle"`
	Devices  []device `json:"devices"`
	// Networks are the only ones in which the door opens.
	Networks []string `json:"networks,omitempty"`
}

// LANStatus is the door as its owner sees it.
type LANStatus struct {
	On          bool            `json:"on"`
	Port        int             `json:"port"`
	URLs        []string        `json:"urls" doc:"Where it listens now."`
	Fingerprint string          `json:"fingerprint,omitempty" doc:"The SHA-256 of its certificate."`
	Devices     []LANDevice     `json:"devices"`
	Failures    int             `json:"failures" doc:"Wrong PINs since the last right one."`
	LockedUntil *time.Time      `json:"locked_until,omitempty" doc:"No PIN is checked before then."`
	Problem     *agents.Problem `json:"problem,omitempty"`
}

// Door is the LAN door. It implements access.Door.
type Door struct {
	config Config

	// changing is held from reading the state to storing the next one. So one PIN is checked at a time, and none
	// against a hash that is being replaced.
	changing sync.Mutex
	ports    ports

	mu    sync.Mutex
	state state
	// changed is closed and replaced with each new state.
	changed chan struct{}
}

// Open reads the door's state.
func Open(ctx context.Context, config Config) (*Door, error) {
	d := &Door{config: config, changed: make(chan struct{}), ports: ports{wake: make(chan struct{}, 1)}}
	_, err := config.Store.Setting(ctx, "", settingKey, &d.state)
	pin := d.state.PIN
	lacksPIN := pin != nil && !config.Store.Secrets().Get(store.SecretPIN, pin.purpose(), &pin.Key)
	if lacksPIN {
		d.state = state{Port: d.state.Port}
	}
	return d, err
}

func (d *Door) current() state {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.state
}

// commit stores the next state and then makes it count. The caller holds changing.
func (d *Door) commit(ctx context.Context, next state, notice *agents.Notice) error {
	err := d.config.Store.Write(context.WithoutCancel(ctx), func(tx *store.Tx) error {
		if err := tx.SetSetting("", settingKey, next); err != nil || notice == nil {
			return err
		}
		return tx.Announce(notice)
	})
	if err != nil {
		return err
	}
	d.mu.Lock()
	d.state = next
	close(d.changed)
	d.changed = make(chan struct{})
	d.mu.Unlock()
	d.config.Changed()
	return nil
}

func (d *Door) change(ctx context.Context, edit func(*state) error) error {
	d.changing.Lock()
	defer d.changing.Unlock()
	next := d.current()
	next.Devices = slices.Clone(next.Devices)
	if err := edit(&next); err != nil {
		return err
	}
	return d.commit(ctx, next, nil)
}

// TurnOn opens the door with a new PIN, and signs every device out. Port 0 keeps the port.
func (d *Door) TurnOn(ctx context.Context, pin string, port int) error {
	digits, err := checkNewPIN(pin)
	if err != nil {
		return err
	}
	if port != 0 && (port < 1024 || port > 65535) {
		return &agents.Problem{Code: agents.CodeInvalid, Detail: fmt.Sprintf("The LAN door cannot use port %d.", port),
			Remedy: "Choose a port from 1024 to 65535."}
	}
	defer d.listen()
	return d.change(ctx, func(s *state) error {
		*s = state{Port: cmp.Or(port, s.Port, DefaultPort), PIN: hashPIN(digits)}
		return d.config.Store.Secrets().Set(store.SecretPIN, s.PIN.purpose(), s.PIN.Key)
	})
}

// TurnOff closes the door, and forgets its PIN and devices. The certificate is kept.
func (d *Door) TurnOff(ctx context.Context) error {
	defer d.listen()
	return d.change(ctx, func(s *state) error {
		*s = state{Port: s.Port}
		return d.config.Store.Secrets().Delete(store.SecretPIN)
	})
}

// Unlock lifts the throttle.
func (d *Door) Unlock(ctx context.Context) error {
	return d.change(ctx, func(s *state) error {
		s.Throttle = throttle{}
		return nil
	})
}

// Status describes the door.
func (d *Door) Status() LANStatus {
	s, now := d.current(), time.Now()
	status := LANStatus{
		On: s.PIN != nil, Port: cmp.Or(s.Port, DefaultPort), Devices: []LANDevice{}, Failures: s.Throttle.Failures,
	}
	if s.Throttle.locked(now) {
		status.LockedUntil = &s.Throttle.Until
	}
	for _, device := range s.Devices {
		if now.Before(device.Expires) {
			status.Devices = append(status.Devices, device.LANDevice)
		}
	}
	d.ports.describe(&status)
	return status
}
