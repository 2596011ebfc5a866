package handover_test

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"perch/agents"
	"perch/agents/agenttest"
	"perch/agents/agenttest/fake"
	"perch/agents/agenttest/isolate"
	"perch/agents/git/gittest"
	"perch/node/nodetest/perchtest"
)

func TestMain(m *testing.M) { isolate.Main(m) }

type (
	object = map[string]any
	step   = agenttest.Step
	call   = agenttest.Call
)

// heard is all that a model was last sent with some words.
func heard(t *testing.T, model *agenttest.Model, words string) string {
	t.Helper()
	var all strings.Builder
	for _, request := range slices.Backward(model.Requests(words)) {
		for _, message := range request.Messages {
			all.WriteString(message.Text + "\n")
		}
		if len(request.Tools) > 0 { // and so it is not one for a title
			return all.String()
		}
		all.Reset()
	}
	t.Fatalf("no model was told %q", words)
	return ""
}

func says(t *testing.T, what, got string, want ...string) {
	t.Helper()
	for _, part := range want {
		if absent, not := strings.CutPrefix(part, "!"); strings.Contains(got, absent) == not {
			t.Errorf("%s: want %q in:\n%.6000s", what, part, got)
		}
	}
}

func run(server *perchtest.Server, args ...string) {
	server.T.Helper()
	if out, err := server.Run(args...); err != nil {
		server.T.Fatalf("%v: %v: %s", args, err, out)
	}
}

// work has a turn whose prompt, result, reply and file each have a word that is nowhere else.
func work(s perchtest.Session, name string) {
	s.Run(agenttest.Prompt("asked-"+name, step{Call: call{Run: "echo printed''-" + name + " | tee file''-" + name}},
		step{Text: "replied-", More: name}))
	perchtest.Await(s.T, "the turn's files", func() bool {
		return strings.Contains(fmt.Sprint(perchtest.Payloads[agents.FilesChanged](s)), "file-"+name)
	})
}

func traces(names ...string) (words []string) {
	for _, name := range names {
		words = append(words, "asked-"+name, "printed-"+name, "replied-"+name, "file-"+name)
	}
	return words
}

func TestOneSessionGoesThroughEveryAgentAndBack(t *testing.T) {
	t.Parallel()
	model := agenttest.Start(t)
	server := perchtest.Start(t, perchtest.Options{Env: slices.Concat(model.Claude(t), model.Codex(t),
		model.OpenCode(t))})
	s := server.NewSession(object{"dir": gittest.New(t, "echo one > a").Dir, "mode": "yolo", "model": "haiku"})
	s.Change(object{"allowlist": []object{{"prefix": "npm test"}}})
	work(s, "claude")
	s.Run(agenttest.Prompt("List", step{Call: call{Todos: []agenttest.Todo{{Text: "Paint", Status: "pending"}}}}))
	first := s.State()

	run(server, "switch", s.ID, "--agent", " Codex ")
	server.Restart(syscall.SIGKILL)
	work(s, "codex")
	says(t, "Codex", heard(t, model, "asked-codex"), append(traces("claude"), "(pending) Paint")...)
	run(server, "switch", s.ID, "--agent", "opencode")
	work(s, "opencode")
	says(t, "OpenCode", heard(t, model, "asked-opencode"), traces("claude", "codex")...)

	run(server, "switch", s.ID, "--agent", "claude")
	work(s, "again")
	work(s, "once-more")
	told := heard(t, model, "asked-once-more")
	says(t, "Claude Code again", told, append(traces("codex", "opencode"), "asked-claude", "what you missed")...)
	if now := s.State(); now.Conversation != first.Conversation || fmt.Sprint(now.Spec) != fmt.Sprint(first.Spec) ||
		strings.Count(told, "asked-claude") != 1 || strings.Count(told, "what you missed") != 1 {
		t.Errorf("it did not go on where it was, with only what it missed: %+v, at first %+v", now, first)
	}
	if rewound := perchtest.Payloads[agents.Rewound](s); len(rewound) > 0 {
		t.Errorf("the others' turns count as rewound: %v", rewound)
	}

	// A fork from a turn of another agent, and one to another agent, know nothing that came later.
	for agent, turn := range map[string]int{"": 3, "codex": 1} {
		var reply agents.Reply
		server.Call("POST", s.Path+"/fork", object{"turn": turn, "agent": agent}, &reply)
		fork := perchtest.Session{Client: s.Client, ID: reply.Session.ID, Path: "/api/v1/sessions/" + reply.Session.ID}
		words := fmt.Sprint("fork-at-", turn)
		fork.Run(agenttest.Prompt(words, step{Text: "Yes."}))
		says(t, words, heard(t, model, words), "printed-claude", "!asked-opencode")
	}
}

