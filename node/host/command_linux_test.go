package host

import (
	"os"
	"strings"
	"syscall"
	"testing"

	"perch/agents/agenttest/fake"
	"perch/node/nodetest/perchtest"
)

func TestTheServerHoldsAndLetsGo(t *testing.T) {
	m, agent := newMachine(t), fake.New(t)
	server := perchtest.Start(t, perchtest.Options{Env: agent.Env()})
	says := func(want string, args ...string) {
		t.Helper()
		if out, err := server.Run(args...); !strings.Contains(out, want) {
			t.Fatalf("%q: %v\n%s", args, err, out)
		}
	}
	// Every other test's server is like this one.
	says("systemd-inhibit is not installed", "host", "--awake", "working")

	server.Env = append(server.Env, PathVar+"="+m.dir, "HOST_SYS="+m.dir, "PATH="+m.dir+":"+os.Getenv("PATH"))
	server.Restart(syscall.SIGTERM)
	held := func(taken, released int) {
		t.Helper()
		perchtest.Await(t, "the hold to follow", func() bool {
			return m.called("--what=idle:sleep") == taken && m.called("released") == released
		})
	}
	server.NewSession(map[string]any{"prompt": "wait go"})
	held(1, 0)
	server.Stop(syscall.SIGKILL)
	held(1, 1)
	server.Start()
	held(2, 1)
	agent.Open("go")
	held(2, 2)
	says("always, and held now", "host", "--awake", "Always")
	says("no temperature sensor", "host", "--guard")
	says("must be above", "host", "--power-off", "--ceiling", "80")

	says("org.freedesktop.login1.power-off", "host", "grant")
	if m.called("sudo") > 0 {
		t.Error("a grant was added unasked")
	}
	server.Stop(syscall.SIGINT)
	says("there is no grant", "install", "--no-service", "--grant", "root")
	says("It is added", "install", "--no-service", "--grant", "lid")
	if m.called("sudo install") != 1 || m.called("/etc/polkit-1/rules.d/50-perch-lid-") != 1 {
		t.Error("the grant was not written")
	}
	m.write("refuse", "sudo")
	says("Access denied", "host", "grant", "power-off", "--add")
}
