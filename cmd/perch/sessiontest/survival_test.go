package sessiontest

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"perch/agents"
	"perch/node/nodetest/perchtest"
)

func TestTurnAskQueueAndRulesSurviveARestart(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGTERM} {
		t.Run(signal.String(), func(t *testing.T) {
			r := start(t)
			s := r.NewSession(object{"mode": "accept_edits"})
			s.Change(object{"allowlist": []object{{"prefix": "ls"}}})
			v := view(r.Client, nil, s.ID)
			s.Send("begin héllo wor; wait away; say ld; ask ls -l; ask make")
			v.awaitStreamed("héllo wor")
			s.Send("write " + s.Dir + "/a; say done")

			r.Restart(signal)
			view(r.Client, nil, s.ID).awaitStreamed("héllo wor")
			r.Stop(signal)
			r.agent.Open("away")
			r.Start()
			ask := s.AwaitAsk()
			r.Restart(signal)
			s.Answer(ask, agents.Answer{Allow: true})
			s.AwaitRest()

			equal(t, "said", s.Said(), "héllo world\ndone")
			equal(t, "starts", len(r.journal("start")), 1)
			same(t, "decisions", r.journal("decision"), "allow ls -l", "allow make", "allow "+s.Dir+"/a")
		})
	}
}

func TestInterruptedTurnContinuesWithOneTap(t *testing.T) {
	for name, befall := range map[string]func(rig){
		"the agent dies":  func(r rig) { r.kill("agent") },
		"the holder dies": func(r rig) { r.kill("holder") },
		"a reboot":        func(r rig) { r.Stop(syscall.SIGKILL); r.kill("holder", "agent", "tool"); r.Start() },
		"ctrl-c": func(r rig) {
			r.Stop(syscall.SIGINT)
			equal(r.T, "processes", len(r.processes()), 0)
			r.Start()
		},
		"stop all":       func(r rig) { r.Call("POST", "/api/v1/agents/stop", nil, nil) },
		"nobody returns": func(r rig) { r.Stop(syscall.SIGKILL); r.awaitNoProcess(); r.Start() },
	} {
		t.Run(name, func(t *testing.T) {
			r := start(t, "--hold-for", "1s")
			s := r.begin("child; say before; begin cut short; ask make")
			ask := s.AwaitAsk()
			s.Send("say queued")
			befall(r)

			state := awaitParked(s)
			r.awaitNoProcess()
			equal(t, "outcome", state.Turn.Outcome, agents.OutcomeInterrupted)
			equal(t, "status", state.Status, agents.StatusWaiting)
			refused(t, s.Do("POST", s.Path+"/asks/"+ask.ID, object{"allow": true}), 409, "answered")
			for range 2 {
				s.Call("POST", s.Path+"/resume", object{"action": "continue"}, nil)
			}
			s.AwaitRest()
			equal(t, "said", s.Said(), "before\ncut short\nqueued")
			if prompts := r.journal("prompt"); len(prompts) != 3 || !strings.Contains(prompts[1], "continue") {
				t.Errorf("the agent got %q", prompts)
			}
			if args := r.journal("start")[1]; !strings.Contains(args, "--resume") ||
				!strings.Contains(args, state.Conversation) {
				t.Errorf("it was started again with %s", args)
			}
		})
	}
}

func TestFailedResumeIsAnnouncedAndKeepsThePrompt(t *testing.T) {
	r := start(t, "--idle-timeout", "0s")
	s := r.begin("say first")
	if err := os.Remove(filepath.Join(r.agent.Home, "conversation-"+awaitParked(s).Conversation)); err != nil {
		t.Fatal(err)
	}
	s.Send("say second")
	if state := s.AwaitRest(); len(state.Queue) != 1 || state.Pauses[0].Code != agents.CodeResumeFailed {
		t.Fatalf("%+v", state)
	}
	s.Call("POST", s.Path+"/resume", object{"action": "fresh"}, nil)
	awaitSaid(s, "second")
}

func TestFailedTurnHoldsTheQueueUntilItIsRetried(t *testing.T) {
	r := start(t)
	s := r.begin("wait go; fail")
	s.Send("say next")
	r.agent.Open("go")
	equal(t, "outcome", s.AwaitRest().Turn.Outcome, agents.OutcomeFailed)
	s.Call("POST", s.Path+"/resume", object{"action": "retry"}, nil)
	s.AwaitRest()
	same(t, "prompts", r.journal("prompt"), "wait go; fail", "wait go; fail")
}

func TestStopEndsAnAgentThatIgnoresIt(t *testing.T) {
	r := start(t)
	s := r.begin("child; hang")
	awaitSaid(s, "hanging")
	s.Call("POST", s.Path+"/stop", nil, nil)
	r.Restart(syscall.SIGKILL)
	equal(t, "outcome", awaitParked(s).Turn.Outcome, agents.OutcomeStopped)
	r.awaitNoProcess()
	s.Run("say again")
}

func TestIdleAgentIsParkedUnlessItHasWork(t *testing.T) {
	r := start(t, "--idle-timeout", "50ms")
	busy := r.begin("task")
	busy.AwaitRest()
	idle := r.begin("say one")
	awaitParked(idle)
	idle.Run("say two")
	awaitParked(idle)
	equal(t, "the one with a task", busy.State().Process, agents.ProcessRunning)
	equal(t, "notices", len(perchtest.Payloads[agents.Notice](idle)), 0)
}

func TestAtTheLimitTheLongestIdleIsParkedOrThePromptWaits(t *testing.T) {
	r := start(t, "--max-agents", "2")
	oldest, newer := r.NewSession(nil), r.NewSession(nil)
	oldest.Run("say a")
	newer.Run("say b")
	third := r.begin("say c; wait go")
	awaitSaid(third, "c")
	equal(t, "the oldest", oldest.State().Process, agents.ProcessParked)
	equal(t, "the newer", newer.State().Process, agents.ProcessRunning)

	newer.Send("say busy; wait go")
	awaitSaid(newer, "busy")
	oldest.Send("say d")
	equal(t, "why it waits", oldest.AwaitRest().Pauses[0].Detail, "All 2 agents are busy.")
	r.agent.Open("go")
	awaitSaid(oldest, "d")
}

func TestNonsenseFromTheAgentIsANotice(t *testing.T) {
	r := start(t)
	s := r.NewSession(nil)
	for _, step := range []string{"garbage", "request", "stderr 3000000", "huge 68000000"} {
		before := len(perchtest.Payloads[agents.Notice](s))
		s.Run(step + "; say alive")
		s.Await("a notice of "+step, func(agents.Session) bool {
			return len(perchtest.Payloads[agents.Notice](s)) > before
		})
	}
	// A newer agent's frames are no fault, so they go to the log alone.
	notices := len(perchtest.Payloads[agents.Notice](s))
	s.Run("unknown; say alive")
	equal(t, "notices after a frame of an unknown type", len(perchtest.Payloads[agents.Notice](s)), notices)
	s.Run("huge 20000000")
	results := perchtest.Payloads[agents.ToolFinished](s)
	equal(t, "the whole output", len(s.Do("GET", s.Path+"/blobs/"+results[len(results)-1].Output.Blob, nil).Body),
		20000000)
	equal(t, "starts", len(r.journal("start")), 1)
	if i := slices.IndexFunc(s.Events(), func(e agents.Event) bool { return len(e.Data) > 64<<10 }); i >= 0 {
		t.Errorf("event %d is not clipped", i+1)
	}
}
