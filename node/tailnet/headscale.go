package tailnet

import (
	"net/url"
	"strings"

	"perch/node/status"
)

const supplyCertificate = "start perch with `--tls-cert FILE --tls-key FILE`"

// isSelfHosted reports whether a control URL is another than Tailscale's. No server says what it is, so perch takes
// it for Headscale.
func isSelfHosted(controlURL string) bool {
	u, err := url.Parse(controlURL)
	return err == nil && u.Host != "" && !strings.HasSuffix(strings.ToLower(u.Hostname()), ".tailscale.com")
}

// forHeadscale replaces a remedy that names the hosted service's admin console.
func (o observation) forHeadscale(p status.TailnetProblem) status.TailnetProblem {
	switch p.Code {
	case "magicdns_off":
		p.Remedy = "In Headscale's config, set `dns.magic_dns` and `dns.base_domain`. Then get a certificate for " +
			"this machine's name, and " + supplyCertificate + "."
	case "https_off":
		p.Remedy = "Headscale issues none. Get a certificate for " + o.self.dnsName + ", and " + supplyCertificate + "."
	case "key_expired":
		p.Remedy = "Run `perch login` on the machine, or give it a new key from `headscale preauthkeys create`."
	case "key_expiring":
		p.Remedy = "To avoid that, ask the control server's admin to lift this machine's expiry."
	case "authkey_rejected":
		p.Remedy = "Run `perch login`, or make a key with `headscale preauthkeys create` and put it in the " +
			"`--authkey-file`, or in TS_AUTHKEY and restart."
		if strings.Contains(o.refusal, "requested tags") {
			p.Remedy = "Headscale takes tags from the key alone. Leave out `--tag`, and make the key with " +
				"`headscale preauthkeys create --tags TAG`."
		}
	}
	return p
}
