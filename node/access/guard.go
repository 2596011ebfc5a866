package access

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"perch/agents/auth"
)

// recheckEvery bounds how long a running request outlives its permission.
const recheckEvery = 10 * time.Second

const contentPolicy = "default-src 'self'; img-src 'self' blob: data:; object-src 'none'; " +
	"base-uri 'none'; form-action 'self'; frame-ancestors 'none'"

// guard is the one middleware: Host, Origin, principal, permission.
type guard struct {
	router *Router
	door   Door
}

func (g guard) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	setSecurityHeaders(w.Header())
	if g.shareWithFleet(w, r) {
		return
	}
	next, permission := g.router.match(r)
	principal, refusal := g.admit(r, permission)
	if refusal != nil {
		refusal.ServeHTTP(w, r)
		return
	}
	ctx, cancel := context.WithCancelCause(auth.With(r.Context(), principal))
	defer cancel(nil)
	recheck := r.Clone(ctx) // The handler is free to change r meanwhile.
	timer := time.AfterFunc(recheckEvery, func() { cancel(g.awaitRefusal(recheck, permission)) })
	defer timer.Stop()
	next.ServeHTTP(w, r.WithContext(ctx))
}

// awaitRefusal returns once the request would be turned away, or has ended.
func (g guard) awaitRefusal(r *http.Request, permission auth.Permission) error {
	for {
		if _, refusal := g.admit(r, permission); refusal != nil {
			return refusal
		}
		select {
		case <-r.Context().Done():
			return nil
		case <-time.After(recheckEvery):
		}
	}
}

func (g guard) admit(r *http.Request, permission auth.Permission) (auth.Principal, *Refusal) {
	own, ok := g.door.Origin(r)
	if !ok {
		return auth.Principal{}, &Refusal{http.StatusForbidden, "foreign_host",
			fmt.Sprintf("This machine does not answer to the name %q.", r.Host),
			"Use an address that `perch status` prints."}
	}
	if !g.fromTrustedPage(r, own, permission) {
		return auth.Principal{}, &Refusal{http.StatusForbidden, "foreign_origin",
			"The request comes from a page of another site.", "Open the app at " + own + "."}
	}
	if permission == auth.Public {
		return auth.Principal{Door: g.door.Name()}, nil
	}
	principal, refusal := g.door.Identify(r)
	principal.Door = g.door.Name()
	if principal.Can(permission) || permission == auth.Sender && g.router.isSender(principal) {
		return principal, nil
	}
	if refusal == nil {
		refusal = &Refusal{http.StatusForbidden, "forbidden",
			fmt.Sprintf("This needs the %s permission, which you lack at the %s door.", permission, principal.Door),
			"Do it as the owner, over the tailnet or on the machine itself."}
	}
	return auth.Principal{}, refusal
}

func setSecurityHeaders(h http.Header) {
	h.Set("Content-Security-Policy", contentPolicy)
	h.Set("X-Frame-Options", "DENY")
	h.Set("X-Content-Type-Options", "nosniff")
	// Other sites get no referrer. "no-referrer" would also make browsers send
	// "Origin: null" on the app's own forms and beacons.
	h.Set("Referrer-Policy", "same-origin")
	h.Set("Cross-Origin-Opener-Policy", "same-origin")
	h.Set("Cross-Origin-Resource-Policy", "same-origin")
}
