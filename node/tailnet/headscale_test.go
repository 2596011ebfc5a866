package tailnet

import (
	"strings"
	"testing"

	"tailscale.com/ipn/ipnstate"
)

func TestARemedyFitsTheControlServer(t *testing.T) {
	const headscale = "https://headscale.example.com"
	uncertified := observation{self: self{running: true, magicDNS: true, dnsName: "box.example.com"}}
	tagged := observation{keyed: true, refusal: "requested tags [tag:perch] are invalid or not permitted"}
	for _, c := range []struct {
		seen             observation
		controlURL, want string
	}{
		{uncertified, "", "admin console"},
		{uncertified, "https://controlplane.tailscale.com", "admin console"},
		{uncertified, headscale, "for box.example.com, and start perch with `--tls-cert"},
		{tagged, headscale, "Leave out `--tag`"},
		{tagged, "", "make a new key"},
	} {
		c.seen.backend, c.seen.selfHosted = &ipnstate.Status{}, isSelfHosted(c.controlURL)
		if got := c.seen.report().Problems; len(got) != 1 || !strings.Contains(got[0].Remedy, c.want) {
			t.Errorf("at %q got %+v, want %q", c.controlURL, got, c.want)
		}
	}
}
