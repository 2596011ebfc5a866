package conformance

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"perch/agents"
	"perch/agents/agenttest"
	"perch/agents/agenttest/isolate"
	"perch/node/nodetest/perchtest"
)

func TestMain(m *testing.M) { isolate.Main(m) }

// subject is an agent under test. Its functions get a server that is not running, and set its Env and its Home.
type subject struct {
	name    string
	signIn  func(testing.TB, *perchtest.Server, *agenttest.Model)
	signOut func(testing.TB, *perchtest.Server, *agenttest.Model)
}

// trial is one session that goes through every scenario, since some agents take many seconds to start.
type trial struct {
	subject
	perchtest.Session
	server *perchtest.Server
	model  *agenttest.Model
}

type (
	step = agenttest.Step
	call = agenttest.Call
)

func conform(t *testing.T, agent subject) {
	model, server := agenttest.Start(t), perchtest.New(t, perchtest.Options{})
	agent.signIn(t, server, model)
	server.Start()
	shared := trial{agent, server.NewSession(map[string]any{"agent": agent.name}), server, model}
	shared.play(t, append(whileRunning(), scenario{"park and resume", resumesWithMemory},
		scenario{"renamed folder", followsItsFolder},
		scenario{"signed out", reportsSignedOut})...)
}

// whileRunning is the scenarios that one process of the agent goes through.
func whileRunning() []scenario {
	return []scenario{
		{"stream", streams},
		{"allow", allows},
		{"live output", showsLiveOutput},
		{"deny with a reason", deniesWithReason},
		{"modes and allowlist", followsModes},
		{"stop with an ask open", stopsWithAskOpen},
		{"kill -9 mid-reply", survivesKillMidReply},
		{"kill -9 with an ask open", survivesKillWithAskOpen},
		{"model error", reportsModelError},
	}
}

func logEvents(t *testing.T, s perchtest.Session) {
	events := s.Events()
	for _, e := range events[max(0, len(events)-30):] {
		t.Logf("%d %s %.300s", e.Seq, e.Kind, e.Data)
	}
}

func (tr trial) file(name string) string {
	content, _ := os.ReadFile(filepath.Join(tr.Dir, name))
	return string(content)
}

func (tr trial) awaitOutcome(want agents.Outcome) agents.Session {
	tr.T.Helper()
	state := tr.AwaitRest()
	if state.Turn == nil || state.Turn.Outcome != want || len(state.Asks) > 0 {
		tr.T.Fatalf("want a turn that is %s with no ask open, got %+v, asks %+v, pauses %+v", want, state.Turn,
			state.Asks, state.Pauses)
	}
	return state
}

// awaitDeltas opens the session on a new socket, and returns when its open message is exactly want.
func (tr trial) awaitDeltas(want string) {
	tr.T.Helper()
	socket := watch(tr.Client, "/api/v1/socket")
	defer socket.Close()
	socket.send(map[string]any{"type": "open", "session": tr.ID})
	for text := ""; text != want; {
		var frame struct {
			Type, Text string
			Thinking   bool
			Offset     int
		}
		socket.next(&frame)
		if frame.Type == "delta" && !frame.Thinking {
			text = text[:frame.Offset] + frame.Text
		}
	}
}

func streams(t *testing.T, tr trial) {
	tr.Send(agenttest.Prompt("The password is marzipan.",
		step{Text: "Words come één by one, ", Gate: "stream", More: "to the end."}))
	tr.awaitDeltas("Words come één by one, ")
	if said := tr.Said(); said != "" {
		t.Errorf("an unfinished message is in the log: %q", said)
	}
	tr.model.Release("stream")
	tr.awaitOutcome(agents.OutcomeCompleted)
	if said := tr.Said(); said != "Words come één by one, to the end." {
		t.Errorf("said %q", said)
	}
	usage := perchtest.Payloads[agents.TurnEnded](tr.Session)[0].Usage
	if len(usage) != 1 || usage[0].Output != agenttest.OutputTokens || usage[0].CacheRead != agenttest.CacheReadTokens {
		t.Errorf("usage %+v", usage)
	}
}

