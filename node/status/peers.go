package status

import (
	"net/netip"
	"time"
)

// View is the tailnet as this machine sees it. It leaves out the devices of other tailnets.
type View struct {
	Self  Peer
	Peers []Peer
	// Scheme is what the tailnet's machines serve: https, or http where it issues no certificates.
	Scheme string
	// MagicDNS is whether browsers can find machines by name.
	MagicDNS bool
}

// Peer is one device of the tailnet.
type Peer struct {
	// ID outlasts renames and new keys.
	ID string
	// DNSName is in lower case, with no final dot.
	DNSName string
	OS      string
	// User says nothing about a device that has tags.
	User    int64
	Tags    []string
	Address netip.Addr
	Online  bool
	// Direct is whether packets to it need no relay at present.
	Direct    bool
	KeyExpiry *time.Time
}
