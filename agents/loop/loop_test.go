package loop_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"perch/agents"
	"perch/agents/agenttest/fake"
	"perch/agents/agenttest/isolate"
	"perch/agents/loop"
	"perch/node/nodetest/perchtest"
)

func TestMain(m *testing.M) { isolate.Main(m) }

type object = map[string]any

func start(s perchtest.Session, request object) perchtest.Session {
	s.T.Helper()
	s.Call("POST", s.Path+"/loop", request, nil)
	return s
}

func await(s perchtest.Session, state loop.State, turns int) (l loop.Loop) {
	s.T.Helper()
	defer func() {
		if s.T.Failed() {
			s.T.Logf("the loop was last %+v", l)
		}
	}()
	s.Await(fmt.Sprint("a loop that is ", state), func(agents.Session) bool {
		l = loop.Loop{}
		s.Call("GET", s.Path+"/loop", nil, &l)
		return l.State == state && l.Turns >= turns
	})
	return l
}

func endings(s perchtest.Session) (found []agents.Notice) {
	for _, notice := range perchtest.Payloads[agents.Notice](s) {
		if notice.Code == "loop_ended" {
			found = append(found, notice)
		}
	}
	return found
}

// ends checks the reason and the count, the one notice, and that the loop leaves nothing behind.
func ends(s perchtest.Session, reason loop.Reason, turns int) loop.Loop {
	s.T.Helper()
	l := await(s, loop.Ended, 0)
	s.Await("the loop's notice", func(agents.Session) bool { return len(endings(s)) > 0 })
	push := "loop/" + string(reason)
	if reason == loop.ByStop {
		push = ""
	}
	state, notices := s.AwaitRest(), endings(s)
	if l.Reason != reason || l.Turns != turns || len(notices) != 1 || notices[0].Notify != push ||
		len(state.Spec.Rules)+len(state.Queue) > 0 {
		s.T.Errorf("want an end by %s after %d turns, got %+v\nnotices %+v\nsession %+v", reason,
			turns, l, notices, state)
	}
	return l
}

func perch(server *perchtest.Server, args ...string) string {
	server.T.Helper()
	out, err := server.Run(args...)
	if err != nil {
		server.T.Fatalf("perch %q: %v\n%s", args, err, out)
	}
	return out
}

// awaitPID reads the process id that a check command wrote.
func awaitPID(s perchtest.Session) (pid int) {
	s.T.Helper()
	path := filepath.Join(s.Dir, "pid")
	perchtest.Await(s.T, "the check to run", func() bool {
		text, _ := os.ReadFile(path)
		pid, _ = strconv.Atoi(strings.TrimSpace(string(text)))
		return pid > 0
	})
	os.Remove(path)
	return pid
}

func awaitGone(t testing.TB, pid int) {
	t.Helper()
	perchtest.Await(t, "the check to end", func() bool {
		stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		return syscall.Kill(pid, 0) != nil || strings.Contains(string(stat), ") Z ")
	})
}

const slowCheck = "sleep 300 & echo $! > pid; wait"

