package nodetest

import (
	"cmp"
	"context"
	"hash/crc32"
	"net/netip"
	"slices"
	"time"

	"tailscale.com/health/healthmsg"
	"tailscale.com/net/tsaddr"
	"tailscale.com/tailcfg"
	"tailscale.com/tstest/integration/testcontrol"
	"tailscale.com/types/key"
)

// serveMap replaces the test server's own map stream, which has no policy.
func (l *Lab) serveMap(ctx context.Context, w testcontrol.MapStreamWriter, request *tailcfg.MapRequest) {
	var node *tailcfg.Node
	l.update(func() { node = l.record(request) })
	if node == nil || !request.Stream {
		return
	}
	defer l.update(func() { l.streams[node.ID]-- })
	for {
		l.mu.Lock()
		response, changed := l.netmap(request), l.changed
		l.mu.Unlock()
		if response == nil || w.SendMapMessage(response) != nil {
			return
		}
		select {
		case <-ctx.Done():
			return
		case <-changed:
		case <-time.After(time.Minute): // A node drops a stream that is silent for two.
		}
	}
}

// record stores what a node says of itself. The caller holds l.mu.
func (l *Lab) record(request *tailcfg.MapRequest) *tailcfg.Node {
	node := l.Control.Node(request.NodeKey)
	if node == nil {
		return nil
	}
	if request.Stream {
		l.streams[node.ID]++
		if old, known := l.keys[node.ID]; known && old != node.Key {
			machine := l.machines[node.Hostinfo.Hostname()]
			machine.KeyExpiry = time.Time{}
			l.machines[node.Hostinfo.Hostname()] = machine
		}
		l.keys[node.ID] = node.Key
		return node
	}
	node.Endpoints, node.DiscoKey = request.Endpoints, request.DiscoKey
	if info := request.Hostinfo; info != nil {
		node.Hostinfo = info.View()
		if info.NetInfo != nil {
			node.HomeDERP = cmp.Or(info.NetInfo.PreferredDERP, node.HomeDERP)
		}
	}
	l.Control.UpdateNode(node)
	return node
}

// netmap is the tailnet as one node sees it. The caller holds l.mu.
func (l *Lab) netmap(request *tailcfg.MapRequest) *tailcfg.MapResponse {
	r, _ := l.Control.MapResponse(request)
	if r == nil {
		return nil
	}
	r.ControlTime, r.UserProfiles = new(time.Now()), nil
	r.Peers = slices.DeleteFunc(r.Peers, func(peer *tailcfg.Node) bool { return l.keys[peer.ID] != peer.Key })
	for _, node := range append([]*tailcfg.Node{r.Node}, r.Peers...) {
		machine := l.machines[node.Hostinfo.Hostname()]
		user := profile(cmp.Or(machine.Login, Owner))
		r.UserProfiles = append(r.UserProfiles, user)
		node.User, node.Tags = user.ID, append(node.Tags, machine.Tags...)
		node.Name = node.Hostinfo.Hostname() + "." + Domain + "."
		node.MachineAuthorized, node.KeyExpiry = !machine.Unapproved, machine.KeyExpiry
		node.Online = new(l.streams[node.ID] > 0)
		if machine.SharedIn && node != r.Node {
			sharer := profile("sharer@example.org")
			r.UserProfiles = append(r.UserProfiles, sharer)
			node.Sharer, node.Name = sharer.ID, node.Hostinfo.Hostname()+".elsewhere.test."
		}
		if node != r.Node && (machine.Cut || l.machines[r.Node.Hostinfo.Hostname()].Cut) {
			node.Key, node.DiscoKey, node.Endpoints = key.NewNode().Public(), key.NewDisco().Public(), nil
		}
		if len(machine.Grants) > 0 {
			r.PacketFilter = append(r.PacketFilter, grant(node, machine.Grants))
		}
	}
	r.Node.CapMap = l.policy.attributes()
	r.Node.Capabilities = nil //nolint:staticcheck // The test server still fills the old list.
	r.DisplayMessages = map[tailcfg.DisplayMessageID]*tailcfg.DisplayMessage{"*": nil}
	if l.machines[r.Node.Hostinfo.Hostname()].LockedOut {
		r.DisplayMessages["lock"] = &tailcfg.DisplayMessage{Title: "Locked out", Text: healthmsg.LockedOut}
	}
	r.DNSConfig = &tailcfg.DNSConfig{Proxied: !l.policy.MagicDNSOff}
	if !l.policy.HTTPSOff {
		r.DNSConfig.CertDomains = []string{r.Node.Hostinfo.Hostname() + "." + Domain}
	}
	return r
}

func profile(login string) tailcfg.UserProfile {
	return tailcfg.UserProfile{
		ID: tailcfg.UserID(crc32.ChecksumIEEE([]byte(login))), LoginName: login, DisplayName: login,
	}
}

func grant(holder *tailcfg.Node, capabilities []tailcfg.PeerCapability) tailcfg.FilterRule {
	rule := tailcfg.FilterRule{
		CapGrant: []tailcfg.CapGrant{{Dsts: []netip.Prefix{tsaddr.AllIPv4(), tsaddr.AllIPv6()}, Caps: capabilities}},
	}
	for _, address := range holder.Addresses {
		rule.SrcIPs = append(rule.SrcIPs, address.String())
	}
	return rule
}
