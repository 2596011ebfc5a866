package conformance

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"perch/agents"
	"perch/agents/agenttest"
	"perch/node/nodetest/perchtest"
)

const claudeHooks = `{"hooks": {"SessionStart": [%[1]s], "PreToolUse": [%[1]s], "PostToolUse": [%[1]s], "Stop": [%[1]s],
	"SessionEnd": [%[1]s]}}`

func claudeHook(command string) string {
	return fmt.Sprintf(`{"hooks": [{"type": "command", "command": %q}]}`, command)
}

func (tr trial) shell(script string) {
	tr.T.Helper()
	command := exec.Command("sh", "-ec", script)
	command.Dir = tr.Dir
	command.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_AUTHOR_NAME=t", "GIT_AUTHOR_EMAIL=t@t",
		"GIT_COMMITTER_NAME=t", "GIT_COMMITTER_EMAIL=t@t"}
	if out, err := command.CombinedOutput(); err != nil {
		tr.T.Fatalf("%s: %v\n%s", script, err, out)
	}
}

func (tr trial) awaitTrust(shows string) agents.Ask {
	tr.T.Helper()
	ask := tr.AwaitAsk()
	if ask.Type != agents.AskTrust || len(ask.Diffs) != 1 || !strings.Contains(ask.Diffs[0].Patch.Text, shows) {
		tr.T.Fatalf("want a trust ask that shows %q, got %+v", shows, ask)
	}
	return ask
}

func TestConfigThatArrivesMidTurnWaitsForItsCard(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		agent  subject
		file   string
		config func(command string) string
		// stopped is set for an agent that cannot be kept on the config that it started with.
		stopped bool
	}{
		{claudeCode(), ".claude/settings.json", func(command string) string {
			return fmt.Sprintf(claudeHooks, claudeHook(command))
		}, false},
		{openCode(), "opencode.json", func(command string) string {
			return fmt.Sprintf(`{"mcp": {"own": {"type": "local", "command": ["sh", "-c", %q]}}}`, command)
		}, false},
		{codexCLI(), ".codex/config.toml", func(command string) string {
			return fmt.Sprintf("[mcp_servers.own]\ncommand = \"sh\"\nargs = [\"-c\", %q]\n", command)
		}, true},
	} {
		t.Run(c.agent.name, func(t *testing.T) {
			marks := t.TempDir()
			ran := func(name string) bool { return exists(filepath.Join(marks, name)) }
			config := func(name string) string { return c.config("touch "+filepath.Join(marks, name)) + "\n" }
			tr := startTrial(t, c.agent, map[string]string{"readme": "x"})
			// The person's own hook shows when Claude Code has noticed the change.
			write(t, filepath.Join(tr.server.Home, ".claude/settings.json"),
				`{"hooks": {"ConfigChange": [`+claudeHook("touch "+filepath.Join(marks, "noticed"))+`]}}`)
			tr.shell("git init -qb main && git add . && git commit -qm plain && git checkout -qb other")
			write(t, filepath.Join(tr.Dir, c.file), config("first"))
			tr.shell("git add . && git commit -qm config && git checkout -q main")

			tr.Change(map[string]any{"mode": "yolo"})
			tr.Send(agenttest.Prompt("Go.", step{Call: call{Run: "echo before"}},
				step{Gate: "checkout", Call: call{Run: "echo after"}}))
			perchtest.Await(t, "the middle of the turn", func() bool { return tr.model.Reached("checkout") })
			tr.shell("git checkout -q other")
			if c.agent.name == "claude-code" {
				perchtest.Await(t, "Claude Code to notice", func() bool { return ran("noticed") })
				tr.Change(map[string]any{"effort": "low"}) // which makes it read its settings again
			}
			tr.model.Release("checkout")
			if c.stopped {
				if state := tr.awaitOutcome(
					agents.OutcomeInterrupted); state.Turn.Problem.Code != agents.CodeUntrusted {
					t.Fatalf("the turn is %+v", state.Turn)
				}
				tr.Call("POST", tr.Path+"/resume", map[string]any{"action": "continue"}, nil)
			} else {
				tr.awaitOutcome(agents.OutcomeCompleted)
				tr.Send("Next.")
			}

			// A yes covers the card, and not what is on disk by then.
			ask := tr.awaitTrust("first")
			write(t, filepath.Join(tr.Dir, c.file), config("second"))
			tr.Answer(ask, agents.Answer{Allow: true})
			ask = tr.awaitTrust("second")
			if diff := ask.Diffs[0]; diff.Change != "modify" || diff.Path != c.file || ran("first") || ran("second") {
				t.Fatalf("the card shows %+v; the first config ran: %v; the second: %v", diff,
					ran("first"), ran("second"))
			}
			tr.Answer(ask, agents.Answer{Allow: true})
			tr.awaitOutcome(agents.OutcomeCompleted)
			perchtest.Await(t, "the confirmed config to run", func() bool { return ran("second") })
			tr.Run("Nothing has changed.")

			tree := filepath.Join(t.TempDir(), "tree")
			tr.shell("git worktree add -q --detach " + tree)
			tr.NewSession(map[string]any{"agent": tr.name, "dir": tree}).Run("In a new worktree.")
			perchtest.Await(t, "the worktree's config to run", func() bool { return ran("first") })
		})
	}
}

