package agenttest

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"perch/agents"
)

// FuzzDriver plays mutations of scripts, and then their lines in any order. The driver must not panic, all that it
// gives must have a JSON form, and a restart before every line must change nothing.
//
// A line is the agent's, or one of the session's commands: !prompt, !steer, !allow, !deny, !stop, !task, !configure.
func FuzzDriver(f *testing.F, driver agents.Driver, scripts ...string) {
	for _, script := range scripts {
		backwards := make([]byte, strings.Count(script, "\n")+1)
		for i := range backwards {
			backwards[i] = byte(len(backwards) - 1 - i)
		}
		f.Add(script, backwards)
	}
	f.Fuzz(func(t *testing.T, script string, order []byte) {
		lines := strings.Split(strings.ToValidUTF8(script, "?"), "\n")
		for _, i := range order[:min(len(order), 100)] {
			lines = append(lines, lines[int(i)%len(lines)])
		}
		steady, restarted := play(t, driver, lines, false), play(t, driver, lines, true)
		if !slices.Equal(steady, restarted) {
			t.Errorf("restarts change the outcome (-steady +restarted):\n%s", cmp.Diff(steady, restarted))
		}
	})
}

// player keeps the session's side of the contract, and logs what the conversation gives.
type player struct {
	t                      *testing.T
	log                    []string
	ready, running, failed bool
	asks                   []agents.Ask
	tasks                  []agents.Task
}

func play(t *testing.T, driver agents.Driver, lines []string, restart bool) []string {
	p, launch := &player{t: t}, agents.Launch{Run: "run", Spec: agents.Spec{Dir: "/project"}}
	restore := func(saved []byte) agents.Conversation {
		c, err := driver.Conversation(launch, saved)
		if err != nil || saved != nil && !json.Valid(saved) {
			t.Fatalf("the state %q cannot be restored: %v", saved, err)
		}
		return c
	}
	c := restore(nil)
	c.Start(p)
	for _, line := range lines {
		if restart {
			c = restore(c.Save())
		}
		p.step(c, line)
	}
	return p.log
}

func (p *player) step(c agents.Conversation, line string) {
	switch {
	case !strings.HasPrefix(line, "!"):
		c.Read([]byte(line), p)
	case line == "!prompt" && p.ready && !p.running && !p.failed:
		p.running = true
		c.Prompt(agents.Input{ID: "P", Text: "Go."}, p)
	case line == "!steer" && p.running:
		c.Steer(agents.Input{ID: "Q", Text: "Also."}, p)
	case line == "!stop" && p.running:
		p.asks = nil
		c.Interrupt(p)
	case line == "!task" && len(p.tasks) > 0:
		c.StopTask(p.tasks[0].ID, p)
	case line == "!configure":
		p.note("relaunch",
			c.Configure(agents.Spec{Dir: "/project", Model: "other", Effort: "low", Mode: agents.ModePlan}, p))
	case (line == "!allow" || line == "!deny") && len(p.asks) > 0:
		ask, answer := p.asks[0], agents.Answer{Reason: "No."}
		p.asks = p.asks[1:]
		if line == "!allow" {
			answer = agents.Answer{Allow: true, Answers: slices.Repeat([][]string{{"A"}}, len(ask.Questions))}
		}
		c.Answer(ask.ID, answer, p)
	}
}

func (p *player) note(what ...any) {
	data, err := json.Marshal(what)
	if err != nil {
		p.t.Fatalf("%v has no JSON form: %v", what[0], err)
	}
	p.log = append(p.log, string(data))
}

func (p *player) Emit(payload agents.Payload) {
	switch e := payload.(type) {
	case *agents.TurnStarted:
		p.running = true
	case *agents.TurnEnded:
		p.running = false
	case *agents.TasksChanged:
		p.tasks = e.Tasks
	case *agents.AskOpened:
		p.asks = append(p.asks, e.Ask)
	case *agents.AskClosed:
		p.asks = slices.DeleteFunc(p.asks, func(a agents.Ask) bool { return a.ID == e.ID })
	}
	p.note(payload.Kind(), payload)
}

// Write logs a frame's meaning, which the way that it is escaped does not change.
func (p *player) Write(frame []byte) {
	var meaning any
	decoder := json.NewDecoder(strings.NewReader(string(frame)))
	decoder.UseNumber()
	if err := decoder.Decode(&meaning); err != nil || slices.Contains(frame, '\n') {
		p.t.Fatalf("the frame %q is not one line of JSON: %v", frame, err)
	}
	p.note("frame", meaning)
}

func (p *player) Delta(item string, thinking bool, text string) {
	p.note("delta", item, thinking, text)
}
func (p *player) Printed(call, text string, replace bool) {
	p.note("printed", call, text, replace)
}
func (p *player) Finish(item string)                 { p.note("finish", item) }
func (p *player) Ready()                             { p.ready = true }
func (p *player) Fail(problem *agents.Problem)       { p.failed = true; p.note("fail", problem) }
func (p *player) Offer(catalog agents.Catalog)       { p.note("offer", catalog) }
func (p *player) ModeChanged(mode agents.Mode)       { p.note("mode", mode) }
func (p *player) ModelKept(model, effort string)     { p.note("model", model, effort) }
func (*player) MayReload() bool                      { return true }
func (*player) Check(agents.ToolCall) agents.Verdict { return agents.Verdict{} }
