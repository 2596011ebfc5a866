package lan

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode"

	"perch/agents"
	"perch/node/access"
)

const (
	// cookieName's prefix keeps a page without HTTPS, on another port of the address, from setting it.
	cookieName = "__Host-perch-device"
	deviceLife = 90 * 24 * time.Hour
	maxDevices = 50
	// failureTakes hides whether a PIN was checked at all.
	failureTakes = 500 * time.Millisecond
)

// LANDevice is a browser that has given the PIN.
type LANDevice struct {
	ID       string    `json:"id"`
	Name     string    `json:"name" doc:"What it calls itself."`
	Address  string    `json:"address" doc:"Where it signed in from."`
	SignedIn time.Time `json:"signed_in_at"`
	Expires  time.Time `json:"expires_at"`
}

type device struct {
	LANDevice
	// Hash is the SHA-256 of its cookie.
	Hash []byte `json:"hash"`
}

func hashOf(secret string) []byte {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
}

var errNotAdmitted = errors.New("not admitted")

// SignIn trades the PIN for a device's cookie. ctx must be that of a request at this door. Every failure is the same
// refusal, whatever its cause.
func (d *Door) SignIn(ctx context.Context, pin, name string) (http.Cookie, error) {
	earliest := time.After(failureTakes)
	if from, ok := ctx.Value(callerKey{}).(string); ok {
		secret, err := d.admit(ctx, pin, LANDevice{Name: cleanName(name), Address: from})
		if err == nil {
			return http.Cookie{Name: cookieName, Value: secret, Path: "/", MaxAge: int(deviceLife.Seconds()),
				Secure: true, HttpOnly: true, SameSite: http.SameSiteStrictMode}, nil
		} else if !errors.Is(err, errNotAdmitted) {
			slog.Error("a sign-in at the LAN door could not be recorded, and was refused", "err", err)
		}
	}
	<-earliest
	return http.Cookie{}, &access.Refusal{Status: http.StatusUnauthorized, Code: "wrong_pin",
		Detail: "The PIN is wrong, or there have been too many tries.",
		Remedy: "Try again later, or run `perch lan unlock` on the machine."}
}

// admit stores the failure before it checks the PIN, so that neither a crash nor a full disk gives a free guess.
func (d *Door) admit(ctx context.Context, pin string, caller LANDevice) (secret string, err error) {
	d.changing.Lock()
	defer d.changing.Unlock()
	s, now := d.current(), time.Now()
	if s.PIN == nil || s.Throttle.locked(now) {
		return "", errNotAdmitted
	}
	s.Throttle = s.Throttle.charged(now)
	if err := d.commit(ctx, s, nil); err != nil {
		return "", err
	}
	if !s.PIN.matches(pin) {
		slog.Warn("wrong PIN at the LAN door", "from", caller.Address, "failures", s.Throttle.Failures)
		if s.Throttle.Failures == freeFailures {
			err = d.commit(ctx, s, lockedNotice())
		}
		return "", errors.Join(errNotAdmitted, err)
	}
	secret = rand.Text() + rand.Text()
	caller.ID, caller.SignedIn, caller.Expires = strings.ToLower(rand.Text()[:8]), now, now.Add(deviceLife)
	s.Throttle, s.Devices = throttle{}, slices.Concat(s.Devices[max(0, len(s.Devices)+1-maxDevices):],
		[]device{{caller, hashOf(secret)}})
	slog.Info("a device signed in at the LAN door", "from", caller.Address, "id", caller.ID)
	return secret, d.commit(ctx, s, nil)
}

func lockedNotice() *agents.Notice {
	return &agents.Notice{Level: agents.LevelWarning, Notify: "other", Problem: agents.Problem{Code: "lan_locked",
		Detail: "Five wrong PINs in a row were tried at the LAN door.",
		Remedy: "If that was not you, run `perch lan off`."}}
}

func cleanName(name string) string {
	name = strings.Join(strings.FieldsFunc(name, func(r rune) bool {
		return !unicode.IsGraphic(r) || unicode.IsSpace(r)
	}), " ")
	if name == "" {
		return "A device"
	}
	return name
}

// Revoke signs a device out, and ends its open requests and sockets.
func (d *Door) Revoke(ctx context.Context, id string) error {
	return d.change(ctx, func(s *state) error {
		i := slices.IndexFunc(s.Devices, func(known device) bool {
			return strings.EqualFold(known.ID, strings.TrimSpace(id))
		})
		if i < 0 {
			return &agents.Problem{
				Code: agents.CodeNotFound, Detail: "No such device is signed in at the LAN door.",
				Remedy: "`perch lan` lists them.",
			}
		}
		s.Devices = slices.Delete(s.Devices, i, i+1)
		return nil
	})
}
