package fleet

import (
	"context"
	"sync"
	"time"

	"perch/node/status"
)

const (
	// scanEvery is for changes that nothing announces.
	scanEvery = 30 * time.Second
	// A scan is followed by a rest that grows with the tailnet, so that a busy one cannot keep this machine scanning.
	scanRest, scanRestPerPeer = 100 * time.Millisecond, 2 * time.Millisecond
	// forgetAfter is how long a machine that has left the tailnet is remembered.
	forgetAfter = 90 * 24 * time.Hour
)

// Run keeps the list up to date until ctx ends.
func (f *Fleet) Run(ctx context.Context) {
	var workers sync.WaitGroup
	workers.Go(func() { f.config.Tailnet.WatchView(ctx, func() { signal(f.stale) }) })
	workers.Go(func() { f.scanAlways(ctx) })
	for range maxProbes {
		workers.Go(func() { f.probeAlways(ctx) })
	}
	workers.Wait()
}

func (f *Fleet) scanAlways(ctx context.Context) {
	for ctx.Err() == nil {
		_, changed := f.config.Tailnet.Status()
		view, err := f.config.Tailnet.View(ctx)
		f.note(ctx, func() {
			if err == nil {
				f.absorb(view)
				return
			}
			// A failed scan drops nobody. Who is online is no longer known.
			for _, t := range f.targets {
				t.peer.Online = false
			}
		})
		signal(f.wake)
		select {
		case <-ctx.Done():
		case <-time.After(scanRest + time.Duration(len(view.Peers))*scanRestPerPeer):
		}
		select {
		case <-ctx.Done():
		case <-changed:
		case <-f.stale:
		case <-time.After(scanEvery):
		}
	}
}

// absorb brings members and targets in line with a view. The caller holds f.mu.
func (f *Fleet) absorb(view status.View) {
	peers := view.Peers
	view.Peers = nil
	if !view.MagicDNS {
		peers = nil // No browser could reach them by name.
	}
	f.view, f.viewed, f.saved.Self = view, true, view.Self.ID
	for _, m := range f.saved.Machines {
		m.Left = true
	}
	targets := make(map[string]*target, len(f.targets))
	for _, peer := range peers {
		m, r := f.saved.Machines[peer.ID], relationOf(view.Self, peer)
		if m != nil {
			m.describe(view, peer)
		}
		if (m == nil || !m.listed()) && (r == unrelated || cannotRunPerch(peer.OS)) {
			continue
		}
		t := f.targets[peer.ID]
		if t == nil {
			t = &target{}
		} else if m != nil && t.answering() && !peer.Online {
			m.LastSeen = time.Now().UTC()
		}
		t.update(peer, r, m != nil)
		targets[peer.ID] = t
	}
	f.targets = targets
	for id, m := range f.saved.Machines {
		if m.Left && m.Decision != TrustIgnored && time.Since(m.LastSeen) > forgetAfter {
			delete(f.saved.Machines, id)
		}
	}
}

func (f *Fleet) probeAlways(ctx context.Context) {
	for ctx.Err() == nil {
		t, probe, wait := f.claim()
		if t == nil {
			select {
			case <-ctx.Done():
			case <-f.wake:
			case <-time.After(wait):
			}
			continue
		}
		signal(f.wake) // Another worker looks for the next.
		hello, err := f.greet(ctx, probe.scheme, probe.peer)
		if ctx.Err() != nil {
			return
		}
		f.note(ctx, func() {
			t.finish(err == nil)
			if err == nil && f.targets[probe.peer.ID] == t {
				f.admit(f.view, t.peer, hello)
			}
		})
	}
}

// probe is what a worker may read of a target without the lock.
type probe struct {
	scheme string
	peer   status.Peer
}

// claim takes the likeliest target that is due, or else says how long none will be.
func (f *Fleet) claim() (best *target, _ probe, wait time.Duration) {
	// A hello invites one in return, so none is sent before this machine can answer.
	if tailnet, _ := f.config.Tailnet.Status(); tailnet.URL == "" {
		return nil, probe{}, longestPause
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	now, wait := time.Now(), longestPause
	for _, t := range f.targets {
		if at, wanted := t.next(); wanted && at.After(now) {
			wait = min(wait, at.Sub(now))
		} else if wanted && (best == nil || t.before(best)) {
			best = t
		}
	}
	if best == nil {
		return nil, probe{}, wait
	}
	best.probing, best.caller, best.probed = true, false, now
	return best, probe{f.view.Scheme, best.peer}, 0
}

// admit records a peer's answer. The caller holds f.mu.
func (f *Fleet) admit(view status.View, peer status.Peer, hello Hello) *record {
	m := f.saved.Machines[peer.ID]
	if m == nil {
		m = &record{}
		f.saved.Machines[peer.ID] = m
	}
	m.describe(view, peer)
	m.Version, m.LastSeen = hello.Version, time.Now().UTC()
	return m
}
