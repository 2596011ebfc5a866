package tailnet

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"tailscale.com/client/local"
	"tailscale.com/health/healthmsg"
	"tailscale.com/ipn"
	"tailscale.com/tailcfg"
	"tailscale.com/tsnet"
	"tailscale.com/types/logger"

	"perch/node/access"
	"perch/node/status"
)

const (
	// controlGrace is how long control may be silent before that is a problem.
	controlGrace = 5 * time.Second
	// refusalLasts outlasts the longest pause between two of tsnet's attempts.
	refusalLasts = time.Minute
)

// membership is one run of tsnet. It is given its key once, so another key, or
// none, takes a new membership.
type membership struct {
	node   *Node
	server *tsnet.Server
	client *local.Client
	door   *door
	certs  *certKeeper
	wake   chan struct{}

	configuredKey string // as read at the start, even if set aside
	ephemeralKey  bool
	savedID       tailcfg.StableNodeID // the node that it was at the start, if any
	wantLogin     bool
	heardAt       time.Time // when control was last known to be there
	refusal       atomic.Pointer[refusal]
	removed       atomic.Bool // control no longer knows the node
}

// refusal is control's own words for turning a login down.
type refusal struct {
	words string
	at    time.Time
}

func newMembership(n *Node, key string, saved ipn.LoginProfile, interactive bool) *membership {
	m := &membership{
		node: n, configuredKey: key, savedID: saved.NodeID, wantLogin: interactive, wake: make(chan struct{}, 1),
		heardAt: time.Now(),
	}
	m.server = &tsnet.Server{
		Dir: n.config.Dir, Hostname: n.config.Hostname, AdvertiseTags: n.config.Tags,
		ControlURL: cmp.Or(n.config.ControlURL, saved.ControlURL), UserLogf: logger.Discard, Logf: m.readLog,
	}
	if !interactive {
		m.server.AuthKey, m.ephemeralKey = lasting(key)
	}
	return m
}

// run returns when ctx ends or another membership must take over, and says
// whether that one is for an interactive login.
func (m *membership) run(ctx context.Context, router *access.Router) (interactive bool, err error) {
	if m.client, err = m.server.LocalClient(); err != nil {
		return m.wantLogin, err
	}
	defer m.server.Close()
	var workers sync.WaitGroup
	defer workers.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	m.door = &door{whoIs: m.client.WhoIs, owners: m.node.config.Owners}
	m.door.self.Store(&self{})
	m.certs = &certKeeper{fetch: m.client.CertPairWithValidity, changed: func() { signal(m.wake) }}
	if m.node.config.CertFile != "" {
		m.certs.fetch, m.certs.every = m.node.config.readCertificate, pollEvery
	}
	defer m.certs.keep(ctx, "")
	if err := m.serve(ctx, &workers, router); err != nil {
		return m.wantLogin, err
	}
	m.node.live.Store(m)
	defer m.node.live.Store(nil)
	workers.Go(func() { m.listenToBackend(ctx) })

	for {
		seen, err := m.observe(ctx)
		if ctx.Err() != nil {
			return false, nil
		} else if err != nil {
			return false, err
		}
		s := seen.report()
		m.node.publish(s)
		if loggedIn(s) {
			m.wantLogin = false
		} else if key, _ := m.node.config.authKey(); key != "" && key != m.configuredKey {
			return false, nil
		} else if m.wantLogin && s.State == status.NeedsLogin && (seen.expired() || seen.removed) {
			// tsnet asks for a login page by itself, except after an expiry or a removal.
			m.wantLogin = m.client.StartLoginInteractive(ctx) != nil
		}
		select {
		case <-ctx.Done():
		case <-m.wake:
		case <-time.After(pollEvery):
		case <-m.node.logins:
			// A page that was just published may be in someone's hands, and a new membership would void it.
			m.wantLogin = !loggedIn(s)
			if m.wantLogin && m.server.AuthKey != "" && s.LoginURL == "" {
				return true, nil
			}
		}
	}
}

func (m *membership) listenToBackend(ctx context.Context) {
	for ctx.Err() == nil {
		if bus, err := m.client.WatchIPNBus(ctx, ipn.NotifyInitialState); err == nil {
			for notice, err := bus.Next(); err == nil; notice, err = bus.Next() {
				if notice.ErrMessage != nil {
					m.refusal.Store(&refusal{redact(*notice.ErrMessage, m.configuredKey), time.Now()})
				}
				signal(m.wake)
			}
			bus.Close()
		}
		select {
		case <-ctx.Done():
		case <-time.After(pollEvery):
		}
	}
}

// observe gathers the facts, and brings the door and the certificate in line with them.
func (m *membership) observe(ctx context.Context) (observation, error) {
	backend, err := m.client.StatusWithoutPeers(ctx)
	if err != nil {
		return observation{}, err
	}
	polling := m.server.Sys().HealthTracker.Get().GetInPollNetMap()
	if polling {
		m.removed.Store(false)
	}
	o := observation{
		backend: backend, self: m.selfOf(backend), keyed: m.server.AuthKey != "", now: time.Now(),
		removed: m.removed.Load(), supplied: m.node.config.CertFile != "",
		selfHosted: isSelfHosted(m.server.ControlURL),
	}
	o.ephemeral = o.self.running && m.isEphemeral(backend.Self.ID)
	if polling || o.removed || backend.AuthURL != "" {
		m.heardAt = o.now
	}
	if polling || backend.AuthURL != "" {
		m.refusal.Store(nil)
	}
	if r := m.refusal.Load(); r != nil && o.now.Sub(r.at) < refusalLasts {
		o.refusal, m.heardAt = r.words, o.now
	}
	o.controlSilent = o.now.Sub(m.heardAt) > controlGrace
	for _, warning := range backend.Health {
		o.lockedOut = o.lockedOut || strings.Contains(warning, healthmsg.LockedOut)
		if _, cause, ok := strings.Cut(warning, "login error was: "); ok {
			o.controlError = redact(cause, m.configuredKey)
		}
	}
	if o.self.running && o.self.certifiable {
		m.certs.keep(ctx, o.self.dnsName)
		held := m.certs.current()
		o.self.https, o.certError = held.valid(o.now), held.err
		if o.self.https {
			o.certExpiry = &held.cert.Leaf.NotAfter
		}
	}
	o.owners = m.node.config.Owners
	if login := backend.User[o.self.user].LoginName; login != "" && !o.self.tagged &&
		!slices.Contains(o.owners, login) {
		o.owners = append([]string{login}, o.owners...)
	}
	o.ownerless = o.self.tagged && len(o.owners) == 0 && !m.grantsOwnership(ctx)
	m.door.self.Store(&o.self)
	return o, nil
}

// grantsOwnership reports whether the tailnet's policy makes anyone an owner of this machine.
func (m *membership) grantsOwnership(ctx context.Context) bool {
	rules, _ := m.client.DebugPacketFilterRules(ctx) // There are none before the first map.
	return slices.ContainsFunc(rules, func(rule tailcfg.FilterRule) bool {
		return slices.ContainsFunc(rule.CapGrant, func(grant tailcfg.CapGrant) bool {
			return grant.CapMap.HasCapability(ownerGrant) || slices.Contains(grant.Caps, ownerGrant)
		})
	})
}
