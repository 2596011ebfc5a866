package nodetest

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"
	"tailscale.com/ipn/ipnstate"
	"tailscale.com/tailcfg"
	"tailscale.com/tsnet"
	"tailscale.com/types/logger"
)

// Device is a real node inside the test's process: a phone, a stranger's laptop.
type Device struct {
	// Client checks certificates, speaks HTTP/2 and follows no redirects.
	Client *http.Client
	// Sockets dials WebSockets as this device.
	Sockets *websocket.Dialer

	server *tsnet.Server
}

// Join adds a device and waits until it runs. The zero Machine is the owner's.
func (l *Lab) Join(t testing.TB, hostname string, m Machine) *Device {
	t.Helper()
	l.SetMachine(hostname, m)
	d := &Device{server: &tsnet.Server{Dir: t.TempDir(), Hostname: hostname, ControlURL: l.Control.BaseURL(),
		AuthKey: l.Control.RequireAuthKey, UserLogf: logger.Discard}}
	if err := d.server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { d.server.Close() })
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	if _, err := d.server.Up(ctx); err != nil {
		t.Fatalf("%s cannot join: %v", hostname, err)
	}
	d.Client = &http.Client{
		Timeout:       time.Minute,
		Transport:     &http.Transport{DialContext: d.Dial, TLSClientConfig: l.TLS(), ForceAttemptHTTP2: true},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	d.Sockets = &websocket.Dialer{NetDialContext: d.Dial, TLSClientConfig: l.TLS(), HandshakeTimeout: time.Minute}
	return d
}

// Dial reaches peers only, by name or address; tsnet's own Dial falls through to
// the host's network. It waits until the peer and this device know each other,
// since a packet sent sooner costs a five-second retry.
func (d *Device) Dial(ctx context.Context, network, address string) (net.Conn, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	client, err := d.server.LocalClient()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	for {
		status, err := client.Status(ctx)
		if err != nil {
			return nil, fmt.Errorf("no peer %s answers: %w", host, err)
		}
		for _, peer := range status.Peer {
			if !slices.Contains(namesOf(peer), strings.ToLower(strings.TrimSuffix(host, "."))) {
				continue
			}
			attempt, stop := context.WithTimeout(ctx, 300*time.Millisecond)
			pong, err := client.Ping(attempt, peer.TailscaleIPs[0], tailcfg.PingDisco)
			stop()
			if err == nil && pong.Err == "" {
				return d.server.Dial(ctx, network, net.JoinHostPort(peer.TailscaleIPs[0].String(), port))
			}
		}
		time.Sleep(25 * time.Millisecond)
	}
}

func namesOf(peer *ipnstate.PeerStatus) []string {
	names := []string{peer.HostName, strings.TrimSuffix(peer.DNSName, ".")}
	for _, address := range peer.TailscaleIPs {
		names = append(names, address.String())
	}
	return names
}

// Proxy returns the URL of a CONNECT proxy that makes a browser this device.
// It carries the tailnet's names and nothing else. It reaches FunnelPort as the public does.
func (d *Device) Proxy(t testing.TB) string {
	server := httptest.NewServer(http.HandlerFunc(d.tunnel))
	t.Cleanup(server.Close)
	return server.URL
}

func (d *Device) tunnel(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodConnect || !strings.HasSuffix(r.URL.Hostname(), "."+Domain) {
		http.Error(w, "only CONNECT to the tailnet", http.StatusForbidden)
		return
	}
	dial := d.Dial
	if r.URL.Port() == FunnelPort {
		dial = d.relay("203.0.113.1")
	}
	peer, err := dial(r.Context(), "tcp", r.Host)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	defer peer.Close()
	browser, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer browser.Close()
	fmt.Fprint(browser, "HTTP/1.1 200 OK\r\n\r\n")
	ended := make(chan struct{}, 2)
	pipe := func(to io.Writer, from io.Reader) {
		_, _ = io.Copy(to, from)
		ended <- struct{}{}
	}
	go pipe(peer, buffered)
	go pipe(browser, peer)
	<-ended
}