func TestEachExit(t *testing.T) {
	t.Parallel()
	agent := fake.New(t)
	server := perchtest.Start(t, perchtest.Options{Env: agent.Env()})
	scenario := func(name string, run func(*testing.T, perchtest.Session)) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			client := server.Client
			client.T = t
			run(t, client.NewSession(nil))
		})
	}

	scenario("the defaults", func(t *testing.T, s perchtest.Session) {
		s.Change(object{"mode": "yolo"})
		l := ends(start(s, object{"task": "ask make;"}), loop.ByTurns, 10)
		if state := s.State(); *l.MaxUSD != 2 || l.NoCost || state.Spec.Mode != agents.ModeYolo ||
			state.Turn.Number != 10 {
			t.Errorf("%+v in %+v", l, state)
		}
	})
	scenario("spend counts from the start", func(_ *testing.T, s perchtest.Session) {
		for range 3 {
			s.Run("say earlier")
		}
		ends(start(s, object{"task": "say work;", "max_usd": 0.03}), loop.BySpend, 3)
	})
	scenario("time stops a turn", func(t *testing.T, s perchtest.Session) {
		s.Run("say warm")
		l := await(start(s, object{"task": "wait never;", "max_seconds": 2}), loop.Ended, 0)
		ends(s, loop.ByTime, min(l.Turns, 1))
		if l.Turns == 1 && s.State().Turn.Outcome != agents.OutcomeStopped {
			t.Errorf("the turn is %+v", s.State().Turn)
		}
	})
	scenario("the phrase ends a long message", func(_ *testing.T, s perchtest.Session) {
		ends(start(s, object{"task": "say " + strings.Repeat("x", 60_000) + "\nAll done!;", "phrase": " all DONE"}),
			loop.ByPhrase, 1)
	})
	scenario("an echo of the prompt is not the phrase", func(_ *testing.T, s perchtest.Session) {
		ends(start(s, object{"task": "say", "max_turns": 2}), loop.ByTurns, 2)
	})
	scenario("a check", func(t *testing.T, s perchtest.Session) {
		ends(start(s, object{
			"task": "say work;", "max_turns": 2,
			"check": "test -e seen || { touch seen; echo $((6*7)) failures; false; }",
		}), loop.ByCheck, 2)
		if second := perchtest.Payloads[agents.TurnStarted](s)[1].Prompt; !strings.Contains(second.Text.Text,
			"42 failures") || second.Author != "loop" {
			t.Errorf("the second prompt is %+v", second)
		}
	})
	scenario("a failed turn", func(_ *testing.T, s perchtest.Session) {
		ends(start(s, object{"task": "fail;"}), loop.ByFailure, 1)
	})
	scenario("an agent that cannot start", func(_ *testing.T, s perchtest.Session) {
		os.Remove(s.Dir)
		ends(start(s, object{"task": "say work;"}), loop.ByFailure, 0)
	})
	scenario("a crash loop", func(_ *testing.T, s perchtest.Session) {
		ends(start(s, object{"task": "exit 1;"}), loop.ByCrashes, 3)
	})
	scenario("stop in a turn", func(_ *testing.T, s perchtest.Session) {
		await(start(s, object{"task": "wait never;"}), loop.Running, 1)
		s.Call("POST", s.Path+"/loop/stop", nil, nil)
		ends(s, loop.ByStop, 1)
	})
	scenario("stop keeps the owner's queued prompts", func(t *testing.T, s perchtest.Session) {
		await(start(s, object{"task": "wait never;"}), loop.Running, 1)
		s.Send("say first")
		s.Send(strings.Repeat(" ", 100_000) + "say second")
		s.Call("POST", s.Path+"/loop/stop", nil, nil)
		ends(s, loop.ByStop, 1)
		if s.Said() != "first\nsecond" || s.State().Turn.Number != 3 {
			t.Errorf("%d turns said %q", s.State().Turn.Number, s.Said())
		}
	})
	scenario("stop leaves the owner's turn alone", func(t *testing.T, s perchtest.Session) {
		await(start(s, object{"task": "wait looped;"}), loop.Running, 1)
		s.Send("wait mine; say mine")
		agent.Open("looped")
		s.Await("the owner's turn", func(state agents.Session) bool { return state.Turn.Number == 2 })
		s.Call("POST", s.Path+"/loop/stop", nil, nil)
		agent.Open("mine")
		ends(s, loop.ByStop, 1)
		if s.State().Turn.Outcome != agents.OutcomeCompleted {
			t.Errorf("the owner's turn is %+v", s.State().Turn)
		}
	})
	scenario("stop in a turn that the agent began", func(t *testing.T, s perchtest.Session) {
		start(s, object{"task": "turns 1; wait never;"})
		s.Await("the agent's own turn", func(state agents.Session) bool {
			return state.Running() && state.Turn.Number == 2
		})
		s.Call("POST", s.Path+"/loop/stop", nil, nil)
		if turn := s.AwaitRest().Turn; turn.Outcome != agents.OutcomeStopped {
			t.Errorf("the turn is %+v", turn)
		}
	})
	scenario("stop between turns", func(t *testing.T, s perchtest.Session) {
		pid := awaitPID(start(s, object{"task": "say work;", "check": slowCheck}))
		s.Call("POST", s.Path+"/stop", nil, nil)
		ends(s, loop.ByStop, 1)
		awaitGone(t, pid)
	})
	scenario("edits pass, and an ask waits", func(t *testing.T, s perchtest.Session) {
		start(s, object{"task": "write " + filepath.Join(s.Dir, "a.txt") + "; ask make;", "max_turns": 1})
		await(s, loop.Asking, 1)
		s.Send("say between")
		ask := s.AwaitAsk()
		if ask.Call.Kind != agents.ToolExecute ||
			s.Do("POST", s.Path+"/loop", object{"task": "x"}).Code() != agents.CodeBusy {
			t.Errorf("asked %+v, or took a second loop", ask.Call)
		}
		s.Answer(ask, agents.Answer{Allow: true})
		ends(s, loop.ByTurns, 1)
		if s.Said() != "between" {
			t.Errorf("the person's own prompt gave %q", s.Said())
		}
		s.Send("write " + filepath.Join(s.Dir, "a.txt"))
		s.AwaitAsk()
	})
	scenario("a repeated request starts nothing", func(t *testing.T, s perchtest.Session) {
		keyed := s
		keyed.Client = s.With("Idempotency-Key", "once")
		for range 2 {
			start(keyed, object{"task": "say work;", "max_turns": 1})
			ends(s, loop.ByTurns, 1)
		}
		for _, bad := range []object{{"task": " "}, {"task": "x", "max_turns": -1}, {"task": "x", "phrase": "..."}, {
			"task": strings.Repeat("x", loop.MaxTaskBytes+1),
		}} {
			if r := s.Do("POST", s.Path+"/loop", bad); r.Status/100 != 4 {
				t.Errorf("%.60v: %d", bad, r.Status)
			}
		}
	})
}

