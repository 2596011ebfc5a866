package holder

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// withTools starts a child, an orphan in its own session and a child with no environment, and prints four pids.
const withTools = `echo $$; sleep 60 & echo $!; "$SELF" escape sleep 60; env -i sleep 60 & echo $!; `

const deaf = `trap "" TERM; `

func (c *client) family() []process {
	c.t.Helper()
	return []process{c.process(), c.process(), c.process(), c.process(), c.run.Holder}
}

func TestNoProcessOutlivesItsRun(t *testing.T) {
	t.Parallel()
	terminated := func(cause Cause) Exit { return Exit{Code: -1, Signal: "SIGTERM", Cause: cause} }
	for name, tc := range map[string]struct {
		prefix string
		end    func(c *client, agent process)
		want   Exit
	}{
		"stop": {"", func(c *client, _ process) { c.Stop(); c.Stop() }, terminated(Stopped)},
		"stop of an agent that ignores SIGTERM": {
			deaf, func(c *client, _ process) { c.Stop() }, Exit{Code: -1, Signal: "SIGKILL", Cause: Stopped},
		},
		"stop of a suspended holder and agent": {"", func(c *client, agent process) {
			check(c.t, c.run.Holder.signal(syscall.SIGSTOP))
			check(c.t, agent.signal(syscall.SIGSTOP))
			c.Stop()
		}, terminated(Stopped)},
		"agent killed": {
			"", func(c *client, agent process) { kill(c.t, agent) }, Exit{Code: -1, Signal: "SIGKILL", Cause: Exited},
		},
		"holder killed": {"", func(c *client, _ process) { kill(c.t, c.run.Holder) }, Exit{Code: -1, Cause: Lost}},
		"holder killed, then stop": {
			"", func(c *client, _ process) { kill(c.t, c.run.Holder); c.Stop() }, Exit{Code: -1, Cause: Lost},
		},
		"holder terminated": {
			"", func(c *client, _ process) { c.run.Holder.ask(syscall.SIGTERM) }, terminated(Lost),
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := start(t, tc.prefix+withTools+"exec sleep 60")
			family := c.family()
			tc.end(c, family[0])
			equal(t, "exit", c.exit(), tc.want)
			expectGone(t, family...)
		})
	}
}

func TestToolsEndWhenTheAgentExitsByItself(t *testing.T) {
	t.Parallel()
	c := start(t, `echo $$; sleep 60 & echo $!; "$SELF" escape sleep 60; read _; exit 3`)
	family := []process{c.process(), c.process(), c.process()}
	c.Write(1, []byte("\n"))
	equal(t, "exit", c.exit(), Exit{Code: 3, Cause: Exited})
	expectGone(t, family...)
}

func TestStopLetsTheAgentSayItsLastWords(t *testing.T) {
	t.Parallel()
	c := start(t, `trap "echo saved; exit 143" TERM; sleep 60 & echo ready; wait`)
	c.expect("ready")
	c.Stop()
	c.expect("saved")
	equal(t, "exit", c.exit(), Exit{Code: 143, Cause: Stopped})
}

func TestStopCompletesWithoutTheServer(t *testing.T) {
	t.Parallel()
	c := start(t, deaf+withTools+"wait")
	family := c.family()
	c.Stop()
	c.Close()
	eventually(t, "the holder is gone", c.run.Holder.gone)
	expectGone(t, family...)
	equal(t, "cause", attach(t, c.dir, 0).exit().Cause, Stopped)
}

func TestStopTakesOverFromAHolderThatNeverResponds(t *testing.T) {
	t.Parallel()
	// An agent that ignores the request plays the holder of a second run.
	c := start(t, `trap "" USR1; echo $$; sleep 60 & echo $!; wait; exec sleep 60`)
	wedged, tool := c.process(), c.process()
	dir, r := t.TempDir(), c.run
	r.Holder, r.Agent, r.Marker = wedged, tool, "other"
	check(t, r.save(dir))
	c = attach(t, dir, 0)
	c.Stop()
	equal(t, "cause", c.exit().Cause, Stopped)
	expectGone(t, wedged, tool)
}

func TestAttachEndsTheOrphansOfAKilledHolder(t *testing.T) {
	t.Parallel()
	c := start(t, deaf+withTools+`echo oops >&2; read _; printf torn; wait`)
	family := c.family()
	c.Write(7, []byte("\n"))
	eventually(t, "the output is on disk", func() bool {
		data, _ := os.ReadFile(segmentPath(c.dir, 0))
		return strings.HasSuffix(string(data), "torn") && loadState(c.dir).stderr > 0
	})
	c.Close()
	kill(t, c.run.Holder)
	equal(t, "the agent is alive", family[0].alive(), true)

	c = attach(t, c.dir, 0)
	equal(t, "exit", c.exit(), Exit{Code: -1, Cause: Lost, Stderr: "oops\n"})
	expectGone(t, family...)
	equal(t, "lines", len(c.pending), 5)
	equal(t, "last line", string(c.pending[4].Data), "torn")
	equal(t, "written", c.last.Written, 7)
}

