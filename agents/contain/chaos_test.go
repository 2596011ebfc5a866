//go:build linux

package contain_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"perch/agents"
	"perch/agents/agenttest"
	"perch/agents/commands"
	"perch/agents/ship"
	"perch/node/nodetest/perchtest"
)

var (
	faults = flag.Int("faults", 4, "how many faults each agent's chaos run has")
	seed   = flag.Uint64("seed", 1, "of the chaos runs")
)

// chaos is a contained session of a real agent, whose turns, commands and steps each meet a fault.
type chaos struct {
	*scene
	random *rand.Rand
	counts map[string]int
}

func TestChaosAtWork(t *testing.T) {
	t.Parallel()
	for i, agent := range []string{"claude-code", "codex", "opencode"} {
		t.Run(agent, func(t *testing.T) {
			t.Parallel()
			model := agenttest.Start(t)
			env := []func(testing.TB) []string{model.Claude, model.Codex, model.OpenCode}[i](t)
			c := chaos{newScene(t, env, object{"agent": agent}, ""), rand.New(rand.NewPCG(*seed, uint64(i))),
				map[string]int{}}
			origin := t.TempDir()
			c.repo.Sh("git init -q --bare " + origin + "; git remote add origin " + origin)
			c.Run(agenttest.Prompt("Begin.", agenttest.Step{Text: "Ready."}))
			for n := range *faults {
				key := fmt.Sprint("k", n, "x")
				[]func(string){c.turn, c.command, c.commit, c.push}[n%4](key)
			}
			c.same("the repository", c.repo.Sh("git fsck --no-dangling --no-progress 2>&1"), "")
			c.same("a last turn", string(c.Run(agenttest.Prompt("End.", agenttest.Step{Text: "Done."})).Turn.Outcome),
				"completed")
			t.Logf("seed %d: %v", *seed, c.counts)
		})
	}
}

// amid sends a command, lets a fault land within some time, and repeats the command. It reports whether the fault
// may have cut the work short.
func (c chaos) amid(within time.Duration, key, path string, body object) (harmful bool) {
	client, sent := c.With("Idempotency-Key", key), make(chan struct{})
	go func() {
		defer close(sent)
		client.Do("POST", c.Path+path, body)
	}()
	// The pause varies where the fault lands. Nothing waits on it.
	time.Sleep(time.Duration(c.random.Int64N(int64(within))))
	switch roll := c.random.IntN(6); {
	case roll == 0:
		c.server.Restart(syscall.SIGTERM)
	case roll == 1 && c.killHolders():
		harmful = true
	default:
		c.server.Restart(syscall.SIGKILL)
	}
	<-sent
	if r := client.Do("POST", c.Path+path, body); r.Status/100 != 2 && r.Code() != "outcome_unknown" {
		c.Fatalf("the repeat of %s: %+v", key, r)
	}
	return harmful
}

func (c chaos) killHolders() (killed bool) {
	for _, p := range must(process.Processes()) {
		args, _ := p.CmdlineSlice()
		if len(args) > 2 && args[1] == "hold" && strings.HasPrefix(args[len(args)-1], c.server.Data+"/") {
			killed = p.Kill() == nil || killed
		}
	}
	return killed
}

// once holds that work has happened exactly once, or at most once if it is shown as cut short.
func (c chaos) once(what, key, evidence string, whole bool) {
	c.counts[fmt.Sprint(what, map[bool]string{true: " whole", false: " cut short"}[whole])]++
	if n := strings.Count(evidence, key); n > 1 || whole && n == 0 {
		c.Fatalf("the %s %s happened %d times, and is shown as whole: %v", what, key, n, whole)
	}
}

func (c chaos) turn(key string) {
	before := c.State().TurnNumber()
	prompt := agenttest.Prompt("Note "+key,
		agenttest.Step{Call: agenttest.Call{Run: "sleep 0.2; echo " + key + " >> notes"}},
		agenttest.Step{Text: "It is noted. ", Repeat: 5, PaceMS: 10})
	harmful := c.amid(time.Second, key, "/prompts", object{"text": prompt})
	state := c.Await("the turn", func(s agents.Session) bool {
		if len(s.Queue) > 0 && len(s.Pauses) > 0 {
			c.Call("POST", c.Path+"/resume", object{"action": "queue"}, nil)
		}
		return s.TurnNumber() > before && s.Status == agents.StatusIdle
	})
	whole := state.Turn.Outcome == agents.OutcomeCompleted
	if state.TurnNumber() != before+1 || !whole && (!harmful || state.Turn.Outcome != agents.OutcomeInterrupted) {
		c.Fatalf("%s ended as %+v", key, state.Turn)
	}
	c.once("turn", key, c.checkout().Sh("touch notes; cat notes"), whole)
}

func (c chaos) command(key string) {
	c.amid(300*time.Millisecond, key, "/commands", object{"command": "sleep 0.1; echo " + key + " >> notes"})
	var read commands.CommandOutput
	c.output(commands.IDFor(c.ID, key))
	c.Call("GET", c.Path+"/commands/"+commands.IDFor(c.ID, key), nil, &read)
	c.once("command", key, c.checkout().Sh("cat notes"), read.Command.Passed())
}

func (c chaos) step(key string, body object) (whole bool) {
	c.amid(300*time.Millisecond, key, "/ship", body)
	var status ship.ShipStatus
	perchtest.Await(c.T, "the step", func() bool {
		status = ship.ShipStatus{}
		c.Call("GET", c.Path+"/ship", nil, &status)
		return status.Run == nil || status.Run.Done
	})
	return status.Run == nil
}

func (c chaos) commit(key string) {
	// A git that was killed leaves its lock, which a person removes.
	c.checkout().Sh(`rm -f "$(git rev-parse --git-path index.lock)"; echo more >> a`)
	whole := c.step(key, object{"step": ship.Commit, "message": key})
	c.once("commit", key, c.checkout().Sh("git log --format=%s"), whole)
}

func (c chaos) push(key string) {
	c.checkout().Sh(`rm -f "$(git rev-parse --git-path index.lock)"; git commit -q --allow-empty -m ` + key)
	whole := c.step(key, object{"step": ship.Push})
	c.once("push", key, c.checkout().Sh(`git -C "$(git remote get-url origin)" log --all --format=%s`), whole)
}
