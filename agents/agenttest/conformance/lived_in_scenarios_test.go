package conformance

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"perch/agents"
	"perch/agents/agenttest"
	"perch/node/nodetest/perchtest"
)

func (home livedIn) loadsItsConfig(t *testing.T, tr trial) {
	tr.reset(agents.ModeYolo)
	defer tr.reset(agents.ModeAsk)
	cards := []card{{call: call{Run: "git tag v1"}, unasked: true}}
	if home.hooks {
		cards = append(cards, card{call: call{Run: "touch hooked"}, says: "hook"})
	}
	tr.expect(cards...)
	if exists(filepath.Join(tr.Dir, ".git/refs/tags/v1")) {
		t.Error("a command ran that the person's rule denies")
	}
	for _, words := range []string{ownWords, teamWords} {
		if !slices.ContainsFunc(tr.model.Requests(""), func(r agenttest.Request) bool {
			return r.Says(words) || strings.Contains(r.System, words)
		}) {
			t.Errorf("the model never got %q", words)
		}
	}
}

func writesAwkwardPaths(t *testing.T, tr trial) {
	tr.reset(agents.ModeAcceptEdits)
	defer tr.reset(agents.ModeAsk)
	names := []string{"new " + awkwardFile, "lib/naïve file.txt"}
	tr.expect(card{call: tr.writing(names[0]), unasked: true}, card{call: tr.writing(names[1]), unasked: true})
	for _, name := range names {
		if tr.file(name) != "written\n" {
			t.Errorf("%s holds %q", name, tr.file(name))
		}
	}
}

func (home livedIn) offersSkills(t *testing.T, tr trial) {
	bodies := map[string]string{"tidy": "Put the pencils in the jar."}
	if home.command {
		bodies["ship"] = "Wrap the parcel for Oslo."
	}
	for name, body := range bodies {
		if !slices.ContainsFunc(tr.catalog().Commands, func(c agents.SlashCommand) bool { return c.Name == name }) {
			t.Errorf("completion lacks /%s: %+v", name, tr.catalog().Commands)
		}
		tr.Run("/" + name + " Oslo")
		if len(tr.model.Requests(body)) == 0 {
			t.Errorf("/%s did not reach the model", name)
		}
	}
}

func (home livedIn) usesServers(t *testing.T, tr trial) {
	greet := card{call: call{Tool: home.greet, Input: object{"name": "Ada"}}, once: true}
	greet.unasked = tr.name == "opencode"
	tr.expect(greet)
	if result := last(t, perchtest.Payloads[agents.ToolFinished](tr.Session)); !strings.Contains(result.Output.Text,
		"Hello, Ada.") {
		t.Errorf("the tool gave %+v", result)
	}
}

// checkNotices wants the broken MCP server named once, with its cause, and nothing else.
func (livedIn) checkNotices(t *testing.T, tr trial) {
	notices := perchtest.Payloads[agents.Notice](tr.Session)
	if len(notices) != 1 || notices[0].Code != agents.CodeServerFailed ||
		!strings.Contains(notices[0].Detail, "gone") ||
		strings.Contains(notices[0].Detail, "no cause") {
		t.Errorf("notices %+v", notices)
	}
}

func codexPassesServerQuestions(t *testing.T, tr trial) {
	tr.reset(agents.ModeYolo)
	defer tr.reset(agents.ModeAsk)
	for _, c := range []struct {
		kind   string
		answer agents.Answer
		gets   string
	}{
		{"confirm", agents.Answer{}, `"action":"decline"`},
		{"link", agents.Answer{Allow: true}, `"action":"accept"`},
		{"form", agents.Answer{Allow: true}, `"replicas":3`},
	} {
		tr.Send(agenttest.Prompt("Ask.", step{Call: call{Tool: "mcp__desk.ask", Input: object{"kind": c.kind}}}))
		ask := tr.AwaitAsk()
		if ask.Type != agents.AskServer || ask.Server.Name != "desk" || (ask.Server.URL != "") != (c.kind == "link") {
			t.Fatalf("%s gives %+v", c.kind, ask)
		}
		for _, question := range ask.Questions {
			given := map[string][]string{"target": {"staging"}, "replicas": {"3"}}[question.Field.Name]
			c.answer.Answers = append(c.answer.Answers, append([]string{}, given...))
		}
		tr.Answer(ask, c.answer)
		tr.awaitOutcome(agents.OutcomeCompleted)
		if got := last(t, perchtest.Payloads[agents.ToolFinished](tr.Session)).Output.Text; !strings.Contains(got,
			c.gets) {
			t.Errorf("for %s the server got %s", c.kind, got)
		}
	}
}

// OpenCode takes no questions from a server, in its terminal either. The call must end, and show why.
func openCodeRefusesServerQuestions(t *testing.T, tr trial) {
	tr.Run(agenttest.Prompt("Ask.", step{Call: call{Tool: "desk_ask"}}))
	if got := last(t, perchtest.Payloads[agents.ToolFinished](tr.Session)).Output.Text; !strings.Contains(got,
		"Method not found") {
		t.Errorf("the server got %s", got)
	}
}
