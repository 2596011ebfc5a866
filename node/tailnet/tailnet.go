// Package tailnet makes this process a machine on a tailnet, and serves the
// tailnet door. No failure here is fatal: each is reported, and tried again.
package tailnet

import (
	"context"
	"log/slog"
	"net/http"
	"reflect"
	"sync"
	"sync/atomic"
	"time"

	"tailscale.com/logtail"

	"perch/node/access"
	"perch/node/status"
)

// pollEvery is how often the node looks for changes that nothing announces.
const pollEvery = 2 * time.Second

// Config describes the machine.
type Config struct {
	// Dir holds the node's keys and certificate. The caller locks it.
	Dir      string
	Hostname string
	// ControlURL, if empty, is that of the saved identity, or else Tailscale's.
	ControlURL string
	// AuthKeyFile overrides AuthKey. It is read again while the node is logged out.
	AuthKey, AuthKeyFile string
	Tags                 []string
	// CertFile and KeyFile, if set, replace the certificate that the tailnet would issue.
	CertFile, KeyFile string
	// Owners are logins admitted besides the node's own user.
	Owners     []string
	UploadLogs bool
	Log        *slog.Logger
}

// Node is this machine on the tailnet.
type Node struct {
	config Config
	logins chan struct{} // asks Run for an interactive login
	live   atomic.Pointer[membership]

	mu      sync.Mutex
	status  status.Tailnet
	changed chan struct{}
}

// New returns a node that does nothing until Run.
func New(config Config) *Node {
	n := &Node{config: config, logins: make(chan struct{}, 1), changed: make(chan struct{})}
	n.status = report(status.Off)
	if _, saved := savedIdentity(config.Dir); saved || config.AuthKey != "" || config.AuthKeyFile != "" {
		n.status.State = status.Starting
	}
	return n
}

// Status returns the present status, and a channel that closes when it changes.
func (n *Node) Status() (status.Tailnet, <-chan struct{}) {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.status, n.changed
}

func (n *Node) publish(s status.Tailnet) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if !reflect.DeepEqual(s, n.status) {
		close(n.changed)
		n.status, n.changed = s, make(chan struct{})
	}
}

// Run serves the router on the tailnet until ctx ends. With no key and no saved
// identity it contacts nobody before Login.
func (n *Node) Run(ctx context.Context, router *access.Router) {
	if !n.config.UploadLogs {
		logtail.Disable()
	}
	interactive := false
	retry := backoff{first: pollEvery, most: time.Minute}
	for ctx.Err() == nil {
		key, keyErr := n.config.authKey()
		profile, saved := savedIdentity(n.config.Dir)
		wait := pollEvery
		switch {
		case key != "" || saved || interactive:
			m := newMembership(n, key, profile, interactive)
			var err error
			if interactive, err = m.run(ctx, router); err == nil {
				retry.reset()
				continue
			}
			n.publish(report(status.Starting, startFailed(redact(err.Error(), key))))
			wait = retry.next()
		case keyErr != nil:
			n.publish(report(status.NeedsLogin, keyUnreadable(keyErr)))
		default:
			n.publish(report(status.Off))
		}
		select {
		case <-ctx.Done():
		case <-n.logins:
			interactive = true
		case <-time.After(wait):
		}
	}
}

// Login starts the interactive login, setting any auth key aside, and returns
// the page that completes it. The page is empty if control asks for none. Errors
// are of type *access.Refusal.
func (n *Node) Login(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, 25*time.Second)
	defer cancel()
	s, changed := n.Status()
	if loggedIn(s) {
		return "", &access.Refusal{Status: http.StatusConflict, Code: "already_logged_in",
			Detail: "This machine is logged in to a tailnet already.", Remedy: "Run `perch status` to see its address."}
	}
	if s.LoginURL == "" {
		signal(n.logins)
	}
	for s.LoginURL == "" && !loggedIn(s) {
		select {
		case <-changed:
			s, changed = n.Status()
		case <-ctx.Done():
			cause := controlUnreachable("")
			if len(s.Problems) > 0 {
				cause = s.Problems[0]
			}
			return "", &access.Refusal{
				Status: http.StatusBadGateway, Code: cause.Code, Detail: cause.Detail, Remedy: cause.Remedy,
			}
		}
	}
	return s.LoginURL, nil
}

func loggedIn(s status.Tailnet) bool {
	return s.State == status.Running || s.State == status.NeedsApproval
}

// signal leaves at most one wake-up in a channel of capacity one.
func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// backoff triples its wait, from first to most.
type backoff struct{ first, most, last time.Duration }

func (b *backoff) next() time.Duration {
	b.last = min(max(3*b.last, b.first), b.most)
	return b.last
}

func (b *backoff) reset() { b.last = 0 }
