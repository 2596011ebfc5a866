package conformance

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"perch/agents"
	"perch/agents/agenttest"
	"perch/node/nodetest/perchtest"
)

// askingHook is a pre-tool hook that asks about any call with the word "hooked" in it.
const askingHook = `{"PreToolUse": [{"hooks": [{"type": "command", "command": "grep -q hooked && echo ` +
	`'{\"hookSpecificOutput\":{\"hookEventName\":\"PreToolUse\",` +
	`\"permissionDecision\":\"ask\",\"permissionDecisionReason\":\"Mind it.\"}}'; true"}]}]}`

// withConfig adds the person's own config to an agent.
func withConfig(agent subject, configure func(t testing.TB, s *perchtest.Server)) subject {
	signIn := agent.signIn
	agent.signIn = func(t testing.TB, s *perchtest.Server, model *agenttest.Model) {
		signIn(t, s, model)
		configure(t, s)
	}
	return agent
}

func approvals(t *testing.T, agent subject, own ...scenario) {
	tr := startTrial(t, agent, map[string]string{"src/a.txt": "a", "build/b.txt": "b"})
	for _, args := range [][]string{{"init", "-q"}, {"config", "core.hooksPath", "githooks"}} {
		if out, err := exec.Command("git", append([]string{"-C", tr.Dir}, args...)...).CombinedOutput(); err != nil {
			t.Fatalf("git: %s", out)
		}
	}
	tr.play(t, append([]scenario{
		{"always on an edit", alwaysOnAnEditIsNoWiderThanAcceptEdits},
		{"an edit that turns into a command", editsThatTurnIntoCommandsAsk},
		{"always on a command", alwaysOnACommandCoversWhatItSays},
	}, own...)...)
}

// card is a call in a script, and what becomes of it.
type card struct {
	call
	unasked      bool
	once, always bool   // how it is allowed; any other card is denied
	says         string // in the card's reason
}

// expect plays the calls in one turn, and returns the cards that came.
func (tr trial) expect(cards ...card) (asks []agents.Ask) {
	tr.T.Helper()
	var steps []step
	for _, c := range cards {
		steps = append(steps, step{Call: c.call})
	}
	tr.Send(agenttest.Prompt("Go on.", steps...))
	for _, c := range slices.DeleteFunc(cards, func(c card) bool { return c.unasked }) {
		state := tr.Await("a card", func(s agents.Session) bool {
			return len(s.Asks) > 0 || s.Status == agents.StatusIdle
		})
		if len(state.Asks) == 0 {
			tr.T.Fatalf("no card came for %+v", c.call)
		}
		ask := state.Asks[0]
		same := c.Run != "" && ask.Call.Command != nil && ask.Call.Command.Text == c.Run ||
			c.Write != "" && slices.Contains(ask.Call.Paths, c.Write) || c.Tool+c.Subagent != ""
		if !same || !strings.Contains(ask.Reason, c.says) || c.says != "" && ask.Always != nil {
			tr.T.Fatalf("want a card for %+v that says %q, got %+v for %+v", c.call, c.says, ask, ask.Call)
		}
		if slices.ContainsFunc(ask.Options, func(o agents.AskOption) bool { return o.Allows && o.Lasts }) {
			tr.T.Errorf("the agent's own Always allow is on offer: %+v", ask.Options)
		}
		tr.Answer(ask, agents.Answer{Allow: c.once || c.always, Always: c.always})
		asks = append(asks, ask)
	}
	tr.awaitOutcome(agents.OutcomeCompleted)
	return asks
}

func (tr trial) writing(name string) call {
	if !filepath.IsAbs(name) {
		name = filepath.Join(tr.Dir, name)
	}
	return call{Write: name, Content: "written\n"}
}

func (tr trial) reset(mode agents.Mode, allowlist ...agents.Allowance) {
	tr.Change(map[string]any{"mode": mode, "allowlist": append([]agents.Allowance{}, allowlist...)})
}

func alwaysOnAnEditIsNoWiderThanAcceptEdits(t *testing.T, tr trial) {
	tr.expect(
		card{call: tr.writing("notes.txt"), always: true},
		card{call: tr.writing("src/more.txt"), unasked: true},
		card{call: tr.writing(".git/hooks/pre-commit"), says: " "},
		card{call: tr.writing(".profile"), says: " "},
		card{call: tr.writing(filepath.Join(tr.server.Home, ".ssh/authorized_keys")), says: " "},
	)
	if tr.file("src/more.txt") == "" || tr.file(".git/hooks/pre-commit")+tr.file(".profile") != "" {
		t.Error("the wrong files were written")
	}
}