func TestALongSessionFitsTheWindow(t *testing.T) {
	t.Parallel()
	model := agenttest.Start(t)
	server := perchtest.Start(t, perchtest.Options{Env: slices.Concat(fake.New(t).Env(), model.Codex(t))})
	s := server.NewSession(nil)
	opening := "say " + strings.Repeat("The first words. ", 400) + "End of the first."
	s.Run(opening)
	s.Send("turns 1200")
	s.Await("every turn", func(state agents.Session) bool { return state.TurnNumber() == 1202 && !state.Running() })
	if state := s.Run("say The latest words."); state.Seq < 10_000 {
		t.Fatalf("it has only %d events", state.Seq)
	}
	s.Call("POST", s.Path+"/switch", object{"agent": "codex"}, nil)
	s.Run(agenttest.Prompt("Take over", step{Text: "Here."}))

	seed := perchtest.Payloads[agents.AgentSwitched](s)[0].Handed
	says(t, "the request", heard(t, model, "Take over"), opening, "The latest words.", "Turn 1200 read",
		"are left out here")
	if seed.Size > 48<<10 || seed.Size < 40<<10 {
		t.Errorf("the seed has %d bytes", seed.Size)
	}
	rest, _ := os.ReadFile(regexp.MustCompile(`is in "(.*?)"`).FindStringSubmatch(heard(t, model, "Take over"))[1])
	says(t, "the rest", string(rest), "Turn 600 read")
}

func TestASwitchIsRefusedInATurnAndForAMissingAgent(t *testing.T) {
	t.Parallel()
	agent := fake.New(t)
	server := perchtest.Start(t, perchtest.Options{Env: slices.Concat(agent.Env(), agenttest.Start(t).Codex(t))})
	s := server.NewSession(object{"prompt": "wait on"})
	s.Await("the turn", func(state agents.Session) bool { return state.Running() })
	code := func(to string) string { return s.Do("POST", s.Path+"/switch", object{"agent": to}).Code() }
	busy := code("codex")
	agent.Open("on")
	s.AwaitRest()
	if got := []string{busy, code("opencode"), code("nobody")}; fmt.Sprint(got) != "[busy agent_missing invalid]" {
		t.Error(got)
	}
	if state := s.Run("say still here"); state.Spec.Agent != "claude-code" {
		t.Errorf("%+v", state)
	}
}

func TestASpentQuotaGoesToTheNextAgentOnlyOnceThatIsChosen(t *testing.T) {
	t.Parallel()
	model := agenttest.Start(t)
	env := append(slices.Concat(model.Claude(t), model.Codex(t)), "ANTHROPIC_API_KEY=", "CLAUDE_CODE_OAUTH_TOKEN=spent")
	server := perchtest.Start(t, perchtest.Options{Env: env})
	refused := step{Quota: &agenttest.Quota{Spent: true}, Key: "spent", Text: "Done by another."}
	run(server, "account", "failover", "on")
	for range 2 { // By the second refusal the first has been dealt with.
		s := server.NewSession(object{"prompt": agenttest.Prompt("Before", refused)})
		perchtest.Await(t, "no account to be left", func() bool {
			return strings.Contains(fmt.Sprint(perchtest.Payloads[agents.Notice](s)), "No other account")
		})
	}
	says(t, "with no agents chosen", server.Do("GET", "/api/v1/sessions", nil).Body, "quota_spent", "!codex")

	run(server, "failover", "opencode,", "Codex")
	s := server.NewSession(object{"prompt": agenttest.Prompt("After", refused)})
	state := s.Await("the second turn", func(s agents.Session) bool { return s.TurnNumber() == 2 && !s.Running() })
	if state.Spec.Agent != "codex" || state.Turn.Outcome != agents.OutcomeCompleted || len(state.Pauses) > 0 {
		t.Errorf("%+v, turn %+v", state, state.Turn)
	}
	says(t, "the chat", s.Said(), "Done by another.")
}