func allows(t *testing.T, tr trial) {
	const command = "echo allowed | tee allowed.txt"
	tr.Send(agenttest.Prompt("Run it.", step{Call: call{Run: command}}))
	ask := tr.AwaitAsk()
	if ask.Type != agents.AskTool || ask.Call.Kind != agents.ToolExecute || ask.Call.Command.Text != command {
		t.Fatalf("ask %+v for %+v", ask, ask.Call)
	}
	if tr.file("allowed.txt") != "" {
		t.Fatal("the command ran before it was allowed")
	}
	tr.Answer(ask, agents.Answer{Allow: true})
	tr.awaitOutcome(agents.OutcomeCompleted)
	if got := tr.file("allowed.txt"); got != "allowed\n" {
		t.Errorf("the file holds %q", got)
	}
	if results := perchtest.Payloads[agents.ToolFinished](tr.Session); !slices.ContainsFunc(results,
		func(r agents.ToolFinished) bool {
			return r.ID == ask.Call.ID && !r.Failed && strings.Contains(r.Output.Text, "allowed")
		}) {
		t.Errorf("no result for %s in %+v", ask.Call.ID, results)
	}
}

func deniesWithReason(t *testing.T, tr trial) {
	const reason = "Use the staging folder instead."
	tr.Send(agenttest.Prompt("Try it.", step{Call: call{Run: "echo denied > denied.txt"}}))
	tr.Answer(tr.AwaitAsk(), agents.Answer{Reason: reason})
	tr.awaitOutcome(agents.OutcomeCompleted)
	if tr.file("denied.txt") != "" {
		t.Error("the denied command ran")
	}
	if len(tr.model.Requests(reason)) == 0 {
		t.Error("the reason did not reach the model")
	}
}

func followsModes(t *testing.T, tr trial) {
	tr.Change(map[string]any{"mode": "accept_edits", "allowlist": []agents.Allowance{{Prefix: "touch"}}})
	tr.Send(agenttest.Prompt("Edit.",
		step{Call: call{Write: filepath.Join(tr.Dir, "edit.txt"), Content: "edited\n"}},
		step{Call: call{Run: "touch listed.txt"}},
		step{Call: call{Run: "touch other.txt; rm edit.txt"}}))
	ask := tr.AwaitAsk()
	if _, err := os.Stat(filepath.Join(tr.Dir, "listed.txt")); err != nil || ask.Call.Command == nil ||
		!strings.Contains(ask.Call.Command.Text, "rm edit.txt") {
		t.Fatalf("the first ask is for %+v; the listed command: %v", ask.Call, err)
	}
	tr.Answer(ask, agents.Answer{Reason: "Keep it."})
	tr.awaitOutcome(agents.OutcomeCompleted)
	tr.Change(map[string]any{"mode": "yolo", "allowlist": []agents.Allowance{}})
	tr.Run(agenttest.Prompt("Go.", step{Call: call{Run: "echo yolo >> edit.txt"}}))
	if got := tr.file("edit.txt"); got != "edited\nyolo\n" {
		t.Errorf("the file holds %q", got)
	}
	tr.Change(map[string]any{"mode": "ask"})
}

func stopsWithAskOpen(t *testing.T, tr trial) {
	tr.Send(agenttest.Prompt("Start.", step{Call: call{Run: "echo stopped > stopped.txt"}}))
	ask := tr.AwaitAsk()
	tr.Call("POST", tr.Path+"/stop", nil, nil)
	tr.awaitOutcome(agents.OutcomeStopped)
	if late := tr.Do("POST", tr.Path+"/asks/"+ask.ID, agents.Answer{Allow: true}); late.Code() != agents.CodeAnswered {
		t.Errorf("a late answer got %d %s", late.Status, late.Body)
	}
	tr.Run(agenttest.Prompt("Still there?", step{Text: "Still here."}))
	if !strings.HasSuffix(tr.Said(), "Still here.") || tr.file("stopped.txt") != "" {
		t.Errorf("said %q; the stopped command wrote %q", tr.Said(), tr.file("stopped.txt"))
	}
}