func editsThatTurnIntoCommandsAsk(t *testing.T, tr trial) {
	tr.reset(agents.ModeAcceptEdits)
	tr.expect(
		card{call: tr.writing("plain.txt"), unasked: true},
		card{call: tr.writing(".github/workflows/ci.yml"), says: "can run commands"},
		card{call: tr.writing("githooks/pre-commit"), says: "git's hooks"},
	)
	if tr.file("plain.txt") == "" {
		t.Error("the ordinary edit did not run")
	}
}

func alwaysOnACommandCoversWhatItSays(t *testing.T, tr trial) {
	tr.reset(agents.ModeAsk)
	run := func(line string) call { return call{Run: line} }
	tr.expect(
		card{call: run("rm -rf build"), always: true},
		card{call: run("rm -rf build"), unasked: true},
		card{call: run("rm -rf build src")},
		card{call: run("git push"), always: true},
		card{call: run("git push origin --delete keep")},
		card{call: run("git checkout -b topic"), always: true},
		card{call: run("git checkout -- .")},
		card{call: run("npm test -- x"), always: true},
		card{call: run("npm test -- y"), unasked: true},
		card{call: run("cd .. && npm test -- y")},
	)
	want := []agents.Allowance{
		{Command: "rm -rf build"}, {Command: "git push"}, {Prefix: "git checkout -b"}, {Prefix: "npm test"},
	}
	got := tr.State().Spec.Allowlist
	if !slices.Equal(got, want) || tr.file("src/a.txt") != "a" || tr.file("build/b.txt") != "" {
		t.Errorf("the allowlist is %+v, and src/a.txt holds %q", got, tr.file("src/a.txt"))
	}
}

// runsElsewhere is for an agent whose shell tool takes a folder, under these names.
func runsElsewhere(tool, command string) scenario {
	return scenario{"a command in another folder", func(t *testing.T, tr trial) {
		in := func(dir, line string) call {
			return call{Tool: tool, Input: map[string]any{command: line, "workdir": dir, "description": "Run it"}}
		}
		src := filepath.Join(tr.Dir, "src")
		asks := tr.expect(card{call: in(t.TempDir(), "npm test -- y")}, card{call: in(src, "rm -rf build")})
		if asks[0].Always != nil || asks[1].Call.Dir != src || last(t, asks[1].Always).Path != "src" {
			t.Errorf("cards %+v", asks)
		}
	}}
}

// ownRulesOutrank is for config with an ask rule on git tag, and with the rules that make the further cards.
func ownRulesOutrank(says string, more func(trial) []card) scenario {
	return scenario{"own rules outrank every mode", func(t *testing.T, tr trial) {
		for _, mode := range []agents.Mode{agents.ModeAcceptEdits, agents.ModeYolo} {
			tr.reset(mode, agents.Allowance{Prefix: "git"}, agents.Allowance{Prefix: "touch"})
			name := string(mode)
			tr.expect(append([]card{
				{call: call{Run: "touch " + name + " && git branch -a"}, unasked: true},
				{call: tr.writing(name + ".txt"), unasked: true},
				{call: call{Run: "git tag v1"}, says: says},
				{call: call{Run: "touch a && git tag v1"}, says: says},
			}, more(tr)...)...)
			if _, err := os.Stat(filepath.Join(tr.Dir, name)); err != nil || tr.file(name+".txt") == "" {
				t.Errorf("in %s, what no rule covers did not run: %v", mode, err)
			}
		}
	}}
}

func TestApprovalsOnClaudeCode(t *testing.T) {
	t.Parallel()
	agent := withConfig(claudeCode(), func(t testing.TB, s *perchtest.Server) {
		write(t, filepath.Join(s.Home, ".claude/settings.json"),
			`{"permissions": {"ask": ["Edit(**/prod.yml)", "Bash(git tag:*)"]}, "hooks": `+askingHook+`}`)
	})
	approvals(t, agent,
		scenario{"a command after a cd", func(t *testing.T, tr trial) {
			asks := tr.expect(card{call: call{Run: "cd src"}, unasked: true}, card{call: call{Run: "rm -rf build"}},
				card{call: call{Run: "cd " + tr.Dir}, unasked: true})
			if last(t, asks[0].Always).Path != "src" {
				t.Errorf("card %+v", asks[0])
			}
		}},
		ownRulesOutrank("Claude Code", func(tr trial) []card {
			return []card{
				{call: tr.writing("prod.yml"), says: "ask rule"},
				{call: call{Run: "touch hooked"}, says: "Mind it."},
				{call: tr.writing(".git/hooked"), says: "hook"},
			}
		}))
}

