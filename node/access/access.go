// Package access decides who is calling and what they may do. Every door yields
// a principal, every route names a permission, and one middleware joins the two.
package access

import (
	"net/http"

	"perch/agents/auth"
)

// A Door is one way in. Its methods run on every request, concurrently.
type Door interface {
	Name() string
	// Origin returns the origin of the door's own pages, or false if the request's
	// Host is not one of the door's names.
	Origin(r *http.Request) (origin string, ok bool)
	// Identify says who is calling. The refusal is what to tell them about a
	// permission that they lack; it may be nil.
	Identify(r *http.Request) (auth.Principal, *Refusal)
}