func TestHoldForCountsOnlyWhileNoServerIsAttached(t *testing.T) {
	t.Parallel()
	cfg := config(runDir(t), withTools+"exec cat")
	cfg.HoldFor = time.Nanosecond
	check(t, Start(cfg))
	older := attach(t, cfg.Dir, 0)
	family := older.family()
	c := attach(t, cfg.Dir, 0)
	c.family()
	c.Write(1, []byte("still here\n"))
	c.expect("still here")
	c.Close()
	eventually(t, "the holder is gone", c.run.Holder.gone)
	expectGone(t, family...)
	equal(t, "cause", attach(t, cfg.Dir, 0).exit().Cause, Abandoned)
}

func TestRunThatIsNeverAttachedIsAbandoned(t *testing.T) {
	t.Parallel()
	cfg := config(runDir(t), "exec sleep 100")
	cfg.HoldFor = 0
	check(t, Start(cfg))
	r, err := loadRun(cfg.Dir)
	check(t, err)
	eventually(t, "the holder is gone", r.Holder.gone)
	equal(t, "cause", attach(t, cfg.Dir, 0).exit().Cause, Abandoned)
}

func TestAProcessIsNeverSignalledWithoutProof(t *testing.T) {
	t.Parallel()
	for name, falsify := range map[string]func(*run){
		"reused pid":  func(r *run) { r.Holder.Start--; r.Agent.Start--; r.Marker += "x" },
		"other boot":  func(r *run) { r.Boot = "earlier" },
		"no identity": func(r *run) { r.Holder, r.Agent, r.Marker = process{PID: -1}, process{}, "" },
	} {
		t.Run(name, func(t *testing.T) {
			bystander := start(t, "exec cat")
			dir, r := t.TempDir(), bystander.run
			falsify(&r)
			check(t, r.save(dir))
			c := attach(t, dir, 0)
			c.Stop()
			equal(t, "cause", c.exit().Cause, Lost)
			check(t, Remove(dir))
			bystander.Write(1, []byte("unharmed\n"))
			bystander.expect("unharmed")
		})
	}
}

func TestRunStartedFromAnAgentsShellIsItsOwn(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(*client){
		"outer run stopped":   (*client).Stop,
		"outer holder killed": func(c *client) { kill(c.t, c.run.Holder) },
	} {
		t.Run(name, func(t *testing.T) {
			innerDir := runDir(t)
			outer := start(t, fmt.Sprintf(`"$SELF" server %q '"$SELF" escape sleep 60; exec cat' & wait`, innerDir))
			innerServer := outer.process()
			end(outer)
			outer.exit()
			expectGone(t, innerServer)

			inner := attach(t, innerDir, 0)
			tool := inner.process()
			inner.expect("first")
			inner.Write(2, []byte("second\n"))
			inner.expect("second")
			equal(t, "the inner tool is alive", tool.alive(), true)
			kill(t, inner.run.Holder)
			inner.exit()
			expectGone(t, tool)
		})
	}
}

func TestServerRestartedFromItsAgentsShellSurvivesThatAgent(t *testing.T) {
	t.Parallel()
	dir := runDir(t)
	pidFile := filepath.Join(t.TempDir(), "pid")
	check(t, Start(config(dir, fmt.Sprintf(`"$SELF" server %q "" >%q & wait`, dir, pidFile))))
	var pid []byte
	eventually(t, "the server is attached", func() bool { pid, _ = os.ReadFile(pidFile); return len(pid) > 0 })
	server := living(t, string(pid))
	r, err := loadRun(dir)
	check(t, err)
	r.Holder.ask(stopSignal)
	eventually(t, "the holder is gone", r.Holder.gone)
	expectGone(t, r.Agent)
	equal(t, "the server is alive", server.alive(), true)
}

func TestServerThatCarriesTheMarkerDoesNotEndItself(t *testing.T) {
	t.Parallel()
	c := start(t, withTools+"wait")
	family := c.family()
	c.Close()
	kill(t, c.run.Holder)
	cmd := exec.Command(self(), "remove", c.dir)
	cmd.Env = append(os.Environ(), markerName+"="+c.run.Marker)
	out, err := cmd.Output()
	check(t, err)
	equal(t, "output", string(out), "removed: <nil>\n")
	expectGone(t, family...)
}
