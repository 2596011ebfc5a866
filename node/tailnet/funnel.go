package tailnet

import (
	"context"
	"crypto/tls"
	"net"
	"strconv"

	"tailscale.com/ipn"
	"tailscale.com/tailcfg"
	"tailscale.com/tsnet"

	"perch/agents"
)

// funnelPort is not 443, so a public page never has the app's origin.
const funnelPort = 8443

// FunnelOrigin is where the public would reach this machine. Its error names the setting that is missing.
func (n *Node) FunnelOrigin(ctx context.Context) (string, error) {
	m := n.live.Load()
	if m == nil || !m.door.self.Load().running {
		return "", noFunnel("This machine is not on a tailnet.",
			"Run `perch status` to see why, or `perch login` to join one.")
	}
	backend, err := m.client.StatusWithoutPeers(ctx)
	if err != nil {
		return "", err
	}
	switch me := m.door.self.Load(); {
	case len(backend.CertDomains) == 0 && isSelfHosted(m.server.ControlURL):
		return "", noFunnel("A public link needs Funnel and the tailnet's own HTTPS certificates, and this control "+
			"server issues none.", "Headscale has no Funnel. Export the session to show it to someone.")
	case !me.certifiable || backend.Self == nil || !backend.Self.HasCap(tailcfg.CapabilityHTTPS):
		return "", noFunnel("A public link needs MagicDNS and HTTPS certificates, and this tailnet lacks one of them.",
			"Turn both on at https://login.tailscale.com/admin/dns.")
	case !backend.Self.HasCap(tailcfg.NodeAttrFunnel):
		return "", noFunnel("The tailnet's policy does not give this machine the `funnel` attribute.",
			"Add `\"nodeAttrs\": [{\"target\": [\""+me.addresses[0].String()+
				"\"], \"attr\": [\"funnel\"]}]` at https://login.tailscale.com/admin/acls.")
	case ipn.CheckFunnelPort(funnelPort, backend.Self) != nil:
		return "", noFunnel("The tailnet does not allow Funnel on port 8443.",
			"Add 8443 to this machine's `funnel-ports` attribute.")
	case !me.https:
		return "", noFunnel("This machine has no certificate yet.",
			"Try again in a minute. `perch status` shows how it is going.")
	default:
		return "https://" + me.dnsName + ":" + strconv.Itoa(funnelPort), nil
	}
}

func noFunnel(detail, remedy string) error {
	return &agents.Problem{Code: "funnel_unavailable", Detail: detail, Remedy: remedy}
}

// ListenFunnel takes connections from the internet, and from the tailnet, whose devices MagicDNS sends past the relay.
// It lasts until it is closed or the node logs in anew. Call it once FunnelOrigin succeeds. A connection's RemoteAddr
// is the visitor's, not the relay's.
func (n *Node) ListenFunnel() (net.Listener, error) {
	m := n.live.Load()
	if m == nil {
		return nil, net.ErrClosed
	}
	l, err := m.server.ListenFunnel("tcp", ":"+strconv.Itoa(funnelPort),
		tsnet.FunnelTLSConfig(&tls.Config{GetCertificate: m.certs.forHandshake}))
	if err != nil {
		return nil, err
	}
	return funnelListener{l}, nil
}

type funnelListener struct{ net.Listener }

func (l funnelListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	visitor := conn.RemoteAddr()
	if secure, ok := conn.(*tls.Conn); ok {
		if relayed, ok := secure.NetConn().(*ipn.FunnelConn); ok {
			visitor = net.TCPAddrFromAddrPort(relayed.Src)
		}
	}
	return visitorConn{conn, visitor}, nil
}

type visitorConn struct {
	net.Conn
	visitor net.Addr
}

func (c visitorConn) RemoteAddr() net.Addr { return c.visitor }
