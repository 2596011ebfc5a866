package main

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"perch/agents"
	"perch/agents/agenttest"
	"perch/node/nodetest"
	"perch/node/nodetest/perchtest"
)

// authKey is random, since a clone of this file is among those searched for it.
var authKey = "tskey-auth-" + rand.Text()

// world is a tailnet with the owner's phone on it, and a host that has Claude Code and will join as "box".
type world struct {
	*host
	lab   *nodetest.Lab
	model *agenttest.Model
	phone perchtest.Client
	// agentFlags give a service the variables that point Claude Code at the model.
	agentFlags string
}

func newWorld(t *testing.T) *world {
	w := &world{lab: nodetest.Start(t), model: agenttest.Start(t)}
	claude := w.model.Claude(t)
	w.host = newHost(t, slices.Concat(w.lab.Env(), claude,
		[]string{"PERCH_HOSTNAME=box", "PERCH_LOCAL_PORT=" + perchtest.SteadyPort()})...)
	for _, entry := range claude {
		name, _, _ := strings.Cut(entry, "=")
		w.agentFlags += " --env " + name
	}
	w.phone = w.lab.Join(t, "phone", nodetest.Machine{}).At(t, nodetest.URL("box"))
	return w
}

// awaitPhone returns once the phone is served, which after a restart takes new connections.
func (w *world) awaitPhone() {
	w.t.Helper()
	w.phone.HTTP.CloseIdleConnections()
	perchtest.Await(w.t, "the phone to be served", func() bool {
		return w.phone.Do("GET", "/api/v1/machine", nil).Status == 200
	})
}

// openAsk has the phone start a turn that asks to run a command. approve answers it and sees the same turn finish.
func (w *world) openAsk() (session perchtest.Session, approve func()) {
	w.t.Helper()
	w.awaitPhone()
	session = w.phone.NewSession(nil)
	session.Send(agenttest.Prompt("Leave a mark.",
		agenttest.Step{Call: agenttest.Call{Run: `echo "$USER $HOME" > mark`}}, agenttest.Step{Text: "Marked."}))
	ask, mark := session.AwaitAsk(), filepath.Join(session.Dir, "mark")
	return session, func() {
		w.t.Helper()
		w.awaitPhone()
		if _, err := os.Stat(mark); err == nil {
			w.t.Fatal("the command ran before it was approved")
		}
		session.Answer(ask, agents.Answer{Allow: true})
		if state := session.AwaitRest(); state.Turn.Outcome != agents.OutcomeCompleted || session.Said() != "Marked." {
			w.t.Fatalf("the turn ended as %+v, having said %q", state.Turn, session.Said())
		}
		if got, want := readFile(w.t, mark), "someone "+w.home+"\n"; got != want {
			w.t.Fatalf("the command saw %q, want %q", got, want)
		}
	}
}

// installByHand runs a line that installs with no service, on a tailnet that demands the key, then the printed
// command, then an approved command from the phone.
func (w *world) installByHand(line string) {
	w.t.Helper()
	w.lab.Set(nodetest.Policy{AuthKey: authKey})
	out := w.run(line, "No service is set up", "On this machine: http://localhost:", nodetest.URL("box"), "█▀")
	w.lab.Set(nodetest.Policy{}) // The test server would demand the key at every start.
	w.startPrinted(out)
	_, approve := w.openAsk()
	approve()
	w.wantNowhere(authKey)
}

// liveAsService installs with a service, upgrades and restarts it under an open ask, and uninstalls.
func (w *world) liveAsService(releases *releaseServer) {
	w.t.Helper()
	w.run(releases.line("TS_AUTHKEY="+authKey, w.agentFlags), "installed and running",
		"On this machine: http://localhost:", nodetest.URL("box"), "█▀")
	wantPhrases(w.t, readFile(w.t, filepath.Join(w.root, "calls")), "enable-linger")
	session, approve := w.openAsk()
	w.wantNowhere(authKey)

	// The settings are kept, and the spent key does no harm.
	w.run("unset PERCH_HOSTNAME PERCH_LOCAL_PORT TS_CONTROL_URL; "+releases.line("TS_AUTHKEY="+authKey, ""),
		"the auth key is not used", nodetest.URL("box"))
	approve()

	session.Change(map[string]any{"mode": "yolo"})
	session.Send(agenttest.Prompt("Wait.",
		agenttest.Step{Call: agenttest.Call{Run: "echo $$ > pid.new; mv pid.new pid; exec tail -f /dev/null"}}))
	var pid []byte
	perchtest.Await(w.t, "the agent's command", func() bool {
		pid, _ = os.ReadFile(filepath.Join(session.Dir, "pid"))
		return pid != nil
	})
	w.run("~/.local/bin/perch uninstall", "data is kept")
	if command, _ := os.ReadFile("/proc/" + strings.TrimSpace(string(pid)) + "/cmdline"); len(command) > 0 {
		w.t.Errorf("the agent's command outlived the uninstall: %q", command)
	}
	w.run("test -s ~/.perch/perch.db && test ! -e ~/.local/bin/perch && ! ls ~/.config/systemd/user/perch*")
	wantPhrases(w.t, w.state(), "running: false")
}
