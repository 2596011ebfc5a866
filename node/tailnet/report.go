package tailnet

import (
	"time"

	"tailscale.com/ipn"
	"tailscale.com/ipn/ipnstate"

	"perch/node/status"
)

// expiryWarning is how long ahead an expiring node key or supplied certificate is a problem.
const expiryWarning = 14 * 24 * time.Hour

// observation is everything known about a membership at one moment.
type observation struct {
	now     time.Time
	backend *ipnstate.Status
	self    self

	keyed         bool   // an auth key is in use
	refusal       string // control's words, if it turns the login down
	controlSilent bool
	controlError  string
	certError     error
	certExpiry    *time.Time
	owners        []string
	ownerless     bool
	removed       bool
	lockedOut     bool
	ephemeral     bool
	supplied      bool // the owner supplies the certificate
	selfHosted    bool
}

func report(state string, problems ...status.TailnetProblem) status.Tailnet {
	return status.Tailnet{State: state, Problems: append([]status.TailnetProblem{}, problems...)}
}

func (o observation) expired() bool {
	return o.self.keyExpiry != nil && o.self.keyExpiry.Before(o.now)
}

func (o observation) report() status.Tailnet {
	var s status.Tailnet
	switch {
	case o.removed && o.refusal == "":
		s = report(status.NeedsLogin, machineRemoved())
	case o.self.running && o.lockedOut:
		s = report(status.NeedsApproval, lockedOut(o.backend.Self.PublicKey.String()))
	case o.self.running:
		s = report(status.Running, o.servingProblems()...)
		s.CertificateExpiry, s.Owners = o.certExpiry, o.owners
		// While the first certificate is on its way there is no address worth keeping.
		if o.self.https || !o.self.certifiable || o.certError != nil {
			s.URL = o.self.url()
		}
	case o.backend.BackendState == ipn.NeedsMachineAuth.String():
		s = report(status.NeedsApproval, approvalPending())
	case o.refusal != "":
		s = report(status.NeedsLogin, loginRefused(o.refusal, o.keyed))
	case o.expired():
		s = report(status.NeedsLogin, keyExpired(*o.self.keyExpiry))
	case o.backend.AuthURL != "":
		s = report(status.NeedsLogin, loginPending())
	default:
		s = report(status.Starting)
	}
	if o.controlSilent && !o.expired() {
		s.Problems = append(s.Problems, controlUnreachable(o.controlError))
	}
	if o.selfHosted {
		for i, p := range s.Problems {
			s.Problems[i] = o.forHeadscale(p)
		}
	}
	if s.State == status.NeedsLogin {
		s.LoginURL = o.backend.AuthURL
	}
	s.DNSName, s.KeyExpiry = o.self.dnsName, o.self.keyExpiry
	return s
}

func (o observation) servingProblems() (problems []status.TailnetProblem) {
	if o.ephemeral {
		problems = append(problems, joinedEphemeral())
	}
	if o.ownerless {
		problems = append(problems, noOwner())
	}
	switch {
	case !o.self.magicDNS:
		problems = append(problems, magicDNSOff())
	case !o.self.certifiable:
		problems = append(problems, httpsOff())
	case o.supplied && o.certError != nil:
		problems = append(problems, suppliedUnusable(o.certError, o.self.dnsName, o.self.https))
	case o.supplied && o.certExpiry != nil && o.certExpiry.Sub(o.now) < expiryWarning:
		problems = append(problems, suppliedExpiring(*o.certExpiry))
	case o.certError != nil:
		problems = append(problems, certificateFailed(o.certError, o.self.https))
	}
	if expiry := o.self.keyExpiry; expiry != nil && expiry.Sub(o.now) < expiryWarning {
		problems = append(problems, keyExpiring(*expiry))
	}
	return problems
}
