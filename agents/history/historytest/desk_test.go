package historytest

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"perch/agents"
	"perch/agents/agenttest"
	"perch/agents/eventlog"
	"perch/node/nodetest/perchtest"
)

var animals = []string{
	"alpaca", "bison", "camel", "dingo", "eland", "ferret", "gecko", "heron", "koala", "lemur", "moose", "newt",
}

// shown is the first words of the prompts that a session shows as remembered, and of those that it shows as rewound.
func shown(s perchtest.Session) (remembered, rewound []string) {
	var rewinds eventlog.RewoundTurns
	events := s.Events()
	for _, e := range events {
		if payload, _ := e.Payload(); e.Kind == "rewound" {
			rewinds = append(rewinds, *payload.(*agents.Rewound))
		}
	}
	for _, e := range events {
		if words := prompts(s.T, []agents.Event{e}); rewinds.Cover(e.Turn) {
			rewound = append(rewound, words...)
		} else {
			remembered = append(remembered, words...)
		}
	}
	return remembered, rewound
}

// sent is the animals that the model got with a prompt, that one included.
func (d desk) sent(word string) []string {
	requests := slices.DeleteFunc(d.model.Requests(word), func(r agenttest.Request) bool { return len(r.Tools) == 0 })
	return slices.DeleteFunc(slices.Clone(animals), func(animal string) bool { return !requests[0].Says(animal) })
}

// phone has a turn, which waits for any terminal.
func phone(s perchtest.Session, word string) {
	s.T.Helper()
	s.Send(say(word))
	s.Await("the turn of "+word, func(state agents.Session) bool { return state.Status == agents.StatusIdle })
}

// agrees sends the last of some words from the phone. Both the model and the chat must then have just those.
func (d desk) agrees(s perchtest.Session, words ...string) {
	d.T.Helper()
	word := words[len(words)-1]
	phone(s, word)
	remembered, _ := shown(s)
	equal(d.T, "the chat at "+word, remembered, words)
	equal(d.T, "what the model got at "+word, d.sent(word), words)
}

func awaitRewound(s perchtest.Session, want ...string) {
	s.T.Helper()
	s.Call("POST", s.Path+"/catch-up", nil, nil)
	perchtest.Await(s.T, fmt.Sprint(want, " to be marked"), func() bool {
		_, rewound := shown(s)
		return slices.Equal(rewound, want)
	})
}

// begun is a session that has had two turns, and whose agent still lives.
func (d desk) begun(agent string) (s perchtest.Session, conversation string) {
	s = d.NewSession(object{"dir": d.dir, "agent": agent})
	phone(s, "alpaca")
	phone(s, "bison")
	return s, s.State().Conversation
}

func (d desk) resume(s perchtest.Session) screen {
	return d.open(perchtest.Binary(d.T), "resume", s.ID)
}

