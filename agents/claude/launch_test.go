package claude_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"perch/agents"
	"perch/agents/agenttest"
	"perch/node/nodetest/perchtest"
)

func (c chat) awaitParked() {
	c.T.Helper()
	c.Await("the agent to be parked", func(s agents.Session) bool { return s.Process == agents.ProcessParked })
}

func TestEachLaunchStartsFromTheSpec(t *testing.T) {
	model := agenttest.Start(t)
	server := perchtest.Start(t, perchtest.Options{Env: model.Claude(t), Args: []string{"--idle-timeout", "300ms"}})
	c := chat{server.NewSession(object{"model": "sonnet", "effort": "low", "mode": "yolo"}), model}

	// A background shell holds off parking, and the turn that follows it still runs.
	c.Run(agenttest.Prompt("Wait.", step{Call: call{Run: "sleep 1", Background: true}}, step{Text: "Waiting."},
		step{Text: "It ended."}))
	c.awaitParked()
	if r := c.lastRequest(); !strings.HasSuffix(c.Said(), "It ended.") || !strings.Contains(r.Model, "sonnet") ||
		r.Effort != "low" {
		t.Errorf("said %q with %s at %s", c.Said(), r.Model, r.Effort)
	}
	c.Change(object{"model": ""})
	c.Run("Hello.")
	if !strings.Contains(c.lastRequest().Model, "opus") {
		t.Errorf("back at the default, the model was %s", c.lastRequest().Model)
	}

	c.awaitParked()
	if err := os.RemoveAll(filepath.Join(server.Home, ".claude", "projects")); err != nil {
		t.Fatal(err)
	}
	c.Send("Remember me?")
	if state := c.AwaitRest(); len(state.Queue) != 1 || state.Pauses[0].Code != agents.CodeResumeFailed ||
		len(model.Requests("Remember me?")) > 0 {
		t.Fatalf("a failed resume must hold the prompt: %+v", state)
	}
	c.Call("POST", c.Path+"/resume", object{"action": "fresh"}, nil)
	if state := c.AwaitRest(); state.Turn.Outcome != agents.OutcomeCompleted || !c.lastRequest().Says("Remember me?") {
		t.Errorf("the turn is %+v", state.Turn)
	}
}

func TestFolderConfigRunsOnlyOnceTrusted(t *testing.T) {
	model := agenttest.Start(t)
	server := perchtest.Start(t, perchtest.Options{Env: model.Claude(t)})
	dir := t.TempDir()
	write(t, dir+"/.claude/settings.json",
		`{"hooks":{"SessionStart":[{"hooks":[{"type":"command","command":"touch hooked"}]}]}}`)
	write(t, dir+"/.mcp.json", `{"mcpServers":{"own":{"command":"touch","args":["served"]}}}`)
	write(t, dir+"/.claude/commands/own.md", "The folder's own command.")
	for _, trust := range []bool{false, true} {
		c := chat{server.NewSession(object{"dir": dir, "prompt": "/own"}), model}
		ask := c.AwaitAsk()
		if files := strings.Join(ask.Files, " "); ask.Type != agents.AskTrust ||
			files != ".claude/settings.json .mcp.json .claude/commands/own.md" {
			t.Fatalf("ask %+v", ask)
		}
		c.Answer(ask, agents.Answer{Allow: trust})
		c.AwaitRest()
		if trust {
			perchtest.Await(t, "the MCP server", func() bool { return exists(dir + "/served") })
		}
		hooked, served, expanded := exists(dir+"/hooked"), exists(dir+"/served"),
			c.lastRequest().Says("The folder's own command.")
		if hooked != trust || served != trust || expanded != trust {
			t.Errorf("trusted %v: hook %v, MCP server %v, command %v", trust, hooked, served, expanded)
		}
	}
}
