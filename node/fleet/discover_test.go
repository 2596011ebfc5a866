package fleet

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"perch/agents"
	"perch/node/status"
)

func TestWhoIsTrustedOfferedOrLeftAlone(t *testing.T) {
	const me, other = 1, 2
	for name, c := range map[string]struct {
		self, peer status.Peer
		want       []string
	}{
		"same user": {device("a", me), device("b", me), []string{"b automatic on"}},
		"both tag:perch": {
			device("a", me, "tag:perch"), device("b", other, "tag:x", "tag:perch"), []string{"b automatic on"},
		},
		"another shared tag": {
			device("a", me, "tag:perch", "tag:x"), device("b", me, "tag:x"), []string{"b offered on"},
		},
		"another user":            {device("a", me), device("perch-b", other), nil},
		"tagged by the same user": {device("a", me), device("b", me, "tag:perch"), nil},
		"creator of a tagged one": {device("a", me, "tag:perch"), device("b", me), nil},
		"different tags":          {device("a", me, "tag:x"), device("b", me, "tag:y"), nil},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := simulate(t, c.self)
				s.addPerches(c.peer)
				s.Hello(c.peer.ID)
				time.Sleep(time.Hour)
				s.want("after an hour", c.want...)
				if c.want == nil && len(s.probes) > 0 {
					t.Errorf("an unrelated peer was probed: %v", s.probes)
				}
			})
		})
	}
}

func TestAMachineIsKeptUntilItLeavesTheTailnet(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := simulate(t, device("a", 1))
		s.addPerches(device("b", 1))
		s.edit(func() { s.peers[0].DNSName = "laptop.tailnet.test" })
		s.want("renamed", "laptop automatic on")
		if id := s.Members()[1].ID; id != "id-b" {
			t.Errorf("the rename changed the id to %s", id)
		}

		s.edit(func() { s.down = true })
		s.want("the scan fails", "laptop automatic off")
		s.edit(func() { s.down = false })
		s.want("the scan works again", "laptop automatic on")

		slept := time.Now()
		s.edit(func() { s.peers[0].Online = false })
		probes := s.probes["id-b"]
		time.Sleep(time.Hour)
		s.stop()
		s.down = true
		s.start()
		if list := s.Members(); len(list) != 2 || list[0].ID != "id-a" || s.Trusts(list[1].URL) {
			t.Errorf("before the first view, both must be listed and no name trusted: %+v", list)
		}
		s.edit(func() { s.down = false })
		s.want("asleep, after a restart", "laptop automatic off")
		if seen := s.Members()[1].LastSeen; !seen.Equal(slept) || s.probes["id-b"] != probes {
			t.Errorf("it slept at %v and was last seen at %v, with %d probes since", slept, seen,
				s.probes["id-b"]-probes)
		}
		s.edit(func() { s.peers[0].Online = true })
		s.want("awake", "laptop automatic on")

		s.edit(func() { s.peers[0].User = 2 })
		s.want("passed to another user")
		s.edit(func() { s.peers[0].User = 1 })
		s.want("passed back", "laptop automatic on")
		s.edit(func() { s.peers[0] = device("laptop", 2) })
		s.want("gone, and its name taken by a stranger")
	})
}

func TestTheOwnersDecisionsLast(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := simulate(t, device("a", 1, "tag:perch", "tag:x"))
		s.addPerches(device("kin", 1, "tag:perch"), device("shared", 1, "tag:x"), device("friend", 2))
		s.edit(func() { s.peers = append(s.peers, device("printer", 2)) })
		for _, typed := range []string{
			"friend", " Friend\r\n", "friend.tailnet.test.", "https://FRIEND.tailnet.test/machines?x", "a",
		} {
			if err := s.Add(t.Context(), typed); err != nil {
				t.Errorf("adding %q: %v", typed, err)
			}
		}
		for typed, code := range map[string]string{
			"printer": CodeNoAnswer, "friend.example.com": agents.CodeNotFound, "%": agents.CodeNotFound,
			" ": agents.CodeNotFound,
		} {
			if p, ok := errors.AsType[*agents.Problem](s.Add(t.Context(), typed)); !ok || p.Code != code {
				t.Errorf("adding %q: got %v, want %s", typed, p, code)
			}
		}
		if err := errors.Join(s.Decide(t.Context(), "id-kin", false),
			s.Decide(t.Context(), "id-shared", true)); err != nil {
			t.Fatal(err)
		}
		if s.Decide(t.Context(), "id-printer", true) == nil || s.Decide(t.Context(), "id-a", false) == nil {
			t.Error("a decision on a device that never answered, or on this machine, was taken")
		}
		s.stop()
		s.start()
		s.edit(func() {})
		s.want("after a restart", "friend confirmed on", "kin ignored on", "shared confirmed on")
		if err := s.Decide(t.Context(), "id-kin", true); err != nil {
			t.Fatal(err)
		}
		s.want("no longer ignored", "friend confirmed on", "kin automatic on", "shared confirmed on")

		s.stop()
		s.restore()
		s.start()
		s.edit(func() {})
		s.want("after a restore", "kin automatic on", "shared offered on")
	})
}

func TestDiscoveryAmong2000PeersIsBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := simulate(t, device("a", 1, "tag:perch", "tag:server"))
		crowd := make([]status.Peer, 2000)
		for i := range crowd {
			switch name := fmt.Sprint(i); {
			case i < 50:
				crowd[i] = device("kin-"+name, 1, "tag:perch")
			case i < 1000:
				crowd[i] = device("server-"+name, 1, "tag:server")
			case i < 1100:
				crowd[i] = device("never-asleep-"+name, 1, "tag:server")
				crowd[i].Online = false
			case i < 1200:
				crowd[i] = device("never-phone-"+name, 1, "tag:server")
				crowd[i].OS = "iOS"
			default:
				crowd[i] = device("never-perch-"+name, int64(i))
			}
		}
		before, goroutines := heap(), runtime.NumGoroutine()
		s.edit(func() { s.peers = crowd })

		// The crowd keeps every probe busy. A real machine's own hello takes it to the front.
		s.addPerches(device("late", 1, "tag:perch"))
		s.Hello("id-late")
		s.edit(func() {})
		s.want("amid the first round", "late automatic on")

		const hours = 8
		time.Sleep(hours * time.Hour)
		synctest.Wait()
		s.want("hours later", "late automatic on")
		total := 0
		for id, n := range s.probes {
			total += n
			if strings.HasPrefix(id, "id-never") || id != "id-late" && n > 9 {
				t.Errorf("%s got %d probes", id, n)
			}
		}
		grown := heap() - before
		t.Logf("%d probes of %d peers in %d hours, %d at once, %d KB", total, len(s.probes), hours, s.top, grown>>10)
		if len(s.probes) != 1001 || s.top != maxProbes || grown > 2<<20 ||
			runtime.NumGoroutine() > goroutines+maxProbes {
			t.Errorf("want every likely peer probed, %d at once, within 2 MB and no new goroutines", maxProbes)
		}
	})
}

func heap() int64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}
