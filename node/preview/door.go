package preview

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"time"

	"perch/agents/auth"
	"perch/node/access"
	"perch/node/tailnet"
)

// recheckEvery bounds how long a socket or a stream outlives its caller's permission.
const recheckEvery = 10 * time.Second

// door is one preview's port on the tailnet. It serves none of perch's routes.
type door struct {
	port    *tailnet.Port
	origin  string
	blocked func(context.Context) bool
	proxy   *proxy
	// stop frees the port at once, and ends every request.
	stop func()
}

func newDoor(port *tailnet.Port, blocked func(context.Context) bool, proxy *proxy) *door {
	return &door{port: port, origin: "https://" + port.Host(), blocked: blocked, proxy: proxy}
}

func (d *door) start(serving *sync.WaitGroup) {
	ctx, cancel := context.WithCancel(context.Background())
	d.stop = func() {
		cancel()
		d.port.Close()
	}
	serving.Go(func() {
		defer d.proxy.transport.CloseIdleConnections()
		access.Serve(ctx, d, slog.Default(), d.port)
	})
}

func (d *door) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if refusal := d.admit(r); refusal != nil {
		refuse(w, r, refusal)
		return
	}
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	timer := time.AfterFunc(recheckEvery, func() {
		defer cancel()
		for ctx.Err() == nil && d.admit(r) == nil {
			select {
			case <-ctx.Done():
			case <-time.After(recheckEvery):
			}
		}
	})
	defer timer.Stop()
	d.proxy.ServeHTTP(w, r.Clone(ctx))
}

// admit sees the request as it came. The proxy then makes it look local, which disarms the server's own checks.
func (d *door) admit(r *http.Request) *access.Refusal {
	if !strings.EqualFold(r.Host, d.port.Host()) {
		return &access.Refusal{Status: http.StatusForbidden, Code: "foreign_host",
			Detail: fmt.Sprintf("This preview does not answer to the name %q.", r.Host),
			Remedy: "Open it from its session."}
	}
	if !fromOwnPageOrLink(r, d.origin) {
		return &access.Refusal{Status: http.StatusForbidden, Code: "foreign_origin",
			Detail: "The request comes from a page of another site.",
			Remedy: "Open " + d.origin + " in a tab of its own."}
	}
	if caller, refusal := d.port.Identify(r); !caller.Can(auth.Owner) {
		return cmp.Or(refusal, &access.Refusal{
			Status: http.StatusForbidden, Code: "not_owner", Detail: "A preview is for the owner alone.",
		})
	}
	if d.blocked(r.Context()) {
		p := guestProblem()
		return &access.Refusal{Status: http.StatusForbidden, Code: p.Code, Detail: p.Detail, Remedy: p.Remedy}
	}
	return nil
}

// fromOwnPageOrLink admits the preview's own pages, a link that is followed in a tab, and callers that are no browser.
func fromOwnPageOrLink(r *http.Request, own string) bool {
	site := r.Header.Get("Sec-Fetch-Site")
	if origins := r.Header.Values("Origin"); len(origins) > 0 {
		// A page with no referrer posts its own forms with the Origin "null".
		return len(origins) == 1 && (origins[0] == own || origins[0] == "null" && site == "same-origin")
	}
	return site == "" || site == "none" || site == "same-origin" ||
		r.Method == http.MethodGet && r.Header.Get("Sec-Fetch-Mode") == "navigate" &&
			r.Header.Get("Sec-Fetch-Dest") == "document"
}

func refuse(w http.ResponseWriter, r *http.Request, refusal *access.Refusal) {
	w.Header().Set("Content-Security-Policy", "default-src 'self'; frame-ancestors 'none'")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	refusal.ServeHTTP(w, r)
}
