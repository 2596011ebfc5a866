// Package sessiontest tests sessions in the real binary against an agent that misbehaves on request.
package sessiontest

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/shirou/gopsutil/v4/process"

	"perch/agents"
	"perch/agents/agenttest/fake"
	"perch/agents/agenttest/isolate"
	"perch/node/nodetest/perchtest"
)

func TestMain(m *testing.M) { isolate.Main(m) }

type object = map[string]any

// rig is a server whose Claude Code is the fake agent.
type rig struct {
	*perchtest.Server
	agent fake.Agent
}

func start(t testing.TB, args ...string) rig {
	t.Helper()
	if test, ok := t.(*testing.T); ok {
		test.Parallel()
	}
	agent := fake.New(t)
	return rig{perchtest.Start(t, perchtest.Options{Args: args, Env: agent.Env()}), agent}
}

func (r rig) begin(prompt string) perchtest.Session {
	r.T.Helper()
	return r.NewSession(object{"prompt": prompt})
}

// journal is the texts of one kind of entry.
func (r rig) journal(what string) (texts []string) {
	for _, entry := range r.agent.Journal(what) {
		texts = append(texts, entry.Text)
	}
	return texts
}

// spawned is a live process that the rig's server started, directly or not.
type spawned struct {
	*os.Process
	role string // holder, agent or tool
}

func (r rig) processes() (found []spawned) {
	all, err := process.Processes()
	if err != nil {
		r.T.Fatal(err)
	}
	for _, p := range all {
		args, _ := p.CmdlineSlice()
		if len(args) < 2 {
			continue
		}
		role := "tool"
		switch {
		case args[1] == "hold" && strings.HasPrefix(args[len(args)-1], r.Data+"/"):
			role = "holder"
		case args[0] == r.agent.Path:
			role = "agent"
		case args[0] != "sleep":
			continue
		}
		// The handle is taken before the proof, so that it cannot come to mean another process.
		handle, err := os.FindProcess(int(p.Pid))
		env, _ := p.Environ()
		if again, _ := p.CmdlineSlice(); err == nil && slices.Equal(args, again) &&
			(role == "holder" || slices.Contains(env, fake.HomeVar+"="+r.agent.Home)) {
			found = append(found, spawned{handle, role})
		}
	}
	return found
}

func (r rig) kill(roles ...string) {
	for _, p := range r.processes() {
		if slices.Contains(roles, p.role) {
			_ = p.Kill()
		}
	}
}

func (r rig) awaitNoProcess() {
	r.T.Helper()
	perchtest.Await(r.T, "every process to end", func() bool { return len(r.processes()) == 0 })
}

func awaitSaid(s perchtest.Session, text string) {
	s.T.Helper()
	s.Await("the agent to say "+text, func(agents.Session) bool { return strings.Contains(s.Said(), text) })
}

func awaitParked(s perchtest.Session) agents.Session {
	s.T.Helper()
	return s.Await("parking", func(state agents.Session) bool {
		return state.Turn != nil && state.Process == agents.ProcessParked
	})
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func same(t testing.TB, what string, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s: got %q, want %q", what, got, want)
	}
}

func refused(t testing.TB, r perchtest.Response, status int, code string) {
	t.Helper()
	if r.Status != status || r.Code() != code || !strings.Contains(r.Body, `"remedy"`) {
		t.Errorf("got %d %.300s, want %d %s with a remedy", r.Status, r.Body, status, code)
	}
}
