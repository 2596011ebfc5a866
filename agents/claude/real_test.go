package claude_test

import (
	"bytes"
	"image"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"perch/agents"
	"perch/agents/agenttest"
	"perch/agents/agenttest/isolate"
	"perch/node/nodetest/perchtest"
)

func TestMain(m *testing.M) { isolate.Main(m) }

type (
	step = agenttest.Step
	call = agenttest.Call
)

// chat is a session of the real Claude Code in the real perch.
type chat struct {
	perchtest.Session
	model *agenttest.Model
}

func (c chat) lastRequest() agenttest.Request {
	requests := c.model.Requests("")
	return requests[len(requests)-1]
}

func last[T any, P interface {
	*T
	agents.Payload
}](c chat) T {
	c.T.Helper()
	all := perchtest.Payloads[T, P](c.Session)
	if len(all) == 0 {
		c.T.Fatalf("no %s event", P(new(T)).Kind())
	}
	return all[len(all)-1]
}

func write(t testing.TB, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func TestOneProcessDoesEverything(t *testing.T) {
	model := agenttest.Start(t)
	server := perchtest.Start(t, perchtest.Options{Env: model.Claude(t)})
	shared := chat{server.NewSession(nil), model}
	for _, scenario := range []struct {
		name string
		run  func(*testing.T, chat)
	}{
		{"tools", showsTools}, {"pictures", passesPictures}, {"several asks", opensSeveralAsks},
		{"questions", answersQuestions}, {"plan", approvesPlan}, {"settings", changesSettingsLive}, {"steer", steers},
		{"stop", stopsMidReply}, {"retry", showsRetries}, {"subagent", runsSubagent},
		{"background", stopsBackgroundShell}, {"wake-up", tracksWakeups},
		{"commands", runsSlashCommands},
	} {
		if !t.Run(scenario.name, func(t *testing.T) {
			own := shared
			own.T = t
			scenario.run(t, own)
		}) {
			return
		}
	}
	if notices := perchtest.Payloads[agents.Notice](shared.Session); len(notices) > 0 {
		t.Errorf("the pinned version must need no notice: %+v", notices)
	}
	if starts := perchtest.Payloads[agents.ProcessChanged](shared.Session); len(starts) != 2 {
		t.Errorf("the process changed: %+v", starts)
	}
	var counted int64
	for _, turn := range perchtest.Payloads[agents.TurnEnded](shared.Session) {
		for _, usage := range turn.Usage {
			// Of a reply that is cut off, the model counts nothing and Claude Code makes an estimate.
			if turn.Outcome != agents.OutcomeStopped {
				counted += usage.Output
			}
		}
	}
	if served := model.Usage().Output; counted != served {
		t.Errorf("turns add up to %d output tokens, and the model served %d", counted, served)
	}
}

func showsTools(t *testing.T, c chat) {
	path := filepath.Join(c.Dir, "list.txt")
	write(t, path, "1\n2\n3\n4\n5\n6\n7\n8\n")
	c.Send(agenttest.Prompt("Edit.",
		step{Think: "Let me see.", Call: call{Todos: []agenttest.Todo{{Text: "Edit", Status: "active"}}}},
		step{Call: call{Edit: "list.txt", Old: "6", New: "six"}}))
	ask := c.AwaitAsk()
	const hunk = "@@ -3,6 +3,6 @@\n 3\n 4\n 5\n-6\n+six\n 7\n 8\n"
	want := []agents.Diff{{Path: path, Change: "modify", Patch: agents.Text{Text: hunk}, Added: 1, Removed: 1}}
	if ask.Call.Kind != agents.ToolEdit || ask.Call.Title != "Edit list.txt" || !slices.Equal(ask.Call.Diffs, want) {
		t.Errorf("asked about %+v", ask.Call)
	}
	c.Answer(ask, agents.Answer{Allow: true})
	c.Await("the context meter", func(s agents.Session) bool {
		return s.Context != nil && s.Context.Used > 0 && s.Context.Max > s.Context.Used
	})
	if diffs := last[agents.ToolFinished](c).Diffs; !slices.Equal(diffs, want) {
		t.Errorf("changed %+v", diffs)
	}
	if thought := perchtest.Payloads[agents.Message](c.Session)[0]; !thought.Thinking ||
		thought.Text.Text != "Let me see." {
		t.Errorf("thought %+v", thought)
	}
	if todos := perchtest.Payloads[agents.ToolCalled](c.Session)[0].Call.Todos; !slices.Equal(todos,
		[]agents.Todo{{Text: "Edit", Status: "active"}}) {
		t.Errorf("to-dos %+v", todos)
	}
	// Four replies at $4 for input, $0.20 for cached input and $20 for output, per million tokens.
	if ended := last[agents.TurnEnded](c); ended.CostUSD == nil || math.Abs(*ended.CostUSD-4*0.00504) > 1e-9 {
		t.Errorf("ended %+v", ended)
	}
}

func passesPictures(t *testing.T, c chat) {
	var picture bytes.Buffer
	if err := png.Encode(&picture, image.NewGray(image.Rect(0, 0, 16, 16))); err != nil {
		t.Fatal(err)
	}
	write(t, filepath.Join(c.Dir, "dot.png"), picture.String())
	var upload agents.Attachment
	c.Call("POST", c.Path+"/uploads?name=dot.png", picture.Bytes(), &upload)
	c.Call("POST", c.Path+"/prompts",
		object{"text": agenttest.Prompt("Look.",
			step{Call: call{Read: "dot.png"}}), "attachments": []agents.Attachment{upload}}, nil)
	c.AwaitRest()
	if images := last[agents.ToolFinished](c).Images; c.lastRequest().Images != 1 || len(images) != 1 ||
		images[0].Blob == "" {
		t.Errorf("the model got %d pictures, and the tool gave %+v", c.lastRequest().Images, images)
	}
}

type object = map[string]any

func opensSeveralAsks(t *testing.T, c chat) {
	outside := t.TempDir()
	write(t, outside+"/a", "alpha")
	write(t, outside+"/b", "beta")
	c.Send(agenttest.Prompt("Read.", step{Calls: []call{{Read: outside + "/a"}, {Read: outside + "/b"}}}))
	for _, ask := range slices.Backward(c.Await("two asks", func(s agents.Session) bool {
		return len(s.Asks) == 2
	}).Asks) {
		c.Answer(ask, agents.Answer{Allow: ask.Call.Paths[0] == outside+"/a"})
	}
	c.AwaitRest()
	if !c.lastRequest().Says("alpha") || c.lastRequest().Says("beta") {
		t.Errorf("the model got %+v", c.lastRequest().Messages)
	}
	c.Change(object{"extra_dirs": []string{outside}})
	c.Run(agenttest.Prompt("Now.", step{Call: call{Read: outside + "/b"}}))
	if !c.lastRequest().Says("beta") {
		t.Error("an added folder cannot be read")
	}

	c.Send(agenttest.Prompt("Twice.", step{Call: call{Run: "mkdir one"}}, step{Call: call{Run: "mkdir one"}}))
	c.Answer(c.AwaitAsk(), agents.Answer{Allow: true, Always: true})
	c.AwaitRest()
	if !last[agents.AskClosed](c).Auto || exists(filepath.Join(c.Dir, ".claude")) {
		t.Error("always must answer the next ask, and write nothing into the project")
	}
}

func answersQuestions(t *testing.T, c chat) {
	c.Change(object{"mode": "yolo"})
	c.Send(agenttest.Prompt("Ask.", step{Call: call{Ask: []agenttest.Question{
		{Text: "Colour?", Choices: []string{"Red: warm", "Blue"}},
		{Text: "Sizes?", Choices: []string{"S", "M", "L"}, Multiple: true},
		{Text: "Name?", Choices: []string{"Ada", "Grace"}},
	}}}, step{Text: "{{result}}"}))
	ask := c.AwaitAsk()
	if q := ask.Questions; ask.Type != agents.AskQuestion || len(q) != 3 ||
		q[0].Choices[0] != (agents.Choice{Label: "Red", Description: "warm"}) || !q[1].Multiple {
		t.Fatalf("ask %+v", ask)
	}
	c.Answer(ask, agents.Answer{Allow: true, Answers: [][]string{{"Red"}, {"S", "L"}, {"my own"}}})
	c.AwaitRest()
	for _, want := range []string{`"Colour?"="Red"`, `"Sizes?"="S, L"`, `"Name?"="my own"`} {
		if said := last[agents.Message](c).Text.Text; !strings.Contains(said, want) {
			t.Errorf("no %s in %q", want, said)
		}
	}
}

func approvesPlan(t *testing.T, c chat) {
	c.Change(object{"mode": "plan"})
	c.Send(agenttest.Prompt("Plan.", step{Call: call{Plan: "# First"}}, step{Call: call{Plan: "# Second"}},
		step{Call: call{Run: "touch planned"}}))
	for _, round := range []struct {
		plan   string
		answer agents.Answer
	}{{"# First", agents.Answer{Reason: "Smaller, please."}}, {
		"# Second", agents.Answer{Allow: true, Mode: agents.ModeYolo},
	}} {
		ask := c.AwaitAsk()
		if ask.Type != agents.AskPlan || ask.Plan.Text != round.plan {
			t.Fatalf("want the plan %q, got %+v with %+v", round.plan, ask, ask.Plan)
		}
		c.Answer(ask, round.answer)
	}
	if state := c.AwaitRest(); state.Spec.Mode != agents.ModeYolo || !exists(filepath.Join(c.Dir, "planned")) ||
		!c.lastRequest().Says("Smaller, please.") {
		t.Errorf("the plan's mode or feedback was lost; the mode is %s", state.Spec.Mode)
	}
	if state := c.Run(agenttest.Prompt("Think.",
		step{Call: call{Tool: "EnterPlanMode"}})); state.Spec.Mode != agents.ModePlan {
		t.Errorf("the agent began to plan, and the mode is %s", state.Spec.Mode)
	}
	for _, mode := range []string{"auto", "plan", "ask", "plan", "yolo"} {
		c.Change(object{"mode": mode})
	}
	if state := c.Run("Hello."); state.Spec.Mode != agents.ModeYolo {
		t.Errorf("an echo changed the mode to %s", state.Spec.Mode)
	}
}

func changesSettingsLive(t *testing.T, c chat) {
	var catalog agents.Catalog
	c.Call("GET", c.Path+"/catalog", nil, &catalog)
	if catalog.Models[0].ID != "" || !slices.Contains(catalog.Models[0].Efforts, "max") ||
		!slices.ContainsFunc(catalog.Commands, func(s agents.SlashCommand) bool { return s.Name == "init" }) {
		t.Errorf("catalog %+v", catalog)
	}
	c.Change(object{"model": "sonnet", "effort": "low"})
	c.Run("Hello.")
	if !strings.Contains(c.lastRequest().Model, "sonnet") || c.lastRequest().Effort != "low" {
		t.Errorf("the model was %s at %s", c.lastRequest().Model, c.lastRequest().Effort)
	}
}

func (c chat) awaitGate(name string) {
	perchtest.Await(c.T, "the gate "+name, func() bool { return c.model.Reached(name) })
}

func steers(t *testing.T, c chat) {
	// With a call, the message joins Claude Code's turn. Without, it gets one of its own inside perch's.
	for gate, use := range map[string]call{"joins": {Run: "ls"}, "follows": {}} {
		turn := c.State().Turn.Number + 1
		c.Send(agenttest.Prompt("Work.", step{Text: "Working.", Gate: gate, Call: use}))
		c.awaitGate(gate)
		c.Call("POST", c.Path+"/prompts/"+c.Send("Also, "+gate).ID+"/steer", nil, nil)
		c.model.Release(gate)
		if state := c.AwaitRest(); state.Turn.Number != turn || state.Turn.Outcome != agents.OutcomeCompleted ||
			!c.lastRequest().Says("Also, "+gate) {
			t.Errorf("%s: the turn is %+v", gate, state.Turn)
		}
	}
}

func stopsMidReply(t *testing.T, c chat) {
	c.Send(agenttest.Prompt("Talk.", step{Text: "So far ", Gate: "never", More: "unsaid"}))
	c.awaitGate("never")
	c.Call("POST", c.Path+"/prompts/"+c.Send("Steered, then stopped.").ID+"/steer", nil, nil)
	c.Call("POST", c.Path+"/stop", nil, nil)
	if state := c.AwaitRest(); state.Turn.Outcome != agents.OutcomeStopped ||
		len(c.model.Requests("Steered, then stopped.")) > 0 {
		t.Errorf("the turn is %+v", state.Turn)
	}
}

func showsRetries(t *testing.T, c chat) {
	c.Run(agenttest.Prompt("Flaky.", step{Status: 500, Times: 1, Text: "Second time lucky."}))
	if retry := last[agents.Retrying](c); retry.Attempt != 1 || !strings.Contains(retry.Detail, "500") {
		t.Errorf("retry %+v", retry)
	}
}

func runsSubagent(t *testing.T, c chat) {
	c.Change(object{"mode": "ask"})
	c.Send(agenttest.Prompt("Delegate.",
		step{
			Call: call{
				Subagent: "Build it", Background: true,
				Steps: []step{{Gate: "child", Call: call{Run: "touch built"}}, {Text: "Built."}},
			},
		},
		step{Text: "Started."}, step{Text: "The subagent is back."}))
	state, parent := c.AwaitRest(), last[agents.ToolCalled](c).Call
	if len(state.Tasks) != 1 || state.Tasks[0].Type != "agent" || state.Tasks[0].CallID != parent.ID ||
		!parent.Subagent {
		t.Fatalf("tasks %+v of %+v", state.Tasks, parent)
	}
	c.model.Release("child")
	ask := c.AwaitAsk()
	c.Answer(ask, agents.Answer{Allow: true})
	c.Await("a turn with no prompt", func(s agents.Session) bool {
		return s.Turn.Number > state.Turn.Number && !s.Running() && len(s.Tasks) == 0
	})
	messages := perchtest.Payloads[agents.Message](c.Session)
	child, own := messages[len(messages)-2], messages[len(messages)-1]
	if ask.Call.Parent != parent.ID || child.Parent != parent.ID || child.Text.Text != "Built." ||
		own.Text.Text != "The subagent is back." || last[agents.TurnStarted](c).Prompt != nil {
		t.Errorf("asked %+v, then said %+v and %+v", ask.Call, child, own)
	}
}

func stopsBackgroundShell(t *testing.T, c chat) {
	c.Change(object{"mode": "yolo"})
	tasks := c.Run(agenttest.Prompt("Serve.", step{Call: call{Run: "sleep 600", Background: true}})).Tasks
	if len(tasks) != 1 || tasks[0].Type != "shell" {
		t.Fatalf("tasks %+v", tasks)
	}
	c.Call("POST", c.Path+"/tasks/"+tasks[0].ID+"/stop", nil, nil)
	c.Await("the task to end", func(s agents.Session) bool { return len(s.Tasks) == 0 && !s.Running() })
}

func tracksWakeups(t *testing.T, c chat) {
	wakeup := func(input object) step { return step{Call: call{Tool: "ScheduleWakeup", Input: input}} }
	state := c.Run(agenttest.Prompt("Later.",
		wakeup(object{"delaySeconds": 3600, "reason": "Check the build", "prompt": "check", "noop": false})))
	if len(state.Tasks) != 1 || state.Tasks[0].Type != "wakeup" || state.Tasks[0].Title != "Check the build" {
		t.Errorf("tasks %+v", state.Tasks)
	}
	state = c.Run(agenttest.Prompt("Never mind.", wakeup(object{"stop": true})))
	if len(state.Tasks) > 0 {
		t.Errorf("tasks %+v", state.Tasks)
	}
}

func runsSlashCommands(t *testing.T, c chat) {
	c.Run("/compact")
	if last[agents.Compacted](c).Automatic || strings.Contains(c.Said(), agenttest.Summary) {
		t.Error("a compaction by hand must be shown as one, without its summary")
	}
	before := c.Run("And now?").Conversation
	if !c.lastRequest().Says(agenttest.Summary) {
		t.Error("the model did not get the summary")
	}
	if after := c.Run("/clear").Conversation; after == before || after == "" {
		t.Errorf("the conversation was %s and is %s", before, after)
	}
	last[agents.Cleared](c)
	c.Run("Fresh?")
	if c.lastRequest().Says("And now?") {
		t.Error("the conversation outlived /clear")
	}
}
