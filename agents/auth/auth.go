// Package auth names callers and what they may do.
package auth

import (
	"context"
	"slices"
)

// Permission is what a route asks of its caller.
type Permission string

const (
	// Public needs no identity at any door. A public route tells nothing.
	Public Permission = "public"
	// Peer is held by every device of the tailnet, and opens only the fleet's hello and the outcome of its own move.
	Peer Permission = "peer"
	// Sender is held by a machine that an owner has let send a session, or copies of its sessions. Each such route also
	// checks that this is the machine which its subject was granted to.
	Sender Permission = "sender"
	// App loads the app's static files. On loopback anyone has it, since a browser
	// needs the app before it has a token; on the tailnet only an owner does.
	App Permission = "app"
	// Owner drives agents and reads everything.
	Owner Permission = "owner"
	// Admin changes who has access.
	Admin Permission = "admin"

	// Watch and Prompt are a guest's, in one session. Only the Funnel door grants them, and it has a Router of its own.
	Watch  Permission = "watch"
	Prompt Permission = "prompt"
)

// OwnerPermissions is all that the machine's owner holds.
func OwnerPermissions() []Permission { return []Permission{Peer, Sender, App, Owner, Admin} }

// The names of the doors, as in Principal.Door.
const (
	DoorLoopback = "loopback"
	DoorTailnet  = "tailnet"
	DoorLAN      = "lan"
)

// Principal is a caller as a door sees them.
type Principal struct {
	Door string
	// Login is the person's tailnet login. It is empty on loopback and for a tagged device.
	Login string
	// Device is the device's name, for display. DeviceID is stable across renames.
	Device, DeviceID string
	Permissions      []Permission
}

// Can reports whether the principal holds the permission.
func (p Principal) Can(permission Permission) bool {
	return permission == Public || slices.Contains(p.Permissions, permission)
}

type principalKey struct{}

// PrincipalOf returns the caller of a request that a Router admitted. On a
// Public route only Door is set.
func PrincipalOf(ctx context.Context) Principal {
	p, _ := ctx.Value(principalKey{}).(Principal)
	return p
}

// With returns the context of a request that was admitted.
func With(ctx context.Context, p Principal) context.Context {
	return context.WithValue(ctx, principalKey{}, p)
}