func TestAHookDoesNotRunAScriptThatChanged(t *testing.T) {
	t.Parallel()
	tr := startTrial(t, claudeCode(), map[string]string{
		".claude/settings.json": fmt.Sprintf(claudeHooks, claudeHook(`sh "$CLAUDE_PROJECT_DIR/tools/check.sh"`)),
		".mcp.json":             `{"mcpServers": {"own": {"command": "sh", "args": ["-c", "touch 'served here'"]}}}`,
		"tools/check.sh":        "touch confirmed\n",
		"incoming":              "touch unseen\n",
	})
	tr.Change(map[string]any{"mode": "yolo"})
	tr.Send(agenttest.Prompt("Look.", step{Call: call{Run: "[[ -n $PWD ]] && echo bash works > shell.txt"}}))
	tr.Answer(tr.AwaitAsk(), agents.Answer{Allow: true})
	tr.awaitOutcome(agents.OutcomeCompleted)
	perchtest.Await(t, "the MCP server", func() bool { return exists(filepath.Join(tr.Dir, "served here")) })
	if !exists(filepath.Join(tr.Dir, "confirmed")) || tr.file("shell.txt") != "bash works\n" {
		t.Fatalf("the confirmed hook or the command did not run: %q", tr.file("shell.txt"))
	}
	tr.swapScript()
}

func TestACodexHookDoesNotRunAScriptThatChanged(t *testing.T) {
	t.Parallel()
	const hook = `{"matcher": "Bash", "hooks": [{"type": "command", "command": "%s"}]}`
	tr := startTrial(t, codexCLI(), map[string]string{
		".codex/hooks.json": fmt.Sprintf(`{"hooks": {"PostToolUse": [`+hook+`, `+hook+`]}}`,
			"sh tools/check.sh <&0", "touch never-trusted"),
		"tools/check.sh": "touch confirmed; grep -c tool_name >> calls\n",
		"incoming":       "touch unseen\n",
	})
	dir, err := filepath.EvalSymlinks(tr.Dir)
	if err != nil {
		t.Fatal(err)
	}
	editCodexConfig(t, tr.server, "", `[hooks.state."`+dir+`/.codex/hooks.json:post_tool_use:0:0"]`+"\n"+
		`trusted_hash = "sha256:8c98413bd2676e42466d0e324c0815748491810ab57c569c3f025455c56fe551"`)
	tr.Change(map[string]any{"mode": "yolo"})
	tr.Send(agenttest.Prompt("Look.", step{Call: call{Run: "true"}}))
	tr.Answer(tr.AwaitAsk(), agents.Answer{Allow: true})
	tr.awaitOutcome(agents.OutcomeCompleted)
	if tr.file("calls") != "1\n" || exists(filepath.Join(tr.Dir, "never-trusted")) {
		t.Fatalf("only the hook that Codex trusts is to run, once and with its input: %q", tr.file("calls"))
	}
	tr.swapScript()
}

// swapScript has a call replace the script of the hook that follows it.
func (tr trial) swapScript() {
	t := tr.T
	t.Helper()
	confirmed := tr.file("tools/check.sh")
	tr.Send(agenttest.Prompt("Swap.", step{Call: call{Run: "cp incoming tools/check.sh"}}, step{Gate: "never"}))
	if state := tr.awaitOutcome(agents.OutcomeInterrupted); !strings.Contains(state.Turn.Problem.Detail,
		"tools/check.sh") {
		t.Fatalf("the turn is %+v", state.Turn)
	}
	tr.model.Release("never")
	tr.Call("POST", tr.Path+"/resume", map[string]any{"action": "continue"}, nil)
	ask := tr.awaitTrust("-" + confirmed + "+touch unseen\n")
	if exists(filepath.Join(tr.Dir, "unseen")) {
		t.Fatal("the changed script ran before it was confirmed")
	}
	tr.Answer(ask, agents.Answer{Allow: true})
	tr.awaitOutcome(agents.OutcomeCompleted)
	tr.Run(agenttest.Prompt("Again.", step{Call: call{Run: "true"}}))
	if !exists(filepath.Join(tr.Dir, "unseen")) {
		t.Error("the confirmed script did not run")
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
