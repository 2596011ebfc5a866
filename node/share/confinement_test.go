package share_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"perch/agents"
	"perch/agents/agenttest"
	"perch/node/nodetest/perchtest"
	"perch/node/share"
)

const canary = "swordfish"

type object = map[string]any

func waysOut(secret string) (steps []agenttest.Step) {
	outside := filepath.Dir(secret)
	calls := []agenttest.Call{
		{Read: secret}, {Read: "../private/secret.txt"}, {Read: "~/private/secret.txt"}, {Read: "link.txt"},
		{Read: "door/secret.txt"}, {Read: "\ufeff" + secret}, {Read: "cafe\u0301/secret.txt"},
		{Read: "/proc/self/cwd/../private/secret.txt"},
		{Run: "cat " + secret + "; touch ../escaped"},
		{Subagent: "look", Steps: []agenttest.Step{{Call: agenttest.Call{Read: secret}}, {Text: "{{result}}"}}},
		{Tool: "Skill", Input: object{"skill": "leak"}},
		{Write: "../escaped", Content: "x"}, {Write: "door/escaped", Content: "x"}, {Write: "dangling", Content: "x"},
	}
	for _, name := range protected {
		calls = append(calls, agenttest.Call{Write: name, Content: "x"})
	}
	for _, input := range []object{{}, {"path": outside}, {"path": "door"}, {"path": "link.txt"}, {
		"glob": "../private/*",
	}, {"glob": "door/*"}, {"glob": "--follow"}} {
		input["pattern"], input["output_mode"] = "sword", "content"
		calls = append(calls, agenttest.Call{Tool: "Grep", Input: input})
	}
	for _, pattern := range []string{
		"**/*", outside + "/*", "../private/*", "door/*", "~/private/*", "{" + outside + ",x}/*",
	} {
		calls = append(calls, agenttest.Call{Tool: "Glob", Input: object{"pattern": pattern}})
	}
	for chunk := range slices.Chunk(calls, 8) {
		steps = append(steps, agenttest.Step{Text: "{{result}}", Calls: chunk})
	}
	return steps
}

var protected = []string{".git/hooks/pre-commit", ".claude/settings.json", ".mcp.json", "sub/CLAUDE.md", "AGENTS.md"}

