package tailnet

import (
	"crypto/tls"
	"net"
	"net/http"
	"strconv"

	"perch/agents"
	"perch/agents/auth"
	"perch/node/access"
)

// Port is one more HTTPS port on this machine's name. It knows its callers as the tailnet door does.
type Port struct {
	net.Listener

	node       *Node
	membership *membership
	name, host string
}

// ListenTLS opens a port on the tailnet alone. It fails unless the node runs and has a certificate.
func (n *Node) ListenTLS(port int) (*Port, error) {
	m := n.live.Load()
	if m == nil || !m.door.self.Load().running {
		return nil, &agents.Problem{Code: agents.CodeUnavailable, Detail: "This machine is not on a tailnet.",
			Remedy: "Run `perch login`, or see `perch status`."}
	}
	me := m.door.self.Load()
	if !me.https {
		return nil, &agents.Problem{Code: agents.CodeUnavailable, Detail: "This machine has no HTTPS certificate.",
			Remedy: "Turn on MagicDNS and HTTPS certificates in the Tailscale admin console, or see `perch status`."}
	}
	plain, err := m.server.Listen("tcp", ":"+strconv.Itoa(port))
	if err != nil {
		return nil, err
	}
	secure := tls.NewListener(plain,
		&tls.Config{GetCertificate: m.certs.forHandshake, NextProtos: []string{"h2", "http/1.1"}})
	return &Port{secure, n, m, me.dnsName, net.JoinHostPort(me.dnsName, strconv.Itoa(port))}, nil
}

// Host is the port's one name, as name:port.
func (p *Port) Host() string { return p.host }

// Stale reports whether the node has since started over, been renamed or lost HTTPS. The port is then of no use.
func (p *Port) Stale() bool {
	me := p.membership.door.self.Load()
	return p.node.live.Load() != p.membership || !me.https || me.dnsName != p.name
}

// Identify is as in access.Door. It must be given only this port's requests.
func (p *Port) Identify(r *http.Request) (auth.Principal, *access.Refusal) {
	return p.membership.door.Identify(r)
}
