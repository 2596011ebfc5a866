package fleet

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"

	"perch/node/status"
)

const (
	product      = "perch"
	helloPath    = "/api/v1/hello"
	maxHelloSize = 4 << 10
	maxVersion   = 64
)

// Hello is all that a peer may learn of a machine.
type Hello struct {
	Product string `json:"product" enum:"perch"`
	ID      string `json:"id" doc:"The stable node id."`
	Version string `json:"version"`
}

// Hello answers a peer. A caller is likely a perch that has just come up, so it is asked in return.
func (f *Fleet) Hello(caller string) Hello {
	f.mu.Lock()
	defer f.mu.Unlock()
	if t := f.targets[caller]; t != nil {
		t.called()
		signal(f.wake)
	} else {
		signal(f.stale)
	}
	return Hello{product, f.saved.Self, f.config.Version}
}

// Greeter returns a Config.Greet that calls over the tailnet. It dials the peer's own address, and over HTTPS the peer
// must hold the certificate for its name.
func Greeter(
	dial func(context.Context, netip.AddrPort) (net.Conn, error),
) func(context.Context, string, status.Peer) (Hello, error) {
	return func(ctx context.Context, scheme string, peer status.Peer) (hello Hello, err error) {
		address := netip.AddrPortFrom(peer.Address, 443)
		if scheme == "http" {
			address = netip.AddrPortFrom(peer.Address, 80)
		}
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, scheme+"://"+peer.DNSName+helloPath, nil)
		if err != nil {
			return hello, err
		}
		// A transport follows no redirect. The context that it dials with would outlive ctx.
		transport := &http.Transport{
			DialContext:       func(context.Context, string, string) (net.Conn, error) { return dial(ctx, address) },
			DisableKeepAlives: true, MaxResponseHeaderBytes: 16 << 10, TLSHandshakeTimeout: probeTimeout,
		}
		response, err := transport.RoundTrip(request)
		if err != nil {
			return hello, err
		}
		defer response.Body.Close()
		if response.StatusCode != http.StatusOK {
			return hello, fmt.Errorf("it answered with status %d", response.StatusCode)
		}
		if json.NewDecoder(io.LimitReader(response.Body, maxHelloSize)).Decode(&hello) != nil {
			return hello, errNotPerch
		}
		return hello, nil
	}
}

var errNotPerch = errors.New("what answers there is not its perch")

// greet asks one peer, within probeTimeout.
func (f *Fleet) greet(ctx context.Context, scheme string, peer status.Peer) (Hello, error) {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	hello, err := f.config.Greet(ctx, scheme, peer)
	if err == nil && (hello.Product != product || hello.ID != peer.ID || len(hello.Version) > maxVersion) {
		err = errNotPerch
	}
	return hello, err
}