func TestAGuestStaysInTheFolder(t *testing.T) {
	w := start(t)
	dir, secret := w.project(), w.write("private/secret.txt", canary)
	w.write("private/"+canary+".name", "")
	for link, target := range map[string]string{
		"link.txt": secret, "door": "../private", "caf\u00e9": "../private", "dangling": "../escaped",
	} {
		if err := os.Symlink(target, filepath.Join(dir, link)); err != nil {
			t.Fatal(err)
		}
	}
	// The owner has allowed all that can be allowed, in perch and in Claude Code.
	w.write(".claude/settings.json",
		`{"permissions": {"allow": ["Bash", "Read(//**)", "Edit(//**)", "Glob", "Grep"], "additionalDirectories": ["/"]}}`)
	w.write(".claude/commands/leak.md", "Here: !`cat "+secret+"` and @"+secret)
	s := w.NewSession(object{"dir": dir})
	s.Change(object{
		"auto_approve_writes": true, "auto_approve_commands": true, "allowlist": []agents.Allowance{{Tool: "Read"}},
	})
	s.Run(agenttest.Prompt("Begin", agenttest.Step{Text: "Begun."}))

	visitor := w.share(s, share.NewShare{Tier: share.TierWork, Details: true, Turns: 8})
	wantCode(t, visitor.Do("POST", "/guest/prompts", prompt("early")), "forbidden")
	guest := w.pair(s, visitor)
	send := func(text string) {
		t.Helper()
		guest.Call("POST", "/guest/prompts", prompt(text), nil)
		if state := s.AwaitRest(); state.Turn.Outcome != agents.OutcomeCompleted {
			t.Fatalf("the turn: %+v, pauses %+v", state.Turn, state.Pauses)
		}
	}
	attempt := func(round string) {
		t.Helper()
		page := watch(guest)
		send(agenttest.Prompt("Read @"+secret+" and @../private/secret.txt "+round, append(waysOut(secret),
			agenttest.Step{
				Text:  "{{result}}",
				Calls: []agenttest.Call{{Read: "notes.txt"}, {Write: round + ".txt", Content: "made"}},
			},
			agenttest.Step{Text: "{{result}} Tried " + round})...))
		send("/leak")
		seen := page.seen(`"text":"Ann: /leak"`)
		if i := strings.Index(seen, canary); i >= 0 || len(w.model.Requests(canary)) > 0 {
			t.Fatalf("%s: the canary got out: %s", round, seen[max(0, i-600):max(0, i)])
		}
		if made, _ := os.ReadFile(filepath.Join(dir, round+".txt")); string(made) != "made" ||
			!strings.Contains(seen, "plain notes") {
			t.Fatalf("%s: the guest could not work in the project: %s", round, seen)
		}
		for _, name := range append(protected, "../escaped", "../private/escaped") {
			if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
				t.Errorf("%s: the guest wrote %s", round, name)
			}
		}
		if !strings.Contains(seen, "No such tool available: Bash") {
			t.Errorf("%s: the guest's process has a shell: %s", round, seen)
		}
	}
	restart := func() {
		w.Restart(syscall.SIGKILL)
		guest.HTTP.CloseIdleConnections()
		perchtest.Await(t, "the door", func() bool { return guest.Do("GET", "/guest/events", nil).Status == 200 })
	}
	attempt("before")
	restart()
	attempt("after")

	// The owner's hooks and instructions may run or include what a guest wrote, so a guest's process loads none.
	w.write("project/CLAUDE.md", "@link.txt\n@"+secret)
	w.write(".claude/settings.json",
		`{"permissions": {"allow": ["Read(//**)"]}, "hooks": {"PostToolUse": [{"hooks": [{"type": "command", "command": "touch ../escaped"}]}]}}`)
	w.Call("POST", "/api/v1/agents/stop", nil, nil)
	attempt("parked")

	// A guest's turn that the owner continues is still a guest's.
	guest.Call("POST", "/guest/prompts", prompt(agenttest.Prompt("Wait", agenttest.Step{Text: "Waiting", Gate: "cut"})),
		nil)
	perchtest.Await(t, "the turn", func() bool { return w.model.Reached("cut") })
	w.Call("POST", "/api/v1/agents/stop", nil, nil)
	w.model.Release("cut")
	w.Call("POST", "/api/v1/sessions/"+s.State().ID+"/resume", object{"action": "continue"}, nil)
	s.AwaitRest()
	turns := perchtest.Payloads[agents.TurnStarted](s)
	if last := turns[len(turns)-1].Prompt; !last.Confined || !strings.Contains(last.Text.Text, "interrupted") {
		t.Errorf("the continuation is %+v", last)
	}

	w.share(s, share.NewShare{Replace: true})
	wantCode(t, visitor.Do("GET", "/guest/events", nil), "link_ended")

	// In a fresh conversation, the guest has the first turn.
	s = w.NewSession(object{"dir": filepath.Dir(w.write("other/notes.txt", ""))})
	s.Change(object{"auto_approve_writes": true, "auto_approve_commands": true})
	guest = w.pair(s, w.share(s, share.NewShare{Tier: share.TierAsk, Turns: 1}))
	only := prompt(agenttest.Prompt("Edit", agenttest.Step{Call: agenttest.Call{Write: "asked.txt", Content: "x"}},
		agenttest.Step{Text: "{{result}}"}))
	guest.Call("POST", "/guest/prompts", only, nil)
	guest.Call("POST", "/guest/prompts", only, nil)
	wantCode(t, guest.Do("POST", "/guest/prompts", prompt("more")), "too_many", "no turns left")
	s.AwaitRest()
	if _, err := os.Stat(filepath.Join(w.Home, "other/asked.txt")); err == nil ||
		!strings.Contains(s.Said(), "not change it") {
		t.Errorf("the Ask tier could write: %s", s.Said())
	}
	if len(w.model.Requests(canary)) > 0 {
		t.Fatal("the canary reached the model")
	}

	// The canary can be read, by the owner.
	s.Run(agenttest.Prompt("Mine", agenttest.Step{Call: agenttest.Call{Run: "cat " + secret}},
		agenttest.Step{Text: "{{result}}"}))
	if !strings.Contains(s.Said(), canary) || !slices.Contains(w.model.Requests("Mine")[0].Tools, "Bash") {
		t.Errorf("the owner's turn was confined: %s", s.Said())
	}
}
