package conformance

import (
	"bytes"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"perch/agents"
	"perch/agents/agenttest"
	"perch/node/nodetest/perchtest"
)

// scenario is a test of what not every agent can do.
type scenario struct {
	name string
	run  func(*testing.T, trial)
}

// startTrial starts a server with a session in a folder that holds the files.
func startTrial(t *testing.T, agent subject, files map[string]string) trial {
	model, server, dir := agenttest.Start(t), perchtest.New(t, perchtest.Options{}), t.TempDir()
	agent.signIn(t, server, model)
	server.Start()
	for name, content := range files {
		write(t, filepath.Join(dir, name), content)
	}
	return trial{agent, server.NewSession(map[string]any{"agent": agent.name, "dir": dir}), server, model}
}

// run stops at the first scenario that fails.
func (tr trial) run(t *testing.T, scenarios []scenario) {
	for _, s := range scenarios {
		passed := t.Run(s.name, func(t *testing.T) {
			own := tr
			own.T = t
			s.run(t, own)
		})
		if !passed {
			logEvents(t, tr.Session)
			t.Fatal("the scenarios after this one need its session")
		}
	}
}

// play also wants a chat with no notice, such as that of a frame which perch skips.
func (tr trial) play(t *testing.T, scenarios ...scenario) {
	tr.run(t, scenarios)
	for _, notice := range perchtest.Payloads[agents.Notice](tr.Session) {
		if notice.Code != agents.CodeUntrusted { // A scenario asks for this one.
			t.Errorf("an unexpected notice: %+v", notice)
		}
	}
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

func last[T any](t testing.TB, list []T) T {
	t.Helper()
	if len(list) == 0 {
		t.Fatalf("there is no %T", *new(T))
	}
	return list[len(list)-1]
}

func (tr trial) catalog() (catalog agents.Catalog) {
	tr.Call("GET", tr.Path+"/catalog", nil, &catalog)
	return catalog
}

func thinksAndSeesPictures(t *testing.T, tr trial) {
	var picture bytes.Buffer
	if err := png.Encode(&picture, image.NewGray(image.Rect(0, 0, 32, 32))); err != nil {
		t.Fatal(err)
	}
	var file agents.Attachment
	tr.Call("POST", tr.Path+"/uploads?name=shot.png", picture.Bytes(), &file)
	tr.Call("POST", tr.Path+"/prompts", map[string]any{
		"text": agenttest.Prompt("/etc/motd is in this picture.",
			step{Think: "It looks dark.", Text: "A black square."}), "attachments": []agents.Attachment{file},
	}, nil)
	state := tr.awaitOutcome(agents.OutcomeCompleted)
	if request := last(t, tr.model.Requests("in this picture")); request.Images != 1 {
		t.Errorf("the model got %d pictures", request.Images)
	}
	messages := perchtest.Payloads[agents.Message](tr.Session)
	if thought := last(t, messages[:len(messages)-1]); !thought.Thinking || thought.Text.Text != "It looks dark." ||
		last(t, messages).Text.Text != "A black square." {
		t.Errorf("messages %+v", messages)
	}
	if state.Context == nil || state.Context.Used < agenttest.InputTokens || state.Context.Max <= state.Context.Used {
		t.Errorf("context %+v", state.Context)
	}
}

func editsWithDiff(t *testing.T, tr trial) {
	path := filepath.Join(tr.Dir, "list.txt")
	write(t, path, "one\n  two\nthree\n")
	tr.Send(agenttest.Prompt("Translate.", step{Call: call{Edit: path, Old: "  two", New: "  twee"}}))
	ask := tr.AwaitAsk()
	want := []agents.Diff{
		{
			Path: path, Change: "modify", Patch: agents.Text{Text: "@@ -1,3 +1,3 @@\n one\n-  two\n+  twee\n three\n"},
			Added: 1, Removed: 1,
		},
	}
	if ask.Call.Kind != agents.ToolEdit || !slices.Equal(ask.Call.Diffs, want) ||
		!slices.Equal(ask.Call.Paths, []string{path}) {
		t.Fatalf("the ask is for %+v", ask.Call)
	}
	tr.Answer(ask, agents.Answer{Allow: true})
	tr.awaitOutcome(agents.OutcomeCompleted)
	if result := last(t, perchtest.Payloads[agents.ToolFinished](tr.Session)); !slices.Equal(result.Diffs, want) ||
		tr.file("list.txt") != "one\n  twee\nthree\n" {
		t.Errorf("result %+v, file %q", result, tr.file("list.txt"))
	}
}

func asksQuestionsEvenInYolo(t *testing.T, tr trial) {
	tr.Change(map[string]any{"mode": "yolo"})
	defer tr.Change(map[string]any{"mode": "ask"})
	tr.Send(agenttest.Prompt("Decide.",
		step{Call: call{Todos: []agenttest.Todo{{Text: "Choose", Status: "active"}}}},
		step{
			Call: call{
				Ask: []agenttest.Question{{Text: "Which colour?", Choices: []string{"Red: warm", "Blue: cool"}}},
			},
		},
		step{Text: "{{result}}"}))
	ask := tr.AwaitAsk()
	if ask.Type != agents.AskQuestion || ask.Questions[0].Text != "Which colour?" ||
		ask.Questions[0].Choices[1] != (agents.Choice{Label: "Blue", Description: "cool"}) {
		t.Fatalf("ask %+v", ask)
	}
	tr.Answer(ask, agents.Answer{Allow: true, Answers: [][]string{{"Mauve"}}})
	tr.awaitOutcome(agents.OutcomeCompleted)
	if !strings.Contains(tr.Said(), "Mauve") {
		t.Errorf("the answer did not reach the model, which said %q", tr.Said())
	}
	if !slices.ContainsFunc(perchtest.Payloads[agents.ToolCalled](tr.Session), func(e agents.ToolCalled) bool {
		return slices.Equal(e.Call.Todos, []agents.Todo{{Text: "Choose", Status: "active"}})
	}) {
		t.Error("no call carries the to-do list")
	}
}

func steersTheTurn(t *testing.T, tr trial) {
	tr.Send(agenttest.Prompt("Work.", step{Call: call{Run: "true"}}))
	ask, turn := tr.AwaitAsk(), tr.State().Turn.Number
	tr.Call("POST", tr.Path+"/prompts/"+tr.Send("Mind the gap.").ID+"/steer", nil, nil)
	tr.Answer(ask, agents.Answer{Allow: true})
	if state := tr.awaitOutcome(agents.OutcomeCompleted); state.Turn.Number != turn ||
		len(tr.model.Requests("Mind the gap.")) == 0 {
		t.Errorf("turn %d became %d, and %d model calls had the message", turn, state.Turn.Number,
			len(tr.model.Requests("Mind the gap.")))
	}
}

func showsSubagentAsks(t *testing.T, tr trial) {
	const reason = "Leave that file alone."
	tr.Send(agenttest.Prompt("Delegate.", step{Call: call{Subagent: "Write two files", Steps: []step{
		{Call: call{Run: "echo one > first.txt"}}, {Call: call{Run: "echo two > second.txt"}},
		{Text: "The subagent is done."},
	}}}))
	ask := tr.AwaitAsk()
	calls := perchtest.Payloads[agents.ToolCalled](tr.Session)
	if ask.Call.Command.Text != "echo one > first.txt" ||
		!slices.ContainsFunc(calls, func(e agents.ToolCalled) bool {
			return e.Call.Subagent && e.Call.ID == ask.Call.Parent
		}) {
		t.Fatalf("the ask is for %+v", ask.Call)
	}
	tr.Answer(ask, agents.Answer{Allow: true})
	tr.Answer(tr.AwaitAsk(), agents.Answer{Reason: reason})
	tr.Await("the subagent to end", func(s agents.Session) bool {
		return s.Status == agents.StatusIdle && len(s.Tasks) == 0
	})
	if tr.file("first.txt") != "one\n" || tr.file("second.txt") != "" || len(tr.model.Requests(reason)) == 0 {
		t.Errorf("the files hold %q and %q; %d model calls had the reason", tr.file("first.txt"), tr.file("second.txt"),
			len(tr.model.Requests(reason)))
	}
	if !slices.ContainsFunc(perchtest.Payloads[agents.Message](tr.Session), func(m agents.Message) bool {
		return m.Text.Text == "The subagent is done." && m.Parent == ask.Call.Parent
	}) {
		t.Error("the subagent's words are not under its call")
	}
}

func stopsWithSubagentAskOpen(t *testing.T, tr trial) {
	tr.Send(agenttest.Prompt("Delegate again.",
		step{Call: call{Subagent: "Write a file", Steps: []step{{Call: call{Run: "echo late > late.txt"}}}}}))
	tr.AwaitAsk()
	tr.Call("POST", tr.Path+"/stop", nil, nil)
	tr.Await("all work to end", func(s agents.Session) bool {
		return s.Status == agents.StatusIdle && len(s.Tasks) == 0
	})
	if tr.file("late.txt") != "" {
		t.Error("the subagent's command ran")
	}
}

func stopEndsTheCommand(t *testing.T, tr trial) {
	tr.Send(agenttest.Prompt("Wait.", step{Call: call{Run: holdsPipe}}))
	tr.Answer(tr.AwaitAsk(), agents.Answer{Allow: true})
	perchtest.Await(t, "the command to start", tr.pipeHeld)
	tr.Call("POST", tr.Path+"/stop", nil, nil)
	tr.awaitOutcome(agents.OutcomeStopped)
	perchtest.Await(t, "the command to end", func() bool { return !tr.pipeHeld() })
}

func compacts(t *testing.T, tr trial) {
	tr.Run("/compact")
	if compacted := last(t, perchtest.Payloads[agents.Compacted](tr.Session)); compacted.Automatic {
		t.Errorf("compacted %+v", compacted)
	}
}

// choosesModel takes one with the efforts low and high.
func choosesModel(id, onTheWire string) func(*testing.T, trial) {
	return func(t *testing.T, tr trial) {
		models := tr.catalog().Models
		if i := slices.IndexFunc(models, func(m agents.Model) bool { return m.ID == id }); i < 0 ||
			!slices.Contains(models[i].Efforts, "high") {
			t.Fatalf("models %+v", models)
		}
		before := last(t, tr.model.Requests(""))
		tr.Change(map[string]any{"model": id, "effort": "high"})
		tr.Run("Think hard.")
		if got := last(t, tr.model.Requests("Think hard.")); got.Model != onTheWire || got.Effort != "high" {
			t.Errorf("the call was for %s with effort %q", got.Model, got.Effort)
		}
		tr.Change(map[string]any{"model": "", "effort": ""})
		tr.Run("As before.")
		if got := last(t, tr.model.Requests("As before.")); got.Model != before.Model || got.Effort != before.Effort {
			t.Errorf("the default is %s with effort %q, and was %s with %q", got.Model, got.Effort,
				before.Model, before.Effort)
		}
	}
}

func failsWith(status int, code string) func(*testing.T, trial) {
	return func(t *testing.T, tr trial) {
		tr.Send(agenttest.Prompt("Be refused.", step{Status: status}))
		if problem := tr.awaitOutcome(agents.OutcomeFailed).Turn.Problem; problem.Code != code {
			t.Errorf("problem %+v", problem)
		}
	}
}

func showsRetries(t *testing.T, tr trial) {
	tr.Run(agenttest.Prompt("Try twice.", step{Status: 500, Times: 1, Text: "Second time lucky."}))
	if retry := last(t, perchtest.Payloads[agents.Retrying](tr.Session)); retry.Attempt != 1 || retry.Detail == "" {
		t.Errorf("retry %+v", retry)
	}
}

// holdsPipe is a command that keeps a named pipe open for as long as it lives, which shows from outside any sandbox.
const holdsPipe = "rm -f alive; mkfifo alive; sleep 600 3<>alive"

func (tr trial) pipeHeld() bool {
	pipe, err := os.OpenFile(filepath.Join(tr.Dir, "alive"), os.O_WRONLY|syscall.O_NONBLOCK, 0)
	return err == nil && pipe.Close() == nil
}
