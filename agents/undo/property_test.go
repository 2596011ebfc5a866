package undo_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"perch/agents"
	"perch/agents/git/gittest"
	"perch/node/nodetest/perchtest"
)

// After the default undo, nothing that the agent did not write has changed, and all that it alone wrote is back.
func TestUndoAmongRandomWritersAndKills(t *testing.T) {
	t.Parallel()
	for seed := range uint64(4) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			w := &world{T: t, rand: rand.New(rand.NewPCG(seed, 1)), server: withFake(t), gates: t.TempDir()}
			const files = "mkdir d e; echo a > a; echo b > b; echo x > d/x; echo y > e/y"
			w.dir = plain(t, files)
			if seed%2 == 0 {
				w.dir = gittest.New(t, files)
			}
			w.agent, w.second = w.server.NewSession(object{"dir": w.dir.Dir}), yolo(w.server, w.dir.Dir)
			for range 6 {
				w.round()
			}
		})
	}
}

var paths = []string{"a", "b", "c", "d/x", "d/z", "e/y", "f/g/h"}

type world struct {
	*testing.T
	rand          *rand.Rand
	server        *perchtest.Server
	dir           gittest.Folder
	gates         string
	agent, second perchtest.Session
	count         int

	now    map[string]string
	writes map[string][]write
}

// write is one change of a path in a round.
type write struct {
	byAgent, watched bool
	before           string
}

func (w *world) read() map[string]string {
	files := map[string]string{}
	for _, name := range paths {
		content, _ := os.ReadFile(filepath.Join(w.dir.Dir, name))
		if info, err := os.Stat(filepath.Join(w.dir.Dir, name)); err == nil {
			files[name] = fmt.Sprintf("%v %q", info.Mode(), content)
		}
	}
	return files
}

// note charges all that has changed since the last note to one writer.
func (w *world) note(what string, byAgent, watched bool) {
	w.Log(what)
	next := w.read()
	for _, name := range paths {
		if next[name] != w.now[name] {
			w.writes[name] = append(w.writes[name], write{byAgent, watched, w.now[name]})
		}
	}
	w.now = next
}

func (w *world) command() string {
	w.count++
	name := paths[w.rand.IntN(len(paths))]
	switch w.rand.IntN(5) {
	case 0:
		return "rm -f " + name
	case 1:
		return fmt.Sprintf("(chmod %o %s || true)", 0o600+w.count%64, name)
	case 2:
		return fmt.Sprintf("mkdir -p %s && echo %d >> %s", filepath.Dir(name), w.count, name)
	}
	return fmt.Sprintf("mkdir -p %s && echo %d > %s", filepath.Dir(name), w.count, name)
}

func (w *world) call() string {
	w.count++
	if w.rand.IntN(3) == 0 {
		return fmt.Sprintf("put %s %d", paths[w.rand.IntN(len(paths))], w.count)
	}
	return "run " + w.command()
}

func (w *world) person() {
	script := w.command()
	w.dir.Sh(script)
	w.note("person: "+script, false, true)
}

func (w *world) meanwhile() {
	for range w.rand.IntN(3) {
		switch w.rand.IntN(5) {
		case 0:
			w.server.Stop(syscall.SIGKILL)
			w.Log("killed")
			w.person()
			w.server.Start()
		case 1, 2:
			script := w.call()
			w.second.Run(script)
			w.note("second session: "+script, false, true)
		default:
			w.person()
		}
	}
}

// underKill lets a command make its change, and end, while the server is down.
func (w *world) underKill(gate, script string) {
	exists := func(name string) func() bool {
		return func() bool {
			_, err := os.Stat(gate + name)
			return err == nil
		}
	}
	perchtest.Await(w, "the command to start", exists("-started"))
	w.server.Stop(syscall.SIGKILL)
	w.dir.Sh("touch " + gate)
	perchtest.Await(w, "the command to end", exists("-ended"))
	w.note("agent, while the server is down: "+script, true, false)
	w.person()
	w.server.Start()
}

func (w *world) round() {
	w.now, w.writes = w.read(), map[string][]write{}
	calls, gates := make([]string, 2+w.rand.IntN(3)), map[int]string{}
	wait := filepath.Join(w.gates, "wait")
	w.dir.Sh(`echo 'touch $1-started; until [ -e $1 ]; do sleep 0.01; done' > ` + wait)
	for i := range calls {
		calls[i] = w.call()
		if w.rand.IntN(8) == 0 {
			gates[i] = filepath.Join(w.gates, fmt.Sprint(w.count))
			calls[i] = fmt.Sprintf("run sh %s %s && %s && touch %[2]s-ended", wait, gates[i], w.command())
		}
	}
	// The first call gives every round a change, and the last holds the turn open after the others.
	w.agent.Send(fmt.Sprintf("put round %d; %s; ask true", w.count, strings.Join(calls, "; ")))
	w.agent.Answer(w.agent.AwaitAsk(), agents.Answer{Allow: true})
	ask := w.agent.AwaitAsk()
	for i, script := range calls {
		w.meanwhile()
		w.agent.Answer(ask, agents.Answer{Allow: gates[i] != "" || w.rand.IntN(8) > 0})
		if gates[i] != "" {
			w.underKill(gates[i], script)
		}
		ask = w.agent.AwaitAsk()
		w.note("agent: "+script, true, true)
	}
	w.meanwhile()
	w.agent.Answer(ask, agents.Answer{Allow: true})
	w.agent.AwaitRest()
	w.meanwhile()
	w.check()
}

func (w *world) check() {
	path, preview := lastChange(w.agent)
	w.agent.Call("POST", path, object{"version": preview.Version}, nil)
	w.Logf("undone, apart from %+v", preview.Apart)
	after := w.read()
	for _, name := range paths {
		// The undo may take back the agent's last unbroken run of writes, and must if that is all that it wrote.
		writes, allowed := w.writes[name], map[string]bool{w.now[name]: true}
		run := len(writes)
		for ; run > 0 && writes[run-1].byAgent; run-- {
			allowed[writes[run-1].before] = true
		}
		certain := run < len(writes)
		for i, write := range writes {
			certain = certain && write.watched && write.byAgent == (i >= run)
			// Others' writes that cancel out leave the file as the agent had it.
			if write.byAgent && i+1 < len(writes) && allowed[writes[i+1].before] {
				allowed[write.before] = true
			}
		}
		if !allowed[after[name]] {
			w.Fatalf("%s went from %q to %q, after %+v", name, w.now[name], after[name], writes)
		}
		if certain && after[name] != writes[run].before {
			w.Fatalf("%s is %q and not back, after %+v", name, after[name], writes)
		}
	}
	if w.rand.IntN(2) == 0 {
		path, preview = lastChange(w.agent)
		w.agent.Call("POST", path, object{"version": preview.Version}, nil)
		if reversed := w.read(); !maps.Equal(reversed, w.now) {
			w.Fatalf("reversing the undo gave %v, want %v", reversed, w.now)
		}
	}
}
