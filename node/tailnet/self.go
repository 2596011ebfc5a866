package tailnet

import (
	"net"
	"net/netip"
	"slices"
	"strings"
	"time"

	"tailscale.com/ipn"
	"tailscale.com/ipn/ipnstate"
	"tailscale.com/tailcfg"
)

// self is this machine as the tailnet knows it. A published one never changes.
type self struct {
	running   bool
	user      tailcfg.UserID
	tagged    bool
	keyExpiry *time.Time

	dnsName     string
	addresses   []netip.Addr
	magicDNS    bool
	certifiable bool // the tailnet issues certificates for dnsName, or the owner supplies one
	https       bool // and a valid one is in hand
}

func (m *membership) selfOf(backend *ipnstate.Status) self {
	if backend.Self == nil {
		return self{}
	}
	s := self{
		running:   backend.BackendState == ipn.Running.String() && len(backend.TailscaleIPs) > 0 && !m.removed.Load(),
		user:      backend.Self.UserID,
		tagged:    backend.Self.IsTagged(),
		keyExpiry: backend.Self.KeyExpiry,
		dnsName:   strings.ToLower(strings.TrimSuffix(backend.Self.DNSName, ".")),
		addresses: backend.TailscaleIPs,
		magicDNS:  backend.CurrentTailnet != nil && backend.CurrentTailnet.MagicDNSEnabled,
	}
	s.certifiable = s.magicDNS && (m.node.config.CertFile != "" || slices.Contains(backend.CertDomains, s.dnsName))
	return s
}

// url is the best address of a running node.
func (s *self) url() string {
	switch {
	case s.https:
		return "https://" + s.dnsName
	case s.magicDNS:
		return "http://" + s.dnsName
	default:
		return "http://" + urlHost(s.addresses[0])
	}
}

func (s *self) isName(host string) bool { return host != "" && host == s.dnsName }

func (s *self) isShortName(host string) bool {
	short, _, _ := strings.Cut(s.dnsName, ".")
	return host != "" && host == short
}

func (s *self) isAddress(host string) bool {
	return slices.ContainsFunc(s.addresses, func(a netip.Addr) bool { return urlHost(a) == host })
}

func urlHost(a netip.Addr) string { return strings.TrimSuffix(net.JoinHostPort(a.String(), ""), ":") }
