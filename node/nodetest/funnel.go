package nodetest

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"
	"tailscale.com/tailcfg"

	"perch/node/nodetest/perchtest"
)

// FunnelPort is where perch serves guests.
const FunnelPort = "8443"

// attributes are what the policy gives every node.
func (p Policy) attributes() tailcfg.NodeCapMap {
	ports := tailcfg.CapabilityFunnelPorts + tailcfg.NodeCapability("?ports="+cmp.Or(p.FunnelPorts, "443,8443,10000"))
	attributes := tailcfg.NodeCapMap{tailcfg.CapabilityHTTPS: nil, tailcfg.NodeAttrFunnel: nil, ports: nil}
	if p.FunnelOff {
		delete(attributes, tailcfg.NodeAttrFunnel)
	}
	if p.HTTPSOff {
		delete(attributes, tailcfg.CapabilityHTTPS)
	}
	return attributes
}

// Visitor is someone on the internet, at an address, for whom this device acts as Tailscale's Funnel relay.
func (d *Device) Visitor(t testing.TB, hostname, address string) perchtest.Client {
	dial, config := d.relay(address), d.Sockets.TLSClientConfig
	return perchtest.Client{
		T: t, URL: URL(hostname) + ":" + FunnelPort,
		HTTP: &http.Client{Timeout: time.Minute, CheckRedirect: d.Client.CheckRedirect,
			Transport: &http.Transport{DialContext: dial, TLSClientConfig: config.Clone()}},
		Sockets: &websocket.Dialer{
			NetDialContext: dial, TLSClientConfig: config.Clone(), HandshakeTimeout: time.Minute,
		},
	}
}

// relay dials as the relay does: it asks the machine's peer API to take a visitor's connection.
func (d *Device) relay(visitor string) func(ctx context.Context, network, target string) (net.Conn, error) {
	return func(ctx context.Context, network, target string) (net.Conn, error) {
		api, err := d.peerAPI(ctx, target)
		if err != nil {
			return nil, err
		}
		conn, err := d.Dial(ctx, network, api)
		if err != nil {
			return nil, err
		}
		fmt.Fprintf(conn,
			"POST /v0/ingress HTTP/1.1\r\nHost: %s\r\nTailscale-Ingress-Src: "+
				"%s\r\nTailscale-Ingress-Target: %s\r\n\r\n",
			api, net.JoinHostPort(visitor, "40000"), target)
		// The visitor speaks first, so the buffer takes nothing of theirs.
		answer, err := http.ReadResponse(bufio.NewReader(conn), nil) //nolint:bodyclose // The connection goes on.
		if err == nil && answer.StatusCode != http.StatusSwitchingProtocols {
			err = fmt.Errorf("no Funnel at %s: %s", target, answer.Status)
		}
		if err != nil {
			conn.Close()
			return nil, err
		}
		return conn, nil
	}
}

// peerAPI waits until the target's machine has announced its peer API.
func (d *Device) peerAPI(ctx context.Context, target string) (string, error) {
	client, err := d.server.LocalClient()
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	for ; ; time.Sleep(25 * time.Millisecond) {
		status, err := client.Status(ctx)
		if err != nil {
			return "", fmt.Errorf("no peer API for %s: %w", target, err)
		}
		for _, peer := range status.Peer {
			if strings.HasPrefix(target, strings.TrimSuffix(peer.DNSName, ".")+":") && len(peer.PeerAPIURL) > 0 {
				return strings.TrimPrefix(peer.PeerAPIURL[0], "http://"), nil
			}
		}
	}
}
