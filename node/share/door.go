package share

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gorilla/websocket"

	"perch/agents/auth"
	"perch/node/access"
	"perch/store"
)

// door is the way in for guests, from the internet or the tailnet. It knows them by their link alone, serves a route
// table of its own, and listens only while a link is live.
type door struct {
	s      *Service
	router *access.Router
	limits *limits
	origin atomic.Pointer[string]

	mu      sync.Mutex
	stop    func() // nil while it is not listening
	stopped chan struct{}
	closed  bool
}

func newDoor(s *Service) *door {
	d := &door{s: s, router: access.NewRouter(), limits: newLimits()}
	d.origin.Store(new(""))
	d.addRoutes()
	return d
}

// tend makes the door listen if a link is live and the tailnet allows it, and not otherwise.
func (d *door) tend(ctx context.Context) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.closed || !slices.ContainsFunc(d.s.all(), (*link).live) {
		d.shut()
		return nil
	}
	origin, err := d.s.Origin(context.WithoutCancel(ctx))
	select {
	case <-d.stopped:
		d.shut()
	default:
	}
	if err != nil || origin != *d.origin.Load() {
		d.shut()
	}
	if err != nil || d.stop != nil {
		return err
	}
	listener, err := d.s.Listen()
	if err != nil {
		return err
	}
	d.origin.Store(&origin)
	d.serve(listener)
	return nil
}

func (d *door) serve(listener net.Listener) {
	ctx, cancel := context.WithCancel(context.Background())
	server := &http.Server{
		Handler:           d.limits.requests(d.router.Handler(d)),
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       time.Minute,
		WriteTimeout:      2 * time.Minute,
		IdleTimeout:       30 * time.Second,
		MaxHeaderBytes:    16 << 10,
		// Strangers must not fill the log.
		ErrorLog: slog.NewLogLogger(slog.Default().Handler(), slog.LevelDebug),
	}
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		_ = server.Serve(d.limits.connections(listener)) // tend opens it again.
	}()
	d.stopped, d.stop = stopped, func() {
		cancel()
		server.Close()
		<-stopped
	}
}

func (d *door) shut() {
	if d.stop != nil {
		d.stop()
		d.stop, d.stopped = nil, nil
	}
}

func (d *door) close() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.closed = true
	d.shut()
}

func (*door) Name() string { return "funnel" }

func (d *door) Origin(r *http.Request) (string, bool) {
	origin := *d.origin.Load()
	return origin, strings.EqualFold(origin, "https://"+r.Host)
}

func (d *door) Identify(r *http.Request) (auth.Principal, *access.Refusal) {
	v := d.visitor(r)
	if v.link == nil {
		return auth.Principal{}, errEnded()
	}
	principal := auth.Principal{Permissions: []auth.Permission{auth.Watch}}
	if v.mayPrompt() {
		principal.Permissions = append(principal.Permissions, auth.Prompt)
	}
	return principal, &access.Refusal{Status: http.StatusForbidden, Code: "forbidden",
		Detail: "This link does not let you do that.",
		Remedy: "To prompt, ask to join and wait for the owner's approval."}
}

// visitor is whom a request's secrets name. Its link is nil if they name none that lives.
type visitor struct {
	link  *link
	key   string
	guest *ShareGuest
}

func (v visitor) mayPrompt() bool {
	return v.guest != nil && v.guest.Approved && v.link.Tier != TierWatch
}

// visitor reads "TOKEN" or "TOKEN.KEY". A browser's socket can send no header but its list of protocols.
func (d *door) visitor(r *http.Request) (v visitor) {
	secrets := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
	if protocols := websocket.Subprotocols(r); secrets == "" && len(protocols) == 2 {
		secrets = protocols[1]
	}
	token, key, _ := strings.Cut(secrets, ".")
	hash := store.Hash([]byte(token))
	for _, l := range d.s.all() {
		if l.TokenHash == hash && l.live() {
			return visitor{l, key, l.guest(key)}
		}
	}
	return v
}

// errEnded is the same for a link that never was.
func errEnded() *access.Refusal {
	return &access.Refusal{Status: http.StatusUnauthorized, Code: "link_ended",
		Detail: "This link has ended, or is not complete.",
		Remedy: "Ask its owner for a new one."}
}
