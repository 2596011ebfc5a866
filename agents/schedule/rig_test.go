package schedule

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"perch/agents"
	"perch/agents/account"
	"perch/agents/agenttest/fake"
	"perch/agents/agenttest/isolate"
	"perch/agents/claude"
	"perch/agents/loop"
	"perch/agents/session"
	"perch/node/nodetest/perchtest"
	"perch/store"
)

func TestMain(m *testing.M) { isolate.Main(m) }

// rig is a scheduler on a clock that the test sets, over a real database, real sessions and the fake agent.
type rig struct {
	*Service
	t         *testing.T
	data, dir string
	agent     fake.Agent
	clock     time.Time
	quota     *account.AccountQuota
}

func newRig(t *testing.T, now string) *rig {
	t.Parallel()
	r := &rig{t: t, dir: t.TempDir(), agent: fake.New(t), clock: must(time.Parse(time.RFC3339, now))}
	r.data = must(os.MkdirTemp("", "perch")) // short enough for a socket
	r.open()
	t.Cleanup(func() {
		_ = r.sessions.HaltAndClose(context.Background())
		r.store.Close()
		os.RemoveAll(r.data)
	})
	return r
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (r *rig) database() string { return filepath.Join(r.data, "perch.db") }

func (r *rig) open() {
	db := must(store.Open(r.t.Context(), r.database()))
	sessions := session.NewManager(session.Config{
		Store: db, Dir: r.data, Launcher: []string{perchtest.Binary(r.t), "hold"},
		Environ: append(os.Environ(), r.agent.Env()...), Drivers: func() []agents.Driver {
			return []agents.Driver{claude.New()}
		}, IdleTimeout: time.Hour, HoldFor: time.Minute, MaxAgents: 8,
	})
	r.check(sessions.Start(r.t.Context()))
	r.Service = New(Config{
		Store: db, Sessions: sessions, Now: func() time.Time { return r.clock }, Changed: func() {},
		Loops: must(loop.New(r.t.Context(), loop.Config{Store: db, Sessions: sessions, Changed: func() {}})),
		Account: func(context.Context, string, string) (account.Account, error) {
			return account.Account{Quota: r.quota}, nil
		},
	})
}

// restart forgets all that is not on disk.
func (r *rig) restart() {
	r.sessions.Close()
	r.check(r.store.Close())
	r.open()
}

func (r *rig) check(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) add(request NewSchedule) string {
	if request.Session == "" {
		request.Dir = r.dir
	}
	return must(r.Add(r.t.Context(), "", request)).ID
}

func (r *rig) session() string {
	return must(r.sessions.Create(r.t.Context(), agents.Caller{}, agents.NewSession{Dir: r.dir})).Session.ID
}

func (r *rig) get(id string) Schedule {
	list := must(r.List(r.t.Context()))
	return list[slices.IndexFunc(list, func(s Schedule) bool { return s.ID == id })]
}

// at sets the clock, and lets the scheduler claim and start what is due.
func (r *rig) at(now time.Time) {
	r.t.Helper()
	r.clock = now
	for range 2 {
		_, _, err := r.step(r.t.Context())
		r.check(err)
	}
}

// settle waits until no run is under way.
func (r *rig) settle() {
	r.t.Helper()
	for deadline := time.After(perchtest.Patience); ; {
		appended := r.store.Appended()
		r.at(r.clock)
		if len(must(load[run](r.t.Context(), r.store, `schedule_runs WHERE open`))) == 0 {
			return
		}
		select {
		case <-appended:
		case <-deadline:
			r.t.Fatalf("runs are still under way: %+v", must(r.List(r.t.Context())))
		}
	}
}

// expect compares a schedule's outcomes, oldest first, and how many prompts the agent has had in all.
func (r *rig) expect(id, outcomes string, prompts int) {
	r.t.Helper()
	var got []string
	for _, run := range slices.Backward(r.get(id).Runs) {
		got = append(got, string(run.Outcome))
	}
	if had := len(r.agent.Journal("prompt")); strings.Join(got, " ") != outcomes || had != prompts {
		r.t.Fatalf("want %q and %d prompts, got %d and %+v", outcomes, prompts, had, r.get(id))
	}
}
