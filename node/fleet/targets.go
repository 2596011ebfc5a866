package fleet

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"perch/node/status"
)

const (
	maxProbes    = 4
	probeTimeout = 8 * time.Second
	// confirmEvery is how often a member is asked whether it is still there.
	confirmEvery = time.Minute
	// longestPause is the most that a peer that has never answered is left alone.
	longestPause = 6 * time.Hour
	// missesForOffline keeps one lost probe from showing a machine as offline.
	missesForOffline = 2
)

// target is a peer worth a probe: a member, or one that may become a member.
type target struct {
	peer     status.Peer
	relation relation
	member   bool

	probing  bool
	answered bool // since it last came online
	caller   bool // it has asked for this machine's hello since the last probe began
	misses   int
	probed   time.Time
	due      time.Time
}

// cannotRunPerch spares phones, which would be woken for nothing.
func cannotRunPerch(os string) bool {
	return slices.Contains([]string{"ios", "android", "tvos"}, strings.ToLower(os))
}

func (t *target) answering() bool {
	return t != nil && t.peer.Online && t.answered && t.misses < missesForOffline
}

// update takes in a new view of the peer. A member that has woken or changed its name is asked at once.
func (t *target) update(peer status.Peer, r relation, member bool) {
	if !peer.Online {
		t.answered = false
	} else if member && (!t.peer.Online || t.peer.DNSName != peer.DNSName) {
		t.misses, t.due = 0, time.Time{}
	}
	t.peer, t.relation, t.member = peer, r, member
}

// called cuts the back-off short. Two machines that answer each other do not set each other off again.
func (t *target) called() {
	if !t.answered || t.misses > 0 {
		t.caller = true
	}
}

// next is when the target should be probed, unless it should not be.
func (t *target) next() (time.Time, bool) {
	if t.caller {
		return t.probed.Add(time.Second), !t.probing
	}
	return t.due, !t.probing && t.peer.Online
}

func (t *target) finish(answered bool) {
	t.probing = false
	if answered {
		t.answered, t.member, t.caller, t.misses, t.due = true, true, false, 0, time.Now().Add(confirmEvery)
		return
	}
	pause, most := time.Second, longestPause
	if t.member {
		most = confirmEvery
	} else if t.relation != kin {
		pause = time.Minute
	}
	for i := 0; i < t.misses && pause < most; i++ {
		pause *= 4
	}
	t.misses, t.due = t.misses+1, time.Now().Add(min(pause, most))
}

// rank puts the likeliest first, so that a crowd of silent peers does not delay a real machine. A name is only a hint.
func (t *target) rank() int {
	switch {
	case t.member || t.caller:
		return 0
	case strings.Contains(shortName(t.peer.DNSName), product):
		return 1
	case t.relation == kin:
		return 2
	}
	return 3
}

func (t *target) before(other *target) bool {
	return cmp.Or(cmp.Compare(t.rank(), other.rank()), t.due.Compare(other.due)) < 0
}
