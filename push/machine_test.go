package push_test

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"perch/agents"
	"perch/push"
	"perch/push/pushtest"
	"perch/store"
)

const origin = "https://desk.tailnet.test"

// machine is a Service over a real database, with one session and one device, on synctest's clock.
type machine struct {
	*push.Service
	t       *testing.T
	store   *store.Store
	service pushtest.Service
	phone   *pushtest.Device
	session agents.Session
	visible atomic.Bool
	stop    func()
}

func onMachine(t *testing.T, test func(*machine)) {
	synctest.Test(t, func(t *testing.T) {
		db, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "db"))
		m := &machine{t: t, store: db, session: agents.Session{ID: "s1", Details: agents.Details{Title: "secret"}}}
		m.must(err)
		defer db.Close()
		m.start()
		defer func() { m.stop() }()
		m.phone = m.addDevice("phone", origin)
		test(m)
	})
}

func (m *machine) must(err error) {
	m.t.Helper()
	if err != nil {
		m.t.Fatal(err)
	}
}

func (m *machine) start() {
	var err error
	m.Service, err = push.Open(m.t.Context(), push.Config{Store: m.store, Transport: m, Changed: func() {},
		Machine: func() string { return "node1" }, Visible: func(string) bool { return m.visible.Load() }})
	m.must(err)
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { m.Run(ctx) })
	m.stop = func() { cancel(); running.Wait() }
	synctest.Wait()
}

func (m *machine) RoundTrip(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	m.service.ServeHTTP(w, r)
	if r.Context().Err() != nil {
		return nil, r.Context().Err()
	}
	return w.Result(), nil
}

func (m *machine) addDevice(id, origin string) *pushtest.Device {
	d := m.service.NewDevice("https://push.example.com", origin)
	m.must(m.Sync(m.t.Context(), id, d.Subscription))
	return d
}

// commit stores m.session with events, as its owner would.
func (m *machine) commit(payloads ...agents.Payload) {
	var events []store.Event
	for _, p := range payloads {
		data, err := json.Marshal(p)
		m.must(err)
		m.session.Seq++
		events = append(events,
			store.Event{Session: "s1", Seq: m.session.Seq, At: time.Now(), Kind: p.Kind(), Data: data})
	}
	state, err := json.Marshal(m.session)
	m.must(err)
	m.must(m.store.Write(m.t.Context(), func(tx *store.Tx) error {
		if err := tx.Append(events); err != nil {
			return err
		}
		return tx.PutSession(store.Session{ID: "s1", State: state, Private: []byte("{}")})
	}))
	synctest.Wait()
}

func (m *machine) ask(id string) {
	ask := agents.Ask{ID: id, Call: &agents.ToolCall{Title: "secret", Command: &agents.Text{Text: "cat /secret"}}}
	m.session.Asks = append(m.session.Asks, ask)
	m.commit(&agents.AskOpened{Ask: ask})
}

func (m *machine) turn(author string, outcome agents.Outcome) {
	m.session.Turn, m.session.Unread = &agents.Turn{Outcome: outcome}, true
	m.commit(&agents.TurnStarted{Prompt: &agents.Prompt{Author: author}},
		&agents.TurnEnded{Outcome: outcome, Problem: &agents.Problem{Detail: "secret"}})
}

func (m *machine) pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

// wantTitles checks all that the phone has got.
func (m *machine) wantTitles(want ...string) {
	m.t.Helper()
	var got []string
	for _, message := range m.phone.Messages() {
		got = append(got, message.Notification.Title)
	}
	if !slices.Equal(got, want) {
		m.t.Errorf("the phone got %q, want %q", got, want)
	}
}

func (m *machine) devices() []push.Device {
	devices, err := m.Devices(m.t.Context())
	m.must(err)
	return devices
}

func (m *machine) wantLast(result push.Result, reason string) {
	m.t.Helper()
	if last := m.devices()[0].Last; last == nil || last.Result != result || last.Reason != reason {
		m.t.Errorf("the last outcome is %+v, want %s %q", last, result, reason)
	}
}
