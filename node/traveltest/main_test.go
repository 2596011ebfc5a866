package traveltest

import (
	"encoding/json"
	"flag"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"

	"tailscale.com/tailcfg"

	"perch/agents"
	"perch/agents/agenttest/fake"
	"perch/agents/agenttest/isolate"
	"perch/node/fleet"
	"perch/node/nodetest"
	"perch/node/nodetest/perchtest"
	"perch/node/standby"
)

var (
	faults = flag.Int("faults", 8, "how many faults a chaos run has")
	seed   = flag.Uint64("seed", 1, "of a chaos run")
)

func TestMain(m *testing.M) { isolate.Main(m) }

var ownerGrant = []tailcfg.PeerCapability{"perch.internal/cap/owner"}

type object = map[string]any

// machine is a perch on the lab's tailnet.
type machine struct {
	*perchtest.Server
	name  string
	agent fake.Agent
}

type pair struct {
	testing.TB
	lab            *nodetest.Lab
	laptop, studio *machine
}

// newPair gives each machine a fake agent, and then what env gives.
func newPair(t testing.TB, as nodetest.Machine, env func() []string) pair {
	p := pair{TB: t, lab: nodetest.Start(t), laptop: &machine{name: "laptop"}, studio: &machine{name: "studio"}}
	for _, m := range []*machine{p.laptop, p.studio} {
		p.lab.SetMachine(m.name, as)
		m.agent = fake.New(t)
		options := perchtest.Options{Env: m.agent.Env()}
		if env != nil {
			options.Env = append(options.Env, env()...)
		}
		m.Server = p.lab.Serve(t, m.name, options)
	}
	p.meet()
	return p
}

// meet waits until each machine sees the other.
func (p pair) meet() {
	for _, m := range []*machine{p.laptop, p.studio} {
		perchtest.Await(p, m.name+" to see the other", func() bool {
			var list fleet.MachineList
			m.Call("GET", "/api/v1/machines", nil, &list)
			return len(list.Machines) == 2 && list.Machines[1].Online
		})
	}
}

func (m *machine) sh(dir, script string) string {
	m.T.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = dir, append(m.Command(m.T.Context()).Env, "GIT_AUTHOR_NAME=a", "GIT_AUTHOR_EMAIL=a@example.com",
		"GIT_COMMITTER_NAME=a", "GIT_COMMITTER_EMAIL=a@example.com")
	out, err := cmd.CombinedOutput()
	if err != nil {
		m.T.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

// repo makes a repository in the home folder.
func (m *machine) repo(name, script string) string {
	m.sh(m.Home, "git init -q -b main '"+name+"'; cd '"+name+"'; echo '"+name+"' > a; echo .env > .gitignore\n"+script+
		"\ngit add -A; git commit -qm First")
	return m.Home + "/" + name
}

// look describes a checkout's commits, index and files.
func (m *machine) look(dir string) string {
	return m.sh(dir, `git log --format=%H 2>/dev/null || :; git status --short 2>/dev/null || :
		find . -name .git -prune -o -name .env -o -type f -exec cksum {} + -o -type l -printf '%p %l\n' | sort
		find . -name .git -prune -o -type f -perm -100 -print | sort`)
}

func (m *machine) run(args ...string) string {
	m.T.Helper()
	out, err := m.Run(args...)
	if err != nil {
		m.T.Fatalf("%v on %s: %v: %s", args, m.name, err, out)
	}
	return out
}

func (m *machine) session(id string) perchtest.Session {
	s := perchtest.Session{Client: m.Client, ID: id, Path: "/api/v1/sessions/" + id}
	s.Dir = s.State().Spec.Dir
	return s
}

// printed is the session that a command has printed last.
func (m *machine) printed(out string) perchtest.Session {
	m.T.Helper()
	var reply agents.Reply
	if err := json.Unmarshal([]byte(out[strings.Index(out, "{"):]), &reply); err != nil {
		m.T.Fatal(err, out)
	}
	return m.session(reply.Session.ID)
}

func (m *machine) move(s perchtest.Session, to *machine, flags ...string) perchtest.Session {
	m.T.Helper()
	return to.printed(m.run(append([]string{"move", s.ID, "--to", to.name, "--json"}, flags...)...))
}

func (m *machine) standby() (now standby.Standby) {
	m.Call("GET", "/api/v1/standby", nil, &now)
	return now
}

func (m *machine) awaitCopy(s perchtest.Session) {
	m.T.Helper()
	turn := s.State().TurnNumber()
	perchtest.Await(m.T, "the copy", func() bool {
		f := m.standby().Copies[s.ID]
		return f.Current && f.Turn == turn
	})
}

// die ends a machine as a loss of power does: the server first, and then its agents.
func (m *machine) die() {
	holders := strings.Fields(m.sh("/", "pgrep -f ' hold .*"+m.Data+"/run[s]/' || :"))
	m.Stop(syscall.SIGKILL)
	for _, pid := range holders {
		m.sh("/", "pkill -9 -P "+pid+" || :; kill -9 "+pid+" 2>/dev/null || :")
	}
}

func prompts(s perchtest.Session) (texts []string) {
	for _, started := range perchtest.Payloads[agents.TurnStarted](s) {
		text, _, _ := strings.Cut(started.Prompt.Text.Text, " @@")
		texts = append(texts, text)
	}
	return texts
}

func says(t testing.TB, what, got string, want ...string) {
	t.Helper()
	for _, part := range want {
		if absent, not := strings.CutPrefix(part, "!"); strings.Contains(got, absent) == not {
			t.Errorf("%s: want %q in:\n%.4000s", what, part, got)
		}
	}
}

func same[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got\n%v\nwant\n%v", what, got, want)
	}
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
