package claude_test

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"perch/agents"
	"perch/agents/agenttest"
	"perch/agents/claude"
	"perch/agents/tools"
	"perch/node/nodetest/perchtest"
)

func (c chat) told(text string) (count int) {
	for _, notice := range perchtest.Payloads[agents.Notice](c.Session) {
		if strings.Contains(notice.Detail, text) {
			count++
		}
	}
	return count
}

func TestServersAndBrokenSettings(t *testing.T) {
	model := agenttest.Start(t)
	server := perchtest.New(t, perchtest.Options{Env: model.Claude(t)})
	program, script := agenttest.MCPServer(t)
	config, _ := json.Marshal(object{"mcpServers": object{
		"desk": object{"command": program, "args": []string{script}, "alwaysLoad": true},
		"gone": object{"command": "/no/such"},
	}})
	settings := filepath.Join(server.Home, ".claude/settings.json")
	write(t, filepath.Join(server.Home, ".claude.json"), string(config))
	write(t, settings, `{"permissions": {"deny": ["Bash"],}}`)
	write(t, filepath.Join(server.Home, ".claude/CLAUDE.md"), "Be brief.")
	write(t, filepath.Join(server.Home, ".claude/skills/wave/SKILL.md"), "---\ndescription: Waves\n---\nWave.")
	server.Start()
	c := chat{server.NewSession(object{"mode": "yolo"}), model}
	run := func(want string, args ...string) {
		t.Helper()
		if out, _ := server.Run(args...); !strings.Contains(out, want) {
			t.Fatalf("%v: no %q in %s", args, want, out)
		}
	}
	asking := func(kind string) step {
		return step{Call: call{Tool: "mcp__desk__ask", Input: object{"kind": kind}}}
	}
	c.Send(agenttest.Prompt("Ask.", asking("form"), asking("confirm"), asking("link")))
	c.AwaitAsk()
	run("at most 9", "approve", c.ID, "--answer=staging", "--answer=12", "--answer=", "--answer=")
	run("Where to?", "approve", c.ID, "--answer=Staging", "--answer= 2", "--answer=yes", "--answer=")
	c.AwaitAsk()
	run("Deploy now?", "deny", c.ID)
	c.AwaitAsk()
	run("https://example.com/sign-in", "approve", c.ID)
	c.AwaitRest()
	for _, want := range []string{`{"notify":true,"replicas":2,"target":"staging"}`, `"decline"`} {
		if !c.lastRequest().Says(want, agenttest.RoleResult) {
			t.Errorf("the server never got %s", want)
		}
	}
	for _, want := range []string{"gone: failed: ENOENT", "wave", ".claude/CLAUDE.md"} {
		run(want, "tools", c.ID)
	}
	run("desk: connected", "tools", c.ID, "--reconnect", "desk")
	run("no MCP server", "tools", c.ID, "--disable", "other")
	run("desk: off", "tools", c.ID, "--disable", "desk")
	// A resumed conversation still describes the tools to the model, so only a call shows that the server is gone.
	c.Run(agenttest.Prompt("Again.", step{Call: call{Tool: "mcp__desk__greet", Input: object{"name": "Ada"}}}))
	perchtest.Await(t, "a live report", func() bool {
		var found tools.SessionTools
		server.Call("GET", "/api/v1/sessions/"+c.ID+"/tools", nil, &found)
		return found.Live
	})
	if result := last[agents.ToolFinished](c); !result.Failed || strings.Contains(result.Output.Text, "Hello") {
		t.Errorf("a server that is off answered: %+v", result)
	}
	if c.told(`"gone" did not start: ENOENT`) != 1 || c.told(settings) == 0 {
		t.Errorf("notices %+v", perchtest.Payloads[agents.Notice](c.Session))
	}
	run("cannot use "+settings, "doctor")
}

