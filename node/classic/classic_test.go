package classic_test

import (
	"bufio"
	"encoding/json"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"

	"perch/agents"
	"perch/agents/agenttest"
	"perch/agents/agenttest/isolate"
	"perch/node/nodetest"
	"perch/node/nodetest/perchtest"
	"perch/node/status"
)

func TestMain(m *testing.M) { isolate.Main(m) }

// agent is a real agent under test.
type agent struct {
	name string
	env  func(*agenttest.Model, testing.TB) []string
	// signOut changes a stopped server so that the agent has no login, and signedOut is part of the error that follows.
	signOut   func(*testing.T, *perchtest.Server)
	signedOut string
}

func realAgents() []agent {
	return []agent{
		{"claude-code", (*agenttest.Model).Claude, withEnv("ANTHROPIC_API_KEY="), "not signed in"},
		{"opencode", (*agenttest.Model).OpenCode, withEnv("OPENCODE_CONFIG_CONTENT="), "opencode auth login"},
		{"codex", (*agenttest.Model).Codex, func(t *testing.T, s *perchtest.Server) {
			s.Env = append(s.Env, "CODEX_HOME="+t.TempDir())
		}, "codex login"},
	}
}

func withEnv(entries ...string) func(*testing.T, *perchtest.Server) {
	return func(_ *testing.T, s *perchtest.Server) { s.Env = append(s.Env, entries...) }
}

// The client is a Python program that knows nothing of perch, on a node of its own.
func TestAClassicClientOverTheTailnet(t *testing.T) {
	lab := nodetest.Start(t)
	phone := lab.Join(t, "phone", nodetest.Machine{}).Proxy(t)
	stranger := lab.Join(t, "stranger", nodetest.Machine{Login: "guest@example.com"}).Proxy(t)
	for _, a := range realAgents() {
		t.Run(a.name, func(t *testing.T) {
			t.Parallel()
			model := agenttest.Start(t)
			m := machine{t, a, model, lab.Serve(t, a.name, perchtest.Options{Env: a.env(model, t)})}
			settings := map[string]string{"url": nodetest.URL(a.name), "proxy": phone, "stranger": stranger,
				"roots": string(lab.RootPEM), "agent": a.name, "signed_out": a.signedOut, "folder": m.server.Home}
			if a.name == "claude-code" {
				m.runClient("contract.py", settings)
			}
			m.runClient("conformance.py", settings)
		})
	}
}

// machine is what a client's scenarios may ask of the server's side.
type machine struct {
	t      *testing.T
	agent  agent
	model  *agenttest.Model
	server *perchtest.Server
}

func (m machine) runClient(script string, settings map[string]string) {
	client := exec.CommandContext(m.t.Context(), "python3", "-B", "-u", "testdata/"+script)
	client.Env = append(client.Environ(), "PYTHONUTF8=1")
	in, _ := client.StdinPipe() // these fail only after Start
	out, _ := client.StdoutPipe()
	client.Stderr = client.Stdout
	if err := client.Start(); err != nil {
		m.t.Fatalf("this test needs python3: %v", err)
	}
	answers := json.NewEncoder(in)
	_ = answers.Encode(settings) // Wait reports a client that has gone
	var printed []string
	for lines := bufio.NewScanner(out); lines.Scan(); {
		printed = append(printed, lines.Text())
		var words []string
		if request, ok := strings.CutPrefix(lines.Text(), "! "); ok && json.Unmarshal([]byte(request), &words) == nil {
			_ = answers.Encode(m.do(words[0], words[1:]))
		}
	}
	if err := client.Wait(); err != nil {
		m.t.Errorf("%s: %v, after:\n%s", script, err, strings.Join(printed[max(0, len(printed)-40):], "\n"))
	}
}

func (m machine) do(action string, args []string) bool {
	switch action {
	case "model heard":
		return heardTogether(m.model, args...)
	case "release":
		m.model.Release(args[0])
	case "park":
		// Archiving parks an idle agent at once, and the next prompt undoes it.
		s := perchtest.Session{Client: m.server.Client, Path: "/api/v1/sessions/" + args[0]}
		s.Change(map[string]any{"archived": true})
		s.Await("the agent to be parked", func(state agents.Session) bool {
			return state.Process == agents.ProcessParked
		})
	case "kill and start":
		m.server.Stop(syscall.SIGKILL)
		m.start()
	case "sign out":
		m.server.Stop(syscall.SIGINT)
		m.agent.signOut(m.t, m.server)
		m.start()
	default:
		m.t.Fatalf("the client asked for %q", action)
	}
	return true
}

func (m machine) start() {
	m.server.Start()
	nodetest.AwaitStatus(m.server, "HTTPS", func(s status.Tailnet) bool { return s.URL != "" })
}

// heardTogether reports whether one request to the model held all the texts.
func heardTogether(model *agenttest.Model, texts ...string) bool {
	return slices.ContainsFunc(model.Requests(texts[0]), func(r agenttest.Request) bool {
		return !slices.ContainsFunc(texts, func(text string) bool { return !r.Says(text) })
	})
}
