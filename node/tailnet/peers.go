package tailnet

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"strings"
	"time"

	"tailscale.com/ipn"
	"tailscale.com/ipn/ipnstate"
	"tailscale.com/tailcfg"

	"perch/node/status"
)

var errNotRunning = errors.New("this machine is not on a tailnet")

// View reads the tailnet's devices. It fails unless the node is running, so an empty list is really empty.
func (n *Node) View(ctx context.Context) (status.View, error) {
	m := n.live.Load()
	if m == nil {
		return status.View{}, errNotRunning
	}
	backend, err := m.client.Status(ctx)
	if err != nil {
		return status.View{}, err
	}
	me := m.selfOf(backend)
	if !me.running {
		return status.View{}, errNotRunning
	}
	view := status.View{Self: peerOf(backend.Self), Scheme: "http", MagicDNS: me.magicDNS}
	if me.certifiable {
		view.Scheme = "https"
	}
	_, domain, _ := strings.Cut(me.dnsName, ".")
	for _, device := range backend.Peer {
		peer := peerOf(device)
		_, peerDomain, _ := strings.Cut(peer.DNSName, ".")
		if peerDomain == domain && peer.Address.IsValid() && device.AltSharerUserID == 0 && !device.ShareeNode {
			view.Peers = append(view.Peers, peer)
		}
	}
	return view, nil
}

func peerOf(device *ipnstate.PeerStatus) status.Peer {
	peer := status.Peer{
		ID: string(device.ID), DNSName: strings.ToLower(strings.TrimSuffix(device.DNSName, ".")), OS: device.OS,
		User: int64(device.UserID), Online: device.Online, Direct: device.CurAddr != "", KeyExpiry: device.KeyExpiry,
	}
	if device.Tags != nil {
		peer.Tags = device.Tags.AsSlice()
	}
	if len(device.TailscaleIPs) > 0 {
		peer.Address = device.TailscaleIPs[0]
	}
	return peer
}

// WatchView calls changed whenever View may have changed, with many repeats, until ctx ends.
func (n *Node) WatchView(ctx context.Context, changed func()) {
	for ctx.Err() == nil {
		_, next := n.Status()
		var retry <-chan time.Time
		if m := n.live.Load(); m != nil {
			if bus, err := m.client.WatchIPNBus(ctx, ipn.NotifyInitialState|ipn.NotifyPeerPatches); err == nil {
				for _, err := bus.Next(); err == nil; _, err = bus.Next() {
					changed()
				}
				bus.Close()
			}
			changed()
			retry = time.After(pollEvery)
		}
		select {
		case <-ctx.Done():
		case <-next:
		case <-retry:
		}
	}
}

// DialPeer connects to a device of the tailnet, and to nothing else: tsnet's own Dial falls through to the host's
// network. It pings first, since a packet sent before the peer knows of this machine costs a five-second retry.
func (n *Node) DialPeer(ctx context.Context, address netip.AddrPort) (net.Conn, error) {
	m := n.live.Load()
	if m == nil {
		return nil, errNotRunning
	}
	for patience := 300 * time.Millisecond; ; patience += patience / 2 {
		attempt, stop := context.WithTimeout(ctx, patience)
		pong, err := m.client.Ping(attempt, address.Addr(), tailcfg.PingDisco)
		timedOut := attempt.Err() != nil
		stop()
		switch {
		case err == nil && pong.Err != "":
			return nil, errors.New(pong.Err)
		case err == nil:
			return m.server.Sys().Dialer.Get().NetstackDialTCP(ctx, address)
		case !timedOut || ctx.Err() != nil:
			return nil, err
		}
	}
}
