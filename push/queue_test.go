package push_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"perch/agents"
	"perch/push"
	"perch/push/pushtest"
)

func TestEachAnswerOfThePushService(t *testing.T) {
	const retried, dropped, removed = "retried", "dropped", "removed"
	for status, want := range map[int]string{
		429: retried, 500: retried, 503: retried, 400: dropped, 403: dropped, 413: dropped, 307: dropped,
		404: removed, 410: removed,
	} {
		onMachine(t, func(m *machine) {
			elsewhere := m.service.NewDevice("https://push.example.com", origin)
			m.phone.Misbehave(func(w http.ResponseWriter, r *http.Request) {
				w.Header().Set("Location", elsewhere.Endpoint)
				pushtest.Refusal(status, "SomeReason")(w, r)
			})
			m.ask("a1")
			if devices := m.devices(); (len(devices) == 0) != (want == removed) {
				t.Errorf("%d: devices %+v, want it %s", status, devices, want)
			} else if want != removed && !strings.HasSuffix(devices[0].Last.Reason, " SomeReason") {
				t.Errorf("%d: the reason is %q", status, devices[0].Last.Reason)
			}
			m.phone.Misbehave(nil)
			m.pass(time.Hour)
			if n := len(m.phone.Messages()); (n == 1) != (want == retried) || len(elsewhere.Attempts()) > 0 {
				t.Errorf("%d: %d delivered and %d redirected, want it %s", status, n, len(elsewhere.Attempts()), want)
			}
		})
	}
}

func TestBackOffGrowsAndObeysRetryAfter(t *testing.T) {
	onMachine(t, func(m *machine) {
		start := time.Now()
		m.phone.Misbehave(pushtest.Refusal(503, "Busy"))
		m.ask("a1")
		m.pass(7 * time.Second)
		m.phone.Misbehave(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", "300")
			w.WriteHeader(http.StatusTooManyRequests)
		})
		m.pass(10 * time.Second)
		m.phone.Misbehave(nil)
		m.turn("", agents.OutcomeFailed)
		m.turn("", agents.OutcomeCompleted)
		m.pass(time.Hour)

		var got []int
		for _, at := range m.phone.Attempts() {
			got = append(got, int(at.Sub(start).Seconds()))
		}
		if want := []int{0, 1, 3, 7, 15, 315, 315}; !slices.Equal(got, want) {
			t.Errorf("attempts at %v s, want %v", got, want)
		}
		m.wantTitles(needsYou, finished) // The later turn has replaced the earlier.
		if ttl := m.phone.Messages()[0].TTL; ttl != 86400-315 {
			t.Errorf("TTL %d", ttl)
		}
	})
}

func TestAHangingServiceTimesOutAndDelaysNoOtherDevice(t *testing.T) {
	onMachine(t, func(m *machine) {
		tablet := m.addDevice("tablet", origin)
		m.phone.Misbehave(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
		m.ask("a1")
		m.ask("a2")
		if n := len(tablet.Messages()); n != 2 {
			t.Errorf("the tablet has %d pushes", n)
		}
		m.pass(15 * time.Second)
		if last := m.devices()[0].Last; last.Result != push.Retrying ||
			strings.Contains(last.Reason, m.phone.Endpoint) {
			t.Errorf("after the timeout: %+v", last)
		}
		m.pass(25 * time.Hour)
		m.wantLast(push.Expired, "It could not be delivered while it was news.")
	})
}

func TestRestartLosesAndRepeatsNothing(t *testing.T) {
	onMachine(t, func(m *machine) {
		m.ask("delivered")
		m.phone.Misbehave(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
		m.ask("in flight")
		m.stop()
		m.ask("not yet followed")
		m.phone.Misbehave(nil)
		m.start()
		m.wantTitles(needsYou, needsYou, needsYou)
	})
}

func TestSubjectAndTokenSuitApple(t *testing.T) {
	onMachine(t, func(m *machine) {
		for _, from := range []string{
			origin, "http://localhost:7717", "https://192.168.1.4:7718", "https://desk.local", "https://desk",
		} {
			m.addDevice("other", from)
			if outcome, err := m.Test(m.t.Context(), "other"); err != nil || outcome.Result != push.Sent {
				t.Errorf("from %s: %+v, %v", from, outcome, err)
			}
		}
		for _, wait := range []time.Duration{59 * time.Minute, 13 * time.Hour, 0} {
			m.turn("", agents.OutcomeCompleted)
			m.pass(wait)
		}
		if got := m.phone.Messages(); len(got) != 3 || got[0].Token != got[1].Token || got[1].Token == got[2].Token {
			t.Errorf("a token must serve for an hour, and not beyond its expiry: %+v", got)
		}
	})
}

func TestResyncUndoesNeitherRemovalNorExpiry(t *testing.T) {
	onMachine(t, func(m *machine) {
		m.phone.Misbehave(pushtest.Refusal(410, "Unregistered"))
		m.ask("a1")
		if err := m.Sync(m.t.Context(), "phone", m.phone.Subscription); !agents.HasCode(err, push.CodeExpired) {
			t.Errorf("the dead subscription: %v", err)
		}
		m.phone = m.addDevice("phone", origin)
		m.pass(time.Second)
		m.wantTitles(needsYou)

		for _, id := range []string{"phone", "never-seen-here"} {
			m.must(m.Remove(m.t.Context(), id))
			if err := m.Sync(m.t.Context(), id, m.phone.Subscription); !agents.HasCode(err, push.CodeRemoved) {
				t.Errorf("%s after its removal: %v", id, err)
			}
		}
		m.ask("a2")
		m.wantTitles(needsYou)
		if removed, _ := m.Removed(m.t.Context()); len(m.devices()) != 0 || len(removed) != 2 {
			t.Errorf("devices %v, removed %v", m.devices(), removed)
		}
	})
}

func TestBadSubscriptionsAreRefusedAndChangeNothing(t *testing.T) {
	onMachine(t, func(m *machine) {
		other := m.service.NewDevice("https://push.example.com", origin)
		for name, spoil := range map[string]func(*push.Subscription){
			"plain HTTP":          func(s *push.Subscription) { s.Endpoint = "http://push.example.com/x" },
			"no host":             func(s *push.Subscription) { s.Endpoint = "https:///x" },
			"a script for origin": func(s *push.Subscription) { s.Origin = "javascript://example.com" },
			"a path in origin":    func(s *push.Subscription) { s.Origin += "/app" },
			"a short secret":      func(s *push.Subscription) { s.Keys.Auth = "AAAA" },
			"no point":            func(s *push.Subscription) { s.Keys.P256DH = s.Keys.Auth },
			"halves of two pairs": func(s *push.Subscription) { s.VAPID.Private = other.VAPID.Private },
		} {
			sub := m.phone.Subscription
			spoil(&sub)
			if !agents.HasCode(m.Sync(m.t.Context(), "phone", sub), agents.CodeInvalid) {
				t.Errorf("%s was taken", name)
			}
		}
		m.ask("a1")
		loose := m.phone.Subscription
		loose.Origin, loose.VAPID.Public = strings.ToUpper(origin)+"/",
			strings.NewReplacer("-", "+", "_", "/").Replace(loose.VAPID.Public)+"="
		m.must(m.Sync(m.t.Context(), "phone", loose))
		m.ask("a2")
		m.wantTitles(needsYou, needsYou)
	})
}