func TestHooksAndAWorktree(t *testing.T) {
	model := agenttest.Start(t)
	server := perchtest.New(t, perchtest.Options{Env: model.Claude(t)})
	write(t, filepath.Join(server.Home, ".claude/settings.json"), `{"hooks": {
		"Stop": [{"hooks": [{"type": "command", "command": "exit 1"}]}],
		"PostToolUse": [{"matcher": "Read",
			"hooks": [{"type": "command", "command": "echo '{\"continue\":false}'"}]}]}}`)
	server.Start()
	dir := t.TempDir()
	git := exec.Command("sh", "-c", "git init -q && git -c user.name=a -c user.email=a@b commit -q --allow-empty -m a")
	git.Dir, git.Env = dir, []string{"PATH=/usr/bin:/bin"}
	if out, err := git.CombinedOutput(); err != nil {
		t.Fatal(err, string(out))
	}
	c := chat{server.NewSession(object{"mode": "accept_edits", "dir": dir}), model}
	c.Change(object{"allowlist": []object{{"tool": "EnterWorktree"}}})
	state := c.Run(agenttest.Prompt("Move.", step{Call: call{Tool: "EnterWorktree", Input: object{"name": "side"}}},
		step{Call: call{Write: "new.txt", Content: "new"}}))
	if !strings.HasSuffix(state.Spec.Dir, "/worktrees/side") || !exists(filepath.Join(state.Spec.Dir, "new.txt")) {
		t.Fatalf("the session is in %s", state.Spec.Dir)
	}
	perchtest.Await(t, "the changed files", func() bool {
		return strings.Contains(fmt.Sprint(perchtest.Payloads[agents.FilesChanged](c.Session)), "new.txt")
	})
	if c.told("stop hook") != 1 || c.told("ctrl+") != 0 {
		t.Errorf("notices %+v", perchtest.Payloads[agents.Notice](c.Session))
	}
	if out, err := server.Run("stop", "--all"); err != nil {
		t.Fatal(err, out)
	}
	c.Send(agenttest.Prompt("Read.", step{Call: call{Read: "new.txt"}}))
	turn := c.AwaitRest().Turn
	if turn.Problem == nil || turn.Problem.Code != "hook_stopped" || !c.lastRequest().Says("Move.") {
		t.Errorf("turn %+v, problem %v", turn, turn.Problem)
	}
}

func TestOlderVersionsAndOneModelsQuota(t *testing.T) {
	const greeting = `{"type":"control_response","response":{"subtype":"success","request_id":"perch-1","response":{}}}`
	start := func(confined bool) *recorder {
		r := &recorder{t: t, launch: agents.Launch{Run: "run", Confined: confined}}
		r.do(func(c agents.Conversation) { c.Start(r) })
		r.read(greeting)
		return r
	}
	if r := start(true); r.ready || r.failure.Code != agents.CodeTooOld {
		t.Errorf("a guard that cannot block was run: %v", r.failure)
	}
	if !agents.Older("2.1.99 (Claude Code)", claude.New().Info().MinVersion) {
		t.Error("2.1.99 counts as new enough")
	}
	r, begin := start(false), `{"type":"system","subtype":"init"}`
	r.read(begin, `{"type":"result","modelUsage":{"m":{"inputTokens":5,"costUSD":1}}}`,
		begin, `{"type":"system","subtype":"vcs_state_changed"}`, `{"type":"novelty"}`,
		`{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","rateLimitType":"seven_day_opus"}}`,
		`{"type":"result","is_error":true,"api_error":"usage_limit_reached",`+
			`"modelUsage":{"m":{"inputTokens":9,"costUSD":3}}}`)
	ended, limits := emitted[*agents.TurnEnded](r)[1], emitted[*agents.LimitsReported](r)[0]
	if *ended.CostUSD != 2 || ended.Problem.Code != agents.CodeModelSpent || limits.Spent ||
		limits.SpentModel != "Opus" || len(emitted[*agents.Notice](r)) > 0 {
		t.Errorf("ended %+v, limits %+v, notices %v", ended, limits, emitted[*agents.Notice](r))
	}
}
