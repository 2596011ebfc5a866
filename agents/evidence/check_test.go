package evidence_test

import (
	"strings"
	"syscall"
	"testing"

	"perch/agents"
	"perch/agents/agenttest"
	"perch/agents/agenttest/isolate"
	"perch/agents/commands"
	"perch/agents/evidence"
	"perch/agents/git/gittest"
	"perch/node/nodetest/perchtest"
)

func TestMain(m *testing.M) { isolate.Main(m) }

type object = map[string]any

const (
	check = "sh check.sh"
	// The check waits while out/hold exists, and fails while out/broken does. git ignores both.
	project = `mkdir out sub; echo out > .gitignore; for f in a b c; do echo $f > $f.txt; done
		echo 'touch out/began; while [ -e out/hold ]; do sleep 0.02; done; [ ! -e out/broken ] || exit 3' > check.sh
		echo true > sub/check.sh`
)

type scene struct {
	*testing.T
	server *perchtest.Server
	repo   gittest.Folder
	s      perchtest.Session
}

func (r scene) status() (status evidence.CheckStatus) {
	r.s.Call("GET", r.s.Path+"/check", nil, &status)
	return status
}

// expect waits for the check's end, and compares its state, its summary and its paths.
func (r scene) expect(want string) {
	r.Helper()
	var status evidence.CheckStatus
	perchtest.Await(r.T, "the check's end", func() bool {
		status = r.status()
		return status.State != evidence.Running
	})
	if got := strings.Join(append([]string{status.State + ":", status.Summary}, status.Paths...), " "); got != want {
		r.Fatalf("got %q, want %q\n%s\n%+v", got, want, status.Reason, status.Run)
	}
}

func (r scene) start() (c commands.ShellCommand) {
	r.s.Call("POST", r.s.Path+"/commands", object{"command": check}, &c)
	return c
}

// during does something in the middle of a run of the check.
func (r scene) during(do func(commands.ShellCommand)) {
	r.repo.Sh("touch out/hold; rm -f out/began")
	c := r.start()
	perchtest.Await(r.T, "the check's start", func() bool { return strings.Contains(r.repo.Sh("ls out"), "began") })
	if status := r.status(); status.State != evidence.Running {
		r.Errorf("while it runs: %+v", status)
	}
	do(c)
	r.repo.Sh("rm -f out/hold")
}

const passed = "passed: Passed on exactly this"

func TestTheCheckHasPassedOnlyOnTheFilesThatItRanOn(t *testing.T) {
	t.Parallel()
	r := scene{T: t, server: perchtest.Start(t, perchtest.Options{}), repo: gittest.New(t, project)}
	r.s = r.server.NewSession(object{"dir": r.repo.Dir})
	r.expect("unset: No check is set")
	r.s.Call("PUT", r.s.Path+"/check", object{"command": " !" + check + "\n"}, nil)
	r.expect("not_run: Not run yet")
	if out, err := r.server.Run("check", r.s.ID, "--run"); err != nil || out != check+": Passed on exactly this\n" {
		t.Fatalf("perch check --run: %v\n%s", err, out)
	}

	r.repo.Sh("echo A > a.txt; rm b.txt; echo d > d.txt; echo more > out/log")
	r.expect("stale: 3 files changed since a.txt b.txt d.txt")
	if out, err := r.server.Run("check", r.s.ID); err == nil || !strings.Contains(out, "3 files changed since") {
		t.Errorf("perch check: %v\n%s", err, out)
	}
	r.repo.Sh("git checkout -q .; rm d.txt; git commit -q --allow-empty -m Second")
	r.expect(passed)
	r.repo.Sh("cp -p c.txt out/c; echo C > c.txt; touch -r out/c c.txt; chmod +x a.txt")
	r.expect("stale: 2 files changed since a.txt c.txt")

	r.repo.Sh("touch out/broken")
	r.start()
	r.expect("failed: Failed")
	r.repo.Sh("rm out/broken; echo fixed > a.txt")
	r.expect("failed: Failed; 1 file changed since a.txt")

	r.during(func(commands.ShellCommand) { r.repo.Sh("echo other > a.txt; echo fixed > a.txt") })
	r.expect("unknown: Files changed while it ran a.txt")
	r.during(func(c commands.ShellCommand) {
		r.s.Call("POST", r.s.Path+"/commands/"+c.ID+"/stop", nil, nil)
		r.expect("unknown: No result")
	})
	r.during(func(commands.ShellCommand) { r.server.Stop(syscall.SIGKILL) })
	r.server.Start()
	r.expect(passed)
	r.repo.Sh("echo e > sub/e.txt")
	r.expect("stale: 1 file changed since sub/e.txt")

	linked := t.TempDir() + "/linked"
	r.repo.Sh("git worktree add -q '" + linked + "'")
	r.s = r.server.NewSession(object{"dir": linked})
	r.expect("not_run: Not run yet")
	r.s = r.server.NewSession(object{"dir": r.repo.Dir + "/sub"})
	r.expect("unset: No check is set")
}

func TestTheAgentsOwnRunsCount(t *testing.T) {
	t.Parallel()
	type (
		step = agenttest.Step
		call = agenttest.Call
	)
	for agent, env := range map[string]func(*agenttest.Model, testing.TB) []string{
		"claude-code": (*agenttest.Model).Claude, "codex": (*agenttest.Model).Codex,
		"opencode": (*agenttest.Model).OpenCode,
	} {
		t.Run(agent, func(t *testing.T) {
			t.Parallel()
			r := scene{T: t, repo: gittest.New(t, project)}
			r.server = perchtest.Start(t, perchtest.Options{Env: env(agenttest.Start(t), t)})
			r.s = r.server.NewSession(object{"agent": agent, "dir": r.repo.Dir, "mode": "yolo"})
			r.s.Call("PUT", r.s.Path+"/check", object{"command": check}, nil)
			prompt := func(calls ...call) string {
				var steps []step
				for _, c := range calls {
					steps = append(steps, step{Call: c})
				}
				return agenttest.Prompt("Go", append(steps, step{Text: "Done."})...)
			}

			r.s.Run(prompt(call{Run: "echo new > a.txt"}, call{Run: check}, call{Write: "d.txt", Content: "d\n"}))
			r.expect("stale: 1 file changed since d.txt")
			r.repo.Sh("rm d.txt")
			r.expect(passed)
			var list evidence.CommandRuns
			r.s.Call("GET", r.s.Path+"/evidence", nil, &list)
			if runs := list.Runs; len(runs) != 2 || runs[0].By != evidence.ByAgent || runs[1].After == "" {
				t.Errorf("the runs: %+v", runs)
			}

			r.repo.Sh("touch out/broken")
			r.s.Run(prompt(call{Run: check}, call{Run: check + " | cat"}))
			r.expect("failed: Failed")
			if agent != "claude-code" {
				return
			}

			r.s.Run(prompt(call{Run: "cd sub"}, call{Run: check}, call{Run: "cd .."}))
			r.expect("failed: Failed")
			r.s.Change(object{"mode": "ask"})
			r.s.Send(prompt(call{Run: check}))
			r.s.Answer(r.s.AwaitAsk(), agents.Answer{})
			r.s.AwaitRest()
			r.expect("failed: Failed")
			r.s.Change(object{"mode": "yolo"})
			r.s.Send(prompt(call{Run: check, Background: true}))
			perchtest.Await(t, "a run in the background", func() bool { return r.status().Summary == "No result" })
		})
	}
}
