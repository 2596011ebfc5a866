package fleet

import (
	"slices"
	"strings"
	"time"

	"perch/node/status"
)

// fleetTag makes tagged machines trust each other.
const fleetTag = "tag:perch"

// Member is one machine of the list.
type Member struct {
	ID        string     `json:"id" doc:"The stable node id, which a rename keeps. It is local for a machine that has never joined a tailnet."`
	Name      string     `json:"name"`
	URL       string     `json:"url" doc:"Its origin, built from the tailnet's name for it."`
	Self      bool       `json:"self"`
	Trust     Trust      `json:"trust" enum:"automatic,confirmed,offered,ignored" doc:"Only automatic and confirmed machines are trusted."`
	Online    bool       `json:"online" doc:"It answers this machine."`
	LastSeen  time.Time  `json:"last_seen"`
	OS        string     `json:"os,omitempty"`
	Version   string     `json:"version,omitempty"`
	KeyExpiry *time.Time `json:"key_expiry,omitempty"`
}

// Trust is whether a machine's pages act with the owner's power here, and why.
type Trust string

const (
	TrustAutomatic Trust = "automatic"
	TrustConfirmed Trust = "confirmed"
	TrustOffered   Trust = "offered"
	TrustIgnored   Trust = "ignored"
)

// relation is what the tailnet says that a peer has in common with this machine.
type relation string

const (
	unrelated relation = ""
	// sharesTag is a reason to look, and to ask the owner.
	sharesTag relation = "shares_tag"
	// kin are trusted once they answer the hello.
	kin relation = "kin"
)

func relationOf(self, peer status.Peer) relation {
	switch {
	case len(self.Tags) == 0 && len(peer.Tags) == 0 && self.User == peer.User,
		slices.Contains(self.Tags, fleetTag) && slices.Contains(peer.Tags, fleetTag):
		return kin
	case slices.ContainsFunc(peer.Tags, func(tag string) bool { return slices.Contains(self.Tags, tag) }):
		return sharesTag
	}
	return unrelated
}

// record is a peer that has answered the hello at some time.
type record struct {
	Name      string     `json:"name"`
	URL       string     `json:"url"`
	OS        string     `json:"os"`
	Version   string     `json:"version"`
	KeyExpiry *time.Time `json:"key_expiry"`
	LastSeen  time.Time  `json:"last_seen"`
	Relation  relation   `json:"relation"`
	// Decision is the owner's: TrustConfirmed, TrustIgnored or none.
	Decision Trust `json:"decision"`
	// Left is set while the tailnet does not list it. It is kept in case it was only hidden for a while.
	Left bool `json:"left"`
}

// describe takes in what the tailnet says of the member now.
func (m *record) describe(view status.View, peer status.Peer) {
	m.Name, m.URL, m.OS = shortName(peer.DNSName), view.Scheme+"://"+peer.DNSName, peer.OS
	m.KeyExpiry, m.Relation, m.Left = peer.KeyExpiry, relationOf(view.Self, peer), false
}

// confirm trusts the member. Kin need no decision, so their trust still ends if they pass to someone else.
func (m *record) confirm() {
	m.Decision = TrustConfirmed
	if m.Relation == kin {
		m.Decision = ""
	}
}

func (m *record) listed() bool { return !m.Left && (m.Decision != "" || m.Relation != unrelated) }

func (m *record) trust() Trust {
	switch {
	case m.Decision == TrustIgnored:
		return TrustIgnored
	case m.Relation == kin:
		return TrustAutomatic
	case m.Decision == TrustConfirmed:
		return TrustConfirmed
	}
	return TrustOffered
}

func (m *record) trusted() bool {
	return !m.Left && (m.trust() == TrustAutomatic || m.trust() == TrustConfirmed)
}

func (m *record) member(id string, online bool) Member {
	return Member{ID: id, Name: m.Name, URL: m.URL, Trust: m.trust(), Online: online, LastSeen: m.LastSeen,
		OS: m.OS, Version: m.Version, KeyExpiry: m.KeyExpiry}
}

func shortName(dnsName string) string {
	name, _, _ := strings.Cut(dnsName, ".")
	return name
}
