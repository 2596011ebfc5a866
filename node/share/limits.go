package share

import (
	"net"
	"net/http"
	"net/netip"
	"sync"
	"time"

	"tailscale.com/util/limiter"

	"perch/node/access"
)

const (
	maxConnections     = 256
	maxVisitorConns    = 24
	maxWatchers        = 32 // of one link
	requestBurst       = 120
	requestEvery       = 200 * time.Millisecond
	rememberedVisitors = 4096

	codeTooMany = "too_many"
)

// limits bound what the public can cost, before anyone is identified.
type limits struct {
	rate, handshakes *limiter.Limiter[netip.Prefix]

	mu    sync.Mutex
	open  map[netip.Prefix]int
	total int
}

func newLimits() *limits {
	bucket := func() *limiter.Limiter[netip.Prefix] {
		return &limiter.Limiter[netip.Prefix]{Size: rememberedVisitors, Max: requestBurst, RefillInterval: requestEvery}
	}
	return &limits{rate: bucket(), handshakes: bucket(), open: map[netip.Prefix]int{}}
}

// source is an IPv4 address or an IPv6 network, since one person has a whole /64.
func source(address string) netip.Prefix {
	parsed, _ := netip.ParseAddrPort(address) // All that cannot be read count as one.
	ip := parsed.Addr().Unmap()
	prefix, _ := ip.Prefix(min(ip.BitLen(), 64))
	return prefix
}

func (l *limits) requests(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if l.rate.Allow(source(r.RemoteAddr)) {
			next.ServeHTTP(w, r)
			return
		}
		w.Header().Set("Retry-After", "5")
		(&access.Refusal{
			Status: http.StatusTooManyRequests, Code: codeTooMany, Detail: "That was too many requests.",
			Remedy: "Wait a moment.",
		}).ServeHTTP(w, r)
	})
}

func (l *limits) connections(inner net.Listener) net.Listener { return limitedListener{inner, l} }

func (l *limits) admit(from netip.Prefix) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.total >= maxConnections || l.open[from] >= maxVisitorConns || !l.handshakes.Allow(from) {
		return false
	}
	l.total++
	l.open[from]++
	return true
}

func (l *limits) release(from netip.Prefix) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.total--
	l.open[from]--
	if l.open[from] == 0 {
		delete(l.open, from)
	}
}

type limitedListener struct {
	net.Listener
	limits *limits
}

func (l limitedListener) Accept() (net.Conn, error) {
	for {
		conn, err := l.Listener.Accept()
		if err != nil {
			return nil, err
		}
		if from := source(conn.RemoteAddr().String()); l.limits.admit(from) {
			return countedConn{conn, sync.OnceFunc(func() { l.limits.release(from) })}, nil
		}
		conn.Close()
	}
}

type countedConn struct {
	net.Conn
	release func()
}

func (c countedConn) Close() error {
	defer c.release()
	return c.Conn.Close()
}