func TestALoopAcrossRestarts(t *testing.T) {
	t.Parallel()
	agent := fake.New(t)
	server := perchtest.Start(t, perchtest.Options{Env: agent.Env()})
	s := server.NewSession(nil)
	perch(server, "loop", s.ID[:8], "--max-turns", "3", "wait go;")
	prompted := func(n int) {
		perchtest.Await(t, "a prompt", func() bool { return len(agent.Journal("prompt")) == n })
	}

	// As after a reboot, neither the server nor the agent is left.
	prompted(1)
	server.Stop(syscall.SIGKILL)
	if err := syscall.Kill(agent.Journal("prompt")[0].PID, syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	server.Start()
	prompted(2)

	backup := filepath.Join(t.TempDir(), "backup.db")
	perch(server, "backup", backup)
	perch(server, "stop", "--all")
	await(s, loop.Paused, 2)
	if !strings.Contains(perch(server, "loop", s.ID), "--resume") {
		t.Error("a paused loop does not say how to go on")
	}
	agent.Open("go")
	perch(server, "loop", s.ID, "--resume", "--wait")
	ends(s, loop.ByTurns, 3)
	for i, prompt := range agent.Journal("prompt") {
		if !strings.Contains(prompt.Text, fmt.Sprintf("turn %d of", i+1)) {
			t.Errorf("prompt %d is %q", i+1, prompt.Text)
		}
	}

	checking := start(server.NewSession(nil), object{"task": "say work;", "check": slowCheck})
	for range 3 {
		pid := awaitPID(checking)
		server.Restart(syscall.SIGKILL)
		awaitGone(t, pid)
	}
	ends(checking, loop.ByCrashes, 1)
	ends(s, loop.ByTurns, 3)

	server.Stop(syscall.SIGINT)
	perch(server, "restore", backup)
	server.Start()
	if l := await(s, loop.Paused, 2); !strings.Contains(l.Detail, "restored") {
		t.Errorf("after a restore: %+v", l)
	}
	s.Await("the rule to go", func(state agents.Session) bool { return len(state.Spec.Rules) == 0 })
	perch(server, "loop", s.ID, "--stop")
	ends(s, loop.ByStop, 2)
	if len(agent.Journal("prompt")) != 4 {
		t.Errorf("prompts: %+v", agent.Journal("prompt"))
	}
}
