package push_test

import (
	"strings"
	"testing"
	"time"

	"perch/agents"
	"perch/push"
)

const (
	needsYou = "An agent needs you"
	finished = "An agent has finished"
	trouble  = "An agent ran into trouble"
)

func TestWhatDeservesAPush(t *testing.T) {
	secret := agents.Problem{Code: "secret", Detail: "secret", Remedy: "secret"}
	for name, c := range map[string]struct {
		happen func(*machine)
		want   []string
	}{
		"an ask":                     {func(m *machine) { m.ask("a1") }, []string{needsYou}},
		"an ask that a rule answers": {func(m *machine) { m.commit(&agents.AskOpened{Auto: true}) }, nil},
		"a completed turn":           {func(m *machine) { m.turn("", agents.OutcomeCompleted) }, []string{finished}},
		"a failed turn":              {func(m *machine) { m.turn("", agents.OutcomeFailed) }, []string{trouble}},
		"an interrupted turn": {func(m *machine) {
			m.turn("", agents.OutcomeInterrupted)
		}, []string{"An agent was interrupted"}},
		"a stopped turn":       {func(m *machine) { m.turn("", agents.OutcomeStopped) }, nil},
		"a loop's turn":        {func(m *machine) { m.turn("loop", agents.OutcomeCompleted) }, nil},
		"a loop's failed turn": {func(m *machine) { m.turn("loop", agents.OutcomeFailed) }, []string{trouble}},
		"a failed launch": {func(m *machine) {
			m.commit(&agents.Notice{Level: agents.LevelError, Problem: secret})
		}, []string{trouble}},
		"a plain notice": {func(m *machine) {
			m.commit(&agents.Notice{Level: agents.LevelWarning, Problem: secret})
		}, nil},
		"a feature's notice": {func(m *machine) {
			m.commit(&agents.Notice{Notify: "secret", Problem: secret})
		}, []string{"Something needs a look"}},
	} {
		t.Run(name, func(t *testing.T) {
			onMachine(t, func(m *machine) {
				c.happen(m)
				m.pass(time.Hour)
				m.wantTitles(c.want...)
				for _, message := range m.phone.Messages() {
					if strings.Contains(message.Body, "secret") {
						t.Errorf("the payload has content: %s", message.Body)
					}
				}
			})
		})
	}
}

func TestPayloadIsDeclarativeAndLinksToTheAsk(t *testing.T) {
	onMachine(t, func(m *machine) {
		m.ask("a1")
		m.ask("a2")
		got, link := m.phone.Messages()[0], origin+"/app/m/node1/s/s1?ask=a1"
		want := `{"web_push":8030,"mutable":true,"notification":{"title":"An agent needs you","navigate":"` + link +
			`","tag":"` + got.Topic + `","data":{"link":"` + link + `"}}}`
		if got.Body != want || got.Urgency != "high" || got.TTL != 86400 || got.Subject != origin {
			t.Errorf("got %+v, want the body %s", got, want)
		}
		if got.Topic == "" || got.Topic == m.phone.Messages()[1].Topic {
			t.Error("one ask would replace another")
		}
	})
}

func TestHeldBackOnlyWhileVisible(t *testing.T) {
	onMachine(t, func(m *machine) {
		m.visible.Store(true)
		m.ask("answered")
		m.ask("left open")
		m.turn("", agents.OutcomeCompleted)
		m.pass(time.Minute)
		m.wantTitles()
		m.wantLast(push.Held, "The session was on a screen.")

		m.session.Asks, m.session.Unread = m.session.Asks[1:], false
		m.commit()
		m.visible.Store(false)
		m.pass(time.Second)
		m.wantTitles(needsYou)
		if link := m.phone.Messages()[0].Notification.Navigate; !strings.HasSuffix(link, "ask=left+open") {
			t.Error(link)
		}
	})
}

func TestATurnThatWasSeenIsNotPushedOnceTheNextHasBegun(t *testing.T) {
	for _, outcome := range []agents.Outcome{agents.OutcomeCompleted, agents.OutcomeFailed} {
		onMachine(t, func(m *machine) {
			m.visible.Store(true)
			m.turn("", outcome)
			m.session.Turn, m.session.Unread = &agents.Turn{}, false
			m.commit(&agents.Seen{}, &agents.TurnStarted{})
			m.visible.Store(false)
			m.pass(time.Minute)
			m.wantTitles()
		})
	}
}

func TestKindsAreSwitchedOffByDeviceAndSessionsMuted(t *testing.T) {
	onMachine(t, func(m *machine) {
		tablet := m.addDevice("tablet", origin)
		m.phone.Off = []string{"turn_completed", "a kind of a newer version"}
		m.must(m.Sync(m.t.Context(), "phone", m.phone.Subscription))
		m.turn("", agents.OutcomeCompleted)
		m.wantLast(push.Held, "This kind is switched off.")
		m.ask("a1")
		m.session.Muted = true
		m.ask("a2")
		m.wantLast(push.Held, "The session is muted.")
		m.wantTitles(needsYou)
		if n := len(tablet.Messages()); n != 2 {
			t.Errorf("the tablet got %d pushes", n)
		}
	})
}

func TestKeyExpiryIsPushedOnceAWeekAhead(t *testing.T) {
	onMachine(t, func(m *machine) {
		const warning = "A machine's key expires within a week"
		expiry := time.Now().Add(8 * 24 * time.Hour)
		m.must(m.WarnOfExpiry(m.t.Context(), expiry))
		m.pass(25 * time.Hour)
		m.wantTitles()
		for range 2 {
			m.must(m.WarnOfExpiry(m.t.Context(), expiry))
			m.pass(time.Second)
			m.stop()
			m.start()
		}
		m.wantTitles(warning)
		m.must(m.WarnOfExpiry(m.t.Context(), expiry.Add(time.Minute)))
		m.pass(time.Second)
		m.wantTitles(warning, warning)
	})
}