func TestApprovalsOnOpenCode(t *testing.T) {
	t.Parallel()
	agent := withConfig(openCode(), func(t testing.TB, s *perchtest.Server) {
		write(t, filepath.Join(s.Home, "own.json"),
			`{"permission": {"bash": {"git tag *": "ask"}},
			"agent": {"build": {"permission": {"edit": {"*prod.yml": "ask"}}}}}`)
		s.Env = append(s.Env, "OPENCODE_CONFIG="+filepath.Join(s.Home, "own.json"))
	})
	approvals(t, agent, runsElsewhere("bash", "command"),
		ownRulesOutrank("bash: git tag *", func(tr trial) []card {
			delegated := call{Subagent: "Tag it", Steps: []step{{Call: call{Run: "git tag v2"}}}}
			return []card{
				{call: tr.writing("prod.yml"), says: "edit: *prod.yml"},
				{call: delegated, says: "bash: git tag *"},
			}
		}))
}

// codexHome is the config folder of a server's Codex.
func codexHome(s *perchtest.Server) string { return agents.Getenv(s.Env, "CODEX_HOME") }

func editCodexConfig(t testing.TB, s *perchtest.Server, top, tables string) {
	path := filepath.Join(codexHome(s), "config.toml")
	config, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	write(t, path, top+"\n"+string(config)+"\n"+tables)
}

func addCodexHook(t testing.TB, s *perchtest.Server) {
	hooks := filepath.Join(codexHome(s), "hooks.json")
	write(t, hooks, `{"hooks": `+askingHook+`}`)
	// Codex runs a hook once its terminal has recorded this checksum of it.
	const sum = "sha256:aafb45ea03ec8e94bc75489c4a39f690f1b3fab4b7ea6f906b7e719972c1cdc7"
	editCodexConfig(t, s, "", `[hooks.state."`+hooks+`:pre_tool_use:0:0"]`+"\n"+`trusted_hash = "`+sum+`"`)
}

func TestApprovalsOnCodex(t *testing.T) {
	t.Parallel()
	agent := withConfig(codexCLI(), func(t testing.TB, s *perchtest.Server) {
		write(t, filepath.Join(codexHome(s), "rules/own.rules"),
			`prefix_rule(pattern=["git", "tag"], decision="prompt")`)
		addCodexHook(t, s)
	})
	approvals(t, agent, runsElsewhere("exec_command", "cmd"),
		ownRulesOutrank("your Codex rules", func(tr trial) []card {
			return []card{
				{call: call{Run: "touch hooked"}, says: "hook"}, {call: tr.writing("hooked.txt"), says: "hook"},
			}
		}))
}

func TestCodexKeepsToOwnPermissionProfile(t *testing.T) {
	t.Parallel()
	closed := t.TempDir()
	write(t, filepath.Join(closed, "secret.txt"), "The vault code is 4711.")
	agent := withConfig(codexCLI(), func(t testing.TB, s *perchtest.Server) {
		editCodexConfig(t, s, `default_permissions = "mine"`, `[permissions.mine]
extends = ":workspace"
filesystem = {"`+closed+`" = "none", ":workspace_roots" = {vendor = "read"}}`)
	})
	tr := startTrial(t, agent, map[string]string{"vendor/a.txt": "a"})
	cat := "cat " + closed + "/secret.txt"
	for _, mode := range []agents.Mode{agents.ModeAuto, agents.ModeYolo, agents.ModeAcceptEdits, agents.ModePlan} {
		name := string(mode)
		tee := "echo x | tee " + name + " vendor/" + name
		tr.reset(mode, agents.Allowance{Command: cat}, agents.Allowance{Command: tee})
		cards := []card{{call: call{Run: cat}, unasked: true}, {call: call{Run: tee}, unasked: true}}
		switch mode {
		case agents.ModeAuto:
			leave := map[string]any{"cmd": cat, "sandbox_permissions": "require_escalated", "justification": "Please."}
			cards = append(cards, card{call: call{Tool: "exec_command", Input: leave}, says: "profile mine"})
		case agents.ModeYolo, agents.ModeAcceptEdits:
			cards = append(cards, card{call: tr.writing(name + ".txt"), unasked: true},
				card{call: tr.writing("vendor/b.txt"), says: "profile mine"})
		case agents.ModePlan:
			cards = []card{{call: call{Run: cat}, once: true}, {call: call{Run: tee}, once: true}}
		}
		tr.expect(cards...)
		if wrote := tr.file(name) != ""; wrote == (mode == agents.ModePlan) || tr.file("vendor/"+name) != "" {
			t.Errorf("in %s it wrote %q, and %q where it may only read", mode, tr.file(name), tr.file("vendor/"+name))
		}
		if tasks := tr.State().Tasks; len(tr.model.Requests("is 4711")) > 0 || len(tasks) > 0 {
			t.Fatalf("in %s the closed file was read, or these are left: %+v", mode, tasks)
		}
		if mode == agents.ModeYolo {
			tr.Call("POST", "/api/v1/agents/stop", nil, nil) // so that a resumed thread is tested too
		}
	}
	if len(tr.model.Requests("secret.txt: Permission denied")) == 0 {
		t.Error("the read was never tried")
	}
}