func TestClaudeCodeAtTheDesk(t *testing.T) {
	t.Parallel()
	d := newDesk(t, "CLAUDE_BIN", (*agenttest.Model).Claude)
	config, _ := json.Marshal(object{"hasCompletedOnboarding": true,
		"customApiKeyResponses": object{"approved": []string{"dummy"}},
		"projects":              object{d.dir: object{"hasTrustDialogAccepted": true}}})
	check(t, os.WriteFile(filepath.Join(d.Home, ".claude.json"), config, 0o600))
	s, id := d.begun("claude-code")
	rewind := func(desk screen, word string) {
		desk.await("Noted.")
		desk.write("/rewind")
		desk.press("Enter", "(current)")
		desk.pressUntil("Up", "the choice", func() bool { return !strings.Contains(desk.text(), "❯ (current)") })
		desk.press("Enter", "Restore conversation")
		desk.await("│ " + word)
		desk.confirm("Restore conversation")
	}

	// With the server away, its agent outlives the terminal, and is the last to write to the file.
	d.Stop(syscall.SIGKILL)
	desk := d.open(d.bin, "--resume", id)
	rewind(desk, "bison")
	desk.say("camel")
	desk.say("dingo")
	desk.quit()
	d.Start()
	d.agrees(s, "alpaca", "camel", "dingo", "eland")
	awaitRewound(s, "bison")

	tail, err := d.Run("tail", s.ID)
	check(t, err)
	_, after, _ := strings.Cut(tail, "> bison")
	between, _, _ := strings.Cut(after, "> camel")
	equal(t, "whether tail marks the turn", strings.Contains(between, "The turn above was rewound"), true)
	export, err := d.Run("export", s.ID)
	check(t, err)
	for line := range strings.Lines(export) {
		if strings.HasPrefix(line, "## Turn") {
			equal(t, "whether the export marks "+line, strings.Contains(line, "(rewound)"),
				strings.HasPrefix(line, "## Turn 2,"))
		}
	}
	equal(t, "whether the export says why", strings.Contains(export, "The turn above was rewound"), true)
	equal(t, "a fork of a rewound turn", d.Do("POST", s.Path+"/fork", object{"turn": 2}).Code(), agents.CodeInvalid)
	d.agrees(made(d.Server, s.Path+"/fork", object{"turn": 3}), "alpaca", "camel", "heron")

	// With the server there, its agent gives way unasked, even with work that would have it speak again. What follows a
	// /clear is another conversation.
	s.Change(object{"mode": "yolo"})
	s.Send(agenttest.Prompt("newt", step{Call: agenttest.Call{Run: "tail -f /dev/null", Background: true}},
		step{Text: "Noted."}))
	s.Await("background work", func(state agents.Session) bool { return len(state.Tasks) == 1 && !state.Running() })
	desk = d.open(d.bin, "--resume", id)
	rewind(desk, "newt")
	desk.say("ferret")
	s.Await("the agent to give way", func(state agents.Session) bool { return state.Process == agents.ProcessParked })
	desk.write("/clear")
	desk.pressUntil("Enter", "an empty screen", func() bool { return !strings.Contains(desk.text(), "ferret") })
	desk.say("bison, again")
	desk.quit()
	d.agrees(s, "alpaca", "camel", "dingo", "eland", "ferret", "gecko")
	awaitRewound(s, "bison", "newt")

	// A terminal that opens during a turn goes on from the part that was stored by then.
	s.Send(agenttest.Prompt("koala", step{Gate: "late", More: "Missed."}))
	perchtest.Await(t, "the turn", func() bool { return d.model.Reached("late") })
	desk = d.open(d.bin, "--resume", id)
	desk.await("koala")
	d.model.Release("late")
	s.AwaitRest()
	desk.say("lemur")
	desk.quit()
	d.agrees(s, "alpaca", "camel", "dingo", "eland", "ferret", "gecko", "koala", "lemur", "moose")
	awaitRewound(s, "bison", "newt", "koala")
	equal(t, "whether the model got the reply", d.model.Requests("moose")[0].Says("Missed.", agenttest.RoleModel),
		false)

	// The desk's next visit resumes what the last one left, though the server's agent wrote after it.
	d.Stop(syscall.SIGKILL)
	desk = d.open(d.bin, "--resume", id)
	rewind(desk, "moose")
	desk.write("/compact")
	desk.press("Enter", "Compacted")
	desk.quit()
	d.Start()
	awaitRewound(s, "bison", "newt", "koala", "moose")
	desk = d.resume(s)
	desk.await("Compacted")
	desk.say("ibis")
	desk.quit()
	equal(t, "what the model got at the desk after a compaction", d.sent("ibis"), []string{})
	d.compacted(s, "ibis")
}

// compacted checks that the chat shows one compaction, and that the model gets nothing from before it.
func (d desk) compacted(s perchtest.Session, since ...string) {
	d.T.Helper()
	phone(s, "jackal")
	events := s.Events()
	at := slices.IndexFunc(events, func(e agents.Event) bool { return e.Kind == "compacted" })
	if at < 0 {
		d.T.Fatal("the chat shows no compaction")
	}
	later := slices.DeleteFunc(prompts(d.T, events[at:]), func(word string) bool { return word == "/compact" })
	equal(d.T, "the chat after the compaction", later, append(since, "jackal"))
	equal(d.T, "compactions",
		len(slices.DeleteFunc(events, func(e agents.Event) bool { return e.Kind != "compacted" })), 1)
	request := d.model.Requests("jackal")[0]
	equal(d.T, "whether the model got a summary", request.Says("summary", agenttest.RoleUser), true)
	for _, word := range since {
		equal(d.T, "whether the model got "+word, request.Says(word), true)
	}
}

// newCodexDesk gives the same settings to the default home and to any others.
func newCodexDesk(t *testing.T, others ...string) desk {
	d := newDesk(t, "CODEX_BIN", (*agenttest.Model).Codex)
	homes := append([]string{agents.Getenv(d.Env, "CODEX_HOME")}, others...)
	config, err := os.ReadFile(filepath.Join(homes[0], "config.toml"))
	check(t, err)
	// Its daemon would outlive the test.
	config = fmt.Appendf(nil, "features.daemon_auto_start = false\n%s\n[projects.%q]\ntrust_level = \"trusted\"\n",
		config, d.dir)
	for _, home := range homes {
		check(t, os.WriteFile(filepath.Join(home, "config.toml"), config, 0o600))
	}
	return d
}

