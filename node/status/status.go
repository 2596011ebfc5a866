// Package status is how a machine reports its place on the tailnet. It is apart
// from package tailnet so that readers need not link Tailscale.
package status

import "time"

// The values of Tailnet.State.
const (
	// Off means that the machine has no identity and contacts nobody.
	Off           = "off"
	Starting      = "starting"
	NeedsLogin    = "needs_login"
	NeedsApproval = "needs_approval"
	Running       = "running"
)

// Tailnet is the machine's membership of a tailnet.
type Tailnet struct {
	State     string           `json:"state" doc:"off, starting, needs_login, needs_approval or running"`
	URL       string           `json:"url,omitempty" doc:"Where the app is on the tailnet, once it is served"`
	DNSName   string           `json:"dns_name,omitempty"`
	LoginURL  string           `json:"login_url,omitempty" doc:"The page that completes a pending login"`
	KeyExpiry *time.Time       `json:"key_expiry,omitempty" doc:"When the machine must log in again; absent if never"`
	Problems  []TailnetProblem `json:"problems" nullable:"false"`

	CertificateExpiry *time.Time `json:"certificate_expiry,omitempty" doc:"Absent while there is no valid certificate"`
	Owners            []string   `json:"owners,omitempty" doc:"The logins that are admitted without a grant"`
}

// TailnetProblem is something wrong now. It goes by itself when its cause does.
type TailnetProblem struct {
	Code   string `json:"code"`
	Detail string `json:"detail"`
	Remedy string `json:"remedy"`
}