func survivesKillMidReply(t *testing.T, tr trial) {
	const first, second = "Before the crash, ", "during it, and after."
	tr.Send(agenttest.Prompt("Talk.", step{Text: first, Gate: "crash", More: second}))
	tr.awaitDeltas(first)
	tr.server.Restart(syscall.SIGKILL)
	tr.awaitDeltas(first)

	// The second time, the turn ends while no server runs.
	tr.server.Stop(syscall.SIGKILL)
	before := tr.model.Usage()
	tr.model.Release("crash")
	perchtest.Await(t, "the model to finish", func() bool { return tr.model.Usage() != before })
	tr.server.Start()
	tr.awaitOutcome(agents.OutcomeCompleted)
	if said := tr.Said(); !strings.HasSuffix(said, "\n"+first+second) || strings.Count(said, first) != 1 {
		t.Errorf("said %q", said)
	}
}

func survivesKillWithAskOpen(t *testing.T, tr trial) {
	tr.Send(agenttest.Prompt("Count.", step{Call: call{Run: "echo ran >> count.txt"}}))
	ask := tr.AwaitAsk()
	tr.Send(agenttest.Prompt("Queued.", step{Text: "The queue ran."}))
	tr.server.Restart(syscall.SIGKILL)
	tr.Answer(ask, agents.Answer{Allow: true})
	tr.awaitOutcome(agents.OutcomeCompleted)
	if got := tr.file("count.txt"); got != "ran\n" {
		t.Errorf("the command must run once, and wrote %q", got)
	}
	if said := tr.Said(); strings.Count(said, "The queue ran.") != 1 {
		t.Errorf("said %q", said)
	}
}

func reportsModelError(t *testing.T, tr trial) {
	tr.Send(agenttest.Prompt("Fail.", step{Status: 400, Error: "The teapot is empty."}))
	problem := tr.awaitOutcome(agents.OutcomeFailed).Turn.Problem
	if problem == nil || problem.Code != agents.CodeModelFailed || !strings.Contains(problem.Detail, "teapot") {
		t.Errorf("problem %+v", problem)
	}
	if strings.Contains(tr.Said(), "teapot") {
		t.Error("the error is shown as the agent's words")
	}
	tr.Run(agenttest.Prompt("Again.", step{Text: "Recovered."}))
}

func resumesWithMemory(t *testing.T, tr trial) {
	tr.server.Args = append(tr.server.Args, "--idle-timeout", "500ms")
	tr.server.Restart(syscall.SIGTERM)
	tr.Await("the agent to be parked", func(s agents.Session) bool { return s.Process == agents.ProcessParked })
	before := tr.Said()
	tr.Send(agenttest.Prompt("What was the password?", step{Call: call{Run: "echo resumed > resumed.txt"}},
		step{Text: "I remember."}))
	tr.Answer(tr.AwaitAsk(), agents.Answer{Allow: true})
	tr.awaitOutcome(agents.OutcomeCompleted)
	if requests := tr.model.Requests("What was the password?"); !requests[len(requests)-1].Says("marzipan") {
		t.Error("the resumed agent has lost its conversation")
	}
	if said := tr.Said(); said != before+"\nI remember." || tr.file("resumed.txt") != "resumed\n" {
		t.Errorf("said %q after resuming, and wrote %q", strings.TrimPrefix(said, before), tr.file("resumed.txt"))
	}
}

func reportsSignedOut(t *testing.T, tr trial) {
	const prompt = "Anyone home?"
	tr.server.Stop(syscall.SIGINT)
	tr.signOut(t, tr.server, tr.model)
	tr.server.Start()
	s := tr.NewSession(map[string]any{"agent": tr.name, "prompt": prompt})
	state := s.AwaitRest()
	if len(state.Pauses) != 1 || state.Pauses[0].Code != agents.CodeSignedOut || state.Pauses[0].Remedy == "" {
		t.Errorf("pauses %+v", state.Pauses)
	}
	if len(state.Queue) != 1 || state.Queue[0].Text.Text != prompt || len(tr.model.Requests(prompt)) > 0 {
		t.Errorf("the prompt must wait unsent; the queue is %+v", state.Queue)
	}
}