func TestCodexAtTheDesk(t *testing.T) {
	t.Parallel()
	other := t.TempDir()
	d := newCodexDesk(t, other)
	_, err := d.Run("account", "add", "other", "--agent", "codex", "--dir", other, "--no-login")
	check(t, err)
	s, id := d.begun("codex")
	rewind := func(desk screen) {
		desk.await("Noted.")
		desk.press("Escape", "esc again")
		desk.press("Escape", "Browsing transcript")
		desk.confirm("Browsing transcript")
		desk.await("Conversation reverted")
	}

	// Codex keeps a terminal from writing while the server's agent lives.
	desk := d.open(d.bin, "resume", id)
	desk.await("open in another app")
	desk.tmux("kill-server")
	perchtest.Await(t, "the handoff", func() bool { return d.Do("POST", s.Path+"/terminal", nil).Code() == "" })

	desk = d.resume(s)
	rewind(desk)
	desk.say("camel")
	desk.say("dingo")
	d.Restart(syscall.SIGKILL)
	desk.quit()
	d.agrees(s, "alpaca", "camel", "dingo", "eland")
	awaitRewound(s, "bison")

	// An account that has known the conversation from before a rewind must not bring the rewound turn back.
	s.Change(object{"account": "other"})
	desk = d.resume(s)
	rewind(desk)
	desk.quit()
	s.Change(object{"account": "default"})
	s.Send(say("ferret"))
	stale := s.Await("the refusal", func(state agents.Session) bool {
		return len(state.Pauses) == 1 && state.Pauses[0].Code == agents.CodeResumeFailed
	})
	equal(t, "its remedy", stale.Pauses[0].Remedy, "Go on with that account, or start afresh.")
	equal(t, "requests under the stale account", len(d.model.Requests("ferret")), 0)
	d.Call("POST", s.Path+"/stop", nil, nil)
	s.Change(object{"account": "other"})
	d.agrees(s, "alpaca", "camel", "dingo", "ferret")
	awaitRewound(s, "bison", "eland")
	equal(t, "Recent, to which a rewind adds nothing", recent(d.Server), []string{})
	equal(t, "the transcript", prompts(t, page(d.Server, id, "").Events),
		[]string{"alpaca", "camel", "dingo", "ferret"})
	d.agrees(made(d.Server, s.Path+"/fork", object{"turn": 3}), "alpaca", "camel", "heron")

	desk = d.resume(s)
	desk.await("Noted.")
	desk.write("/compact")
	desk.press("Enter", "Context compacted")
	desk.quit()
	d.compacted(s)
}

func TestOpenCodeAtTheDesk(t *testing.T) {
	t.Parallel()
	d := newDesk(t, "OPENCODE_BIN", (*agenttest.Model).OpenCode)
	s, id := d.begun("opencode")
	undo := func(desk screen) {
		desk.await("Noted.")
		desk.write("/undo")
		desk.confirm("/undo")
		desk.await("1 message reverted")
	}

	desk := d.open(d.bin, "--session", id)
	undo(desk)
	desk.say("camel")
	desk.say("dingo")
	desk.quit()
	d.Restart(syscall.SIGKILL)
	d.agrees(s, "alpaca", "camel", "dingo", "eland")
	awaitRewound(s, "bison")

	// An undo that no prompt follows leaves its messages in the database.
	desk = d.resume(s)
	undo(desk)
	desk.quit()
	d.agrees(s, "alpaca", "camel", "dingo", "ferret")
	awaitRewound(s, "bison", "eland")
}

// Codex takes a prompt that is typed during a turn into that turn, and copies only whole turns.
func TestAForkEndsBeforeAPromptThatJoinedItsTurn(t *testing.T) {
	t.Parallel()
	d := newCodexDesk(t)
	s, id := d.begun("codex")
	desk := d.resume(s)
	desk.await("Noted.")
	desk.write(agenttest.Prompt("camel", step{Gate: "typing", More: "Noted."}))
	desk.pressUntil("Enter", "the turn", func() bool { return d.model.Reached("typing") })
	desk.say("dingo")
	d.model.Release("typing")
	desk.quit()

	d.agrees(made(d.Server, s.Path+"/fork", object{"turn": 3}), "alpaca", "bison", "camel", "eland")
	d.agrees(made(d.Server, s.Path+"/fork", object{"turn": 4}), "alpaca", "bison", "camel", "dingo", "ferret")
	events := page(d.Server, id, "").Events
	camel := slices.IndexFunc(events, func(e agents.Event) bool {
		return slices.Equal(prompts(t, []agents.Event{e}), []string{"camel"})
	})
	equal(t, "a fork of the transcript there",
		d.Do("POST", historyPath+id+"/fork", object{"turn": events[camel].Turn}).Code(), agents.CodeUnsupported)
}
