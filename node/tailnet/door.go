package tailnet

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"

	"tailscale.com/client/tailscale/apitype"
	"tailscale.com/tailcfg"

	"perch/agents/auth"
	"perch/node/access"
)

// ownerGrant, in the tailnet's policy, makes its sources owners of this machine.
const ownerGrant tailcfg.PeerCapability = "perch.internal/cap/owner"

// door knows callers by their tailnet address. It must see only requests from
// tsnet's own listeners, where WireGuard vouches for that address.
type door struct {
	whoIs  func(context.Context, string) (*apitype.WhoIsResponse, error)
	owners []string
	self   atomic.Pointer[self]
}

func (*door) Name() string { return auth.DoorTailnet }

func (d *door) Origin(r *http.Request) (string, bool) {
	me, host := d.self.Load(), hostOf(r)
	if r.TLS != nil {
		return "https://" + host, me.isName(host)
	}
	return "http://" + host, !me.https && (me.isName(host) || me.isAddress(host))
}

// hostOf is the request's Host as a browser would write it in an origin.
func hostOf(r *http.Request) string {
	if r.TLS != nil {
		return strings.TrimSuffix(strings.ToLower(r.Host), ":443")
	}
	return strings.TrimSuffix(strings.ToLower(r.Host), ":80")
}

// redirect sends callers who use another of this machine's names to its address.
// The redirect is temporary, since HTTPS can be switched off again.
func (d *door) redirect(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		me, host := d.self.Load(), strings.TrimSuffix(hostOf(r), ".")
		_, served := d.Origin(r)
		if served || !me.running || (!me.isName(host) && !me.isShortName(host) && !me.isAddress(host)) {
			next.ServeHTTP(w, r)
			return
		}
		http.Redirect(w, r, me.url()+"/"+strings.TrimPrefix(r.URL.RequestURI(), "/"), http.StatusTemporaryRedirect)
	})
}

func (d *door) Identify(r *http.Request) (auth.Principal, *access.Refusal) {
	// Asked about an unknown address with a port, the backend sleeps under its main lock.
	address, _, _ := net.SplitHostPort(r.RemoteAddr)
	who, err := d.whoIs(r.Context(), address)
	me := d.self.Load()
	if err != nil || !me.running {
		return auth.Principal{}, &access.Refusal{Status: http.StatusForbidden, Code: "unknown_device",
			Detail: "This machine cannot tell who is at " + address + ".",
			Remedy: "Check that Tailscale is connected, and try again."}
	}
	device, _, _ := strings.Cut(who.Node.Name, ".")
	p := auth.Principal{Device: cmp.Or(device, address), DeviceID: string(who.Node.StableID)}
	if !who.Node.IsTagged() { // A tagged device still carries its creator's user.
		p.Login = who.UserProfile.LoginName
	}
	if !d.isOwner(who, me) {
		if !isOutsider(who.Node) {
			p.Permissions = []auth.Permission{auth.Peer}
		}
		return p, d.refusalOf(p, who.Node, me)
	}
	p.Permissions = auth.OwnerPermissions()
	return p, nil
}

func (d *door) isOwner(who *apitype.WhoIsResponse, me *self) bool {
	peer := who.Node
	switch {
	case who.CapMap.HasCapability(ownerGrant):
		return true
	case peer.IsTagged() || peer.Sharer != 0:
		return false
	case slices.ContainsFunc(d.owners, func(login string) bool { return sameLogin(login, who.UserProfile.LoginName) }):
		return true
	default:
		return !me.tagged && !isOutsider(peer) && peer.User == me.user
	}
}

// isOutsider reports whether a device is of another tailnet: shared into this one, or one that this machine is shared
// to.
func isOutsider(peer *tailcfg.Node) bool {
	return peer.Sharer != 0 || peer.Hostinfo.Valid() && peer.Hostinfo.ShareeNode()
}

// sameLogin ignores case in ASCII alone: Unicode folding would let the Kelvin sign pass for a k.
func sameLogin(a, b string) bool { return a != "" && len(a) == len(b) && strings.EqualFold(a, b) }

func (d *door) refusalOf(p auth.Principal, peer *tailcfg.Node, me *self) *access.Refusal {
	seen, remedy := fmt.Sprintf("%s on the device %s", p.Login, p.Device),
		"If you should have access, its owner can "+ownerRemedy
	if peer.IsTagged() {
		seen = fmt.Sprintf("the device %s, tagged %s", p.Device, strings.Join(peer.Tags, ", "))
	}
	if peer.Sharer != 0 {
		seen += ", shared from another tailnet"
	}
	if peer.IsTagged() || peer.Sharer != 0 {
		remedy = "A tagged or shared device gets in only by the grant " + string(ownerGrant) +
			" in the tailnet's access policy."
	}
	why := "That is not an owner of this machine."
	if me.tagged && len(d.owners) == 0 {
		why = "This machine is tagged and has no owner configured."
	}
	return &access.Refusal{
		Status: http.StatusForbidden, Code: "not_owner", Detail: "You were seen as " + seen + ". " + why,
		Remedy: remedy,
	}
}
