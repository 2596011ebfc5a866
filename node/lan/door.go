package lan

import (
	"context"
	"crypto/subtle"
	"net"
	"net/http"
	"time"

	"perch/agents/auth"
	"perch/node/access"
)

// callerKey holds the caller's address in the context of a request at this door.
type callerKey struct{}

// Name implements access.Door.
func (*Door) Name() string { return auth.DoorLAN }

// Origin accepts only the literal address that the connection reached. No DNS name gets in, so none can be rebound.
func (*Door) Origin(r *http.Request) (string, bool) {
	local, ok := r.Context().Value(http.LocalAddrContextKey).(net.Addr)
	return "https://" + r.Host, ok && r.TLS != nil && r.Host == local.String()
}

// Identify implements access.Door. A device may do all that the owner does, but for changing who has access.
func (d *Door) Identify(r *http.Request) (auth.Principal, *access.Refusal) {
	if known, _ := d.deviceOf(r); known != nil {
		return auth.Principal{
			Device: known.Name, DeviceID: auth.DoorLAN + ":" + known.ID,
			Permissions: []auth.Permission{auth.App, auth.Owner},
		}, nil
	}
	return auth.Principal{
			Permissions: []auth.Permission{auth.App},
		}, &access.Refusal{Status: http.StatusUnauthorized,
			Code: "pin_required", Detail: "This device has not signed in.",
			Remedy: "Open the app and give this machine's PIN."}
}

// deviceOf returns the caller's device or nil, and a channel that closes when the answer may differ.
func (d *Door) deviceOf(r *http.Request) (*device, <-chan struct{}) {
	d.mu.Lock()
	devices, changed := d.state.Devices, d.changed
	d.mu.Unlock()
	if cookie, err := r.Cookie(cookieName); err == nil {
		offered := hashOf(cookie.Value)
		for _, known := range devices {
			if subtle.ConstantTimeCompare(offered, known.Hash) == 1 && time.Now().Before(known.Expires) {
				return &known, changed
			}
		}
	}
	return nil, changed
}

// handler serves the route table, and ends a device's requests the moment that it is revoked.
func (d *Door) handler(router *access.Router) http.Handler {
	routes := router.Handler(d)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		from, _, _ := net.SplitHostPort(r.RemoteAddr)
		ctx, cancel := context.WithCancel(context.WithValue(r.Context(), callerKey{}, from))
		defer cancel()
		if known, changed := d.deviceOf(r); known != nil {
			go func() {
				defer cancel()
				for ; known != nil; known, changed = d.deviceOf(r) {
					select {
					case <-changed:
					case <-ctx.Done():
						return
					}
				}
			}()
		}
		routes.ServeHTTP(w, r.Clone(ctx))
	})
}
