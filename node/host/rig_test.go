package host

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"perch/agents"
	"perch/agents/agenttest/fake"
	"perch/agents/agenttest/isolate"
	"perch/agents/claude"
	"perch/agents/loop"
	"perch/agents/session"
	"perch/node/nodetest/perchtest"
	"perch/store"
)

func TestMain(m *testing.M) { isolate.Main(m) }

// standIn notes its call, refuses one that matches the file "refuse", and otherwise acts just enough like its namesake.
const standIn = `#!/bin/sh
cd "$(dirname "$0")"; call="$(basename "$0") $*"
echo "$call" >> calls
echo "$call" | grep -qf refuse && { echo 'Access denied' >&2; exit 1; }
case "$call" in
*' cat') cat; echo released >> calls ;;
notifyutil*) echo "$2 $(cat pressure)" ;;
esac
`

// machine is a scratch folder with sensor files, and with stand-ins for every program that touches power.
type machine struct {
	t   *testing.T
	dir string
}

func newMachine(t *testing.T) machine {
	m := machine{t, t.TempDir()}
	m.write("stand-in", standIn)
	m.write("refuse", "^$")
	for _, program := range []string{"systemd-inhibit", "systemctl", "sudo", "pmset", "caffeinate", "notifyutil"} {
		m.check(os.Symlink("stand-in", filepath.Join(m.dir, program)))
	}
	return m
}

func (m machine) check(err error) {
	m.t.Helper()
	if err != nil {
		m.t.Fatal(err)
	}
}

func (m machine) write(name, content string) {
	path := filepath.Join(m.dir, name)
	m.check(os.MkdirAll(filepath.Dir(path), 0o700))
	m.check(os.WriteFile(path, []byte(content+"\n"), 0o700))
}

func (m machine) sense(celsius int) {
	m.write("class/hwmon/hwmon1/name", "coretemp")
	m.write("class/hwmon/hwmon1/temp1_input", "40000")
	m.write("class/hwmon/hwmon1/temp2_input", fmt.Sprint(celsius*1000))
}

func (m machine) called(text string) int {
	calls, _ := os.ReadFile(filepath.Join(m.dir, "calls"))
	return strings.Count(string(calls), text)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// rig is a keeper on a clock that the test moves, over a real database, real sessions and the fake agent.
type rig struct {
	machine
	*Keeper
	loops *loop.Service
	clock time.Time
}

func newRig(t *testing.T, system string) *rig {
	r := &rig{machine: newMachine(t), clock: time.Now()}
	data := must(os.MkdirTemp("", "perch")) // short enough for a socket
	db := must(store.Open(t.Context(), filepath.Join(data, "perch.db")))
	sessions := session.NewManager(session.Config{
		Store: db, Dir: data, Launcher: []string{perchtest.Binary(t), "hold"},
		Environ: append(os.Environ(), fake.New(t).Env()...), Drivers: func() []agents.Driver {
			return []agents.Driver{claude.New()}
		}, IdleTimeout: time.Hour, HoldFor: time.Minute, MaxAgents: 8,
	})
	r.loops = must(loop.New(t.Context(), loop.Config{Store: db, Sessions: sessions, Changed: func() {}}))
	r.Keeper = must(NewKeeper(t.Context(), Config{
		Store: db, Sessions: sessions, System: System{OS: system, Path: r.dir, Sys: r.dir},
		Marker: filepath.Join(data, "marker"), Looping: func(context.Context) bool {
			return false
		}, EndLoops: r.loops.EndAll, Now: func() time.Time { return r.clock }, Changed: func() {},
	}))
	sessions.Use(r.Hooks())
	r.check(sessions.Start(t.Context()))
	stopped := make(chan struct{})
	go func() { r.loops.Run(t.Context()); close(stopped) }()
	t.Cleanup(func() {
		<-stopped
		r.letGo(context.Background(), true)
		_ = sessions.HaltAndClose(context.Background())
		db.Close()
		os.RemoveAll(data)
	})
	return r
}

// pass moves the clock, with a look every five seconds.
func (r *rig) pass(d time.Duration) Host {
	r.t.Helper()
	for range d / lookEvery {
		r.clock = r.clock.Add(lookEvery)
		r.check(r.look(r.t.Context(), nil))
	}
	return r.State(r.t.Context())
}

func (r *rig) change(changes HostChanges) Host { return must(r.Change(r.t.Context(), changes)) }

func (r *rig) begin(prompt string) string {
	return must(r.config.Sessions.Create(r.t.Context(), agents.Caller{},
		agents.NewSession{Dir: r.dir, Prompt: prompt})).Session.ID
}

func (r *rig) await(id, what string, holds func(agents.Session) bool) {
	r.t.Helper()
	perchtest.Await(r.t, what, func() bool { return holds(must(r.config.Sessions.Get(r.t.Context(), id))) })
}

func (r *rig) pushes() string {
	var kinds []string
	for _, data := range slices.Backward(must(r.config.Store.Announced(r.t.Context(), "notice", 0))) {
		var notice agents.Notice
		r.check(json.Unmarshal(data, &notice))
		kinds = append(kinds, notice.Notify)
	}
	return strings.Join(kinds, " ")
}

func (r *rig) expect(what string, holds bool) {
	r.t.Helper()
	if !holds {
		calls, _ := os.ReadFile(filepath.Join(r.dir, "calls"))
		r.t.Fatalf("expected %s: %s\npushes: %s\ncalls:\n%s", what,
			must(json.Marshal(r.State(r.t.Context()))), r.pushes(), calls)
	}
}
