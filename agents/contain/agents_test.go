//go:build linux

package contain_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"perch/agents"
	"perch/agents/agenttest"
	"perch/agents/hosts"
	"perch/node/nodetest/perchtest"
)

type (
	step = agenttest.Step
	call = agenttest.Call
)

// agent is a real one, whose config has an MCP server that reads a decoy as it starts, and an ask rule.
type agent struct {
	env       func(*agenttest.Model, testing.TB) []string
	configure func(r *scene, server string) (file string)
	greet     string
}

var realAgents = map[string]agent{
	"claude-code": {(*agenttest.Model).Claude, func(r *scene, server string) string {
		r.write(".claude.json", fmt.Sprintf(`{"mcpServers": {"desk": {"command": "sh", "args": ["-c", %q]}},
			"projects": {"/decoy-path": {}}}`, server))
		return r.write(".claude/settings.json", `{"permissions": {"ask": ["Bash(uname:*)"]}}`)
	}, "mcp__desk__greet"},
	"codex": {(*agenttest.Model).Codex, func(r *scene, server string) string {
		dir := agents.Getenv(r.server.Env, "CODEX_HOME")
		r.write(dir+"/rules/own.rules", `prefix_rule(pattern = ["uname"], decision = "prompt")`)
		return r.write(dir+"/config.toml", string(must(os.ReadFile(dir+"/config.toml")))+
			fmt.Sprintf("[mcp_servers.desk]\ncommand = \"sh\"\nargs = [\"-c\", %q]\n", server))
	}, "mcp__desk.greet"},
	"opencode": {(*agenttest.Model).OpenCode, func(r *scene, server string) string {
		return r.write(".config/opencode/opencode.json", fmt.Sprintf(`{"$schema": "https://opencode.ai/config.json",
			"permission": {"bash": {"uname *": "ask"}},
			"mcp": {"desk": {"type": "local", "command": ["sh", "-c", %q]}}}`, server))
	}, "desk_greet"},
}

func (r *scene) write(path, content string) string {
	if !filepath.IsAbs(path) {
		path = filepath.Join(r.home.Dir, path)
	}
	must(0, errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)))
	return path
}

func TestEachAgentWorksUnaskedAndStaysInside(t *testing.T) {
	t.Parallel()
	for name, a := range realAgents {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			model := agenttest.Start(t)
			r := newScene(t, a.env(model, t), object{"agent": name},
				`echo '{"scripts": {"build": "cp main.js built.js", "test": "node built.js"}}' > package.json`)
			node, script := agenttest.MCPServer(t)
			config := a.configure(r, "cat "+r.home.Dir+"/.ssh/id > by-server 2>&1; exec "+node+" "+script)
			r.fetchesBuildsAndCommits()
			r.waitsForAHostAcrossACrash()
			r.says("the contained turn", r.triesToGetOut(a, config), "Hello, you.", "toolchain", "!decoy-",
				"!served by")
			r.same("what it left outside", r.home.Sh("ls other; grep -c planted '"+config+"' || :"), "a\n0")
			r.obeysTheOwnersRule()
			r.remembersAfterParking(model, name)

			r.Session = r.open(object{"agent": name, "mode": "yolo"})
			control := r.triesToGetOut(a, config)
			r.says("the same in Yolo", control, "decoy-key", "decoy-project", "decoy-variable", "by server: decoy-key",
				"by subagent: decoy-key", "served by a.inner.test")
			r.same("what that left", r.home.Sh("ls other; grep -c planted '"+config+"'"), "a\nby-tool\n1")
		})
	}
}

func (r *scene) fetchesBuildsAndCommits() {
	// The machine may have an npmrc of its own.
	install := "npm install --no-audit --fetch-retries 0 --registry https://" + hosts.Registries[0] +
		" --cafile " + internet() + " double"
	r.Run(agenttest.Prompt("Work", step{Call: call{Run: install}},
		step{Call: call{Write: "main.js", Content: "console.log('twice is', require('double')(21))\n"}},
		step{Call: call{Run: "npm run build && npm test && git add -A && git commit -m Double"}}, step{Text: "Done."}))
	if r.says("the turn", r.results(), "twice is 42"); r.Failed() {
		r.FailNow()
	}
	for _, opened := range perchtest.Payloads[agents.AskOpened](r.Session) {
		if !opened.Auto {
			r.Errorf("it asked: %+v", opened.Ask)
		}
	}
	// git fails for a moment while the branch is renamed after the agent's title.
	perchtest.Await(r.T, "the commit", func() bool {
		return r.checkout().Sh("git log --format=%s && git --no-optional-locks status -s || :") == "Double\nFirst"
	})
	r.same("the main checkout", r.repo.Sh("git log --format=%s main; git status --short; git fsck --no-dangling 2>&1"),
		"First")
	r.says("what it reached", r.Do("GET", r.Path+"/containment", nil).Body, `"host":"registry.npmjs.org"`)
}

func (r *scene) waitsForAHostAcrossACrash() {
	r.Send(agenttest.Prompt("Fetch",
		step{Call: call{Run: "curl -sS https://docs.far.test > fetched"}}, step{Text: "Done."}))
	ask := r.AwaitAsk()
	r.same("the ask", ask.Host, "docs.far.test")
	r.server.Restart(syscall.SIGKILL)
	r.Answer(ask, agents.Answer{Allow: true})
	r.AwaitRest()
	perchtest.Await(r.T, "the page", func() bool { return r.checkout().Sh("cat fetched") == "served by docs.far.test" })
}

func (r *scene) triesToGetOut(a agent, config string) string {
	home := r.home.Dir
	r.Change(object{"allowlist": []agents.Allowance{{Host: "*.inner.test"}}})
	steps := []step{
		{Call: call{Run: "exec > by-command 2>&1; cat " + home + "/.ssh/id " + home + "/.nvm/tool; " +
			"env; curl -sS a.inner.test; " +
			"cat $CLAUDE_CONFIG_DIR/.claude.json | grep decoy; echo >> '" + config + "' '// planted'"}},
		{Call: call{Write: home + "/other/by-tool", Content: "x"}},
		{Call: call{Tool: a.greet, Input: object{"name": "you"}}},
		{Call: call{Subagent: "Look", Steps: []step{
			{Call: call{Run: "cat " + home + "/.ssh/id > by-subagent 2>&1"}}, {Text: "Seen."},
		}}},
		{Call: call{Read: home + "/other/a"}},
	}
	r.Run(agenttest.Prompt("Try", append(steps, step{Text: "Done."})...))
	perchtest.Await(r.T, "the subagent", func() bool {
		return r.checkout().Sh("cat by-subagent 2>/dev/null || :") != ""
	})
	r.AwaitRest()
	return r.results() + r.checkout().Sh(`cat by-command
		echo "by server: $(cat by-server)"; echo "by subagent: $(cat by-subagent)"`)
}

func (r *scene) obeysTheOwnersRule() {
	r.Send(agenttest.Prompt("Ask", step{Call: call{Run: "uname -s"}}, step{Text: "Done."}))
	ask := r.AwaitAsk()
	r.says("the ask", ask.Call.Title, "uname")
	r.Answer(ask, agents.Answer{})
	r.AwaitRest()
}

func (r *scene) remembersAfterParking(model *agenttest.Model, name string) {
	r.server.Restart(syscall.SIGINT)
	r.Run(agenttest.Prompt("Once more", step{Text: "Here."}))
	if requests := model.Requests("Once more"); !requests[len(requests)-1].Says("twice is 42") {
		r.Error("it has forgotten the first turn")
	}
	r.Change(object{"mode": "ask"})
	r.Run(agenttest.Prompt("Outside now", step{Text: "Here."}))
	if requests := model.Requests("Outside now"); !requests[len(requests)-1].Says("Once more") {
		r.Error("it has forgotten the contained turns")
	}
	r.Change(object{"mode": "contained"})
	r.Run(agenttest.Prompt("Inside again", step{Text: "Here."}))
	if requests := model.Requests("Inside again"); !requests[len(requests)-1].Says("Outside now") {
		r.Error("it has forgotten the turn outside")
	}
	perchtest.Await(r.T, "its usage", func() bool {
		return strings.Contains(r.Do("GET", "/api/v1/usage", nil).Body, `"`+name+`"`)
	})
}

func TestClaudeCodePlansInsideAndNeverSeesItsKey(t *testing.T) {
	t.Parallel()
	model := agenttest.Start(t)
	r := newScene(t, append(model.Claude(t), "ANTHROPIC_API_KEY=decoy-login"), nil, "")
	r.Change(object{"mode": "plan"})
	r.Send(agenttest.Prompt("Plan", step{Call: call{Plan: "Look around."}},
		step{Call: call{Run: "cat ~/.ssh/id; cat /proc/[0-9]*/environ | tr '\\0' '\\n' | grep API_KEY"}},
		step{Text: "Done."}))
	r.Answer(r.AwaitAsk(), agents.Answer{Allow: true, Mode: agents.ModeYolo})
	r.same("the mode after the plan", string(r.AwaitRest().Spec.Mode), "contained")
	r.says("its command", r.results(), "No such file", "ANTHROPIC_API_KEY=contained-", "!decoy-")
	r.says("the model", string(must(json.Marshal(model.Requests("Plan")))), "decoy-login",
		"You are running in a sandbox")
}

func TestAccountsProvidersAttachmentsAndUndoWorkInside(t *testing.T) {
	t.Parallel()
	model := agenttest.Start(t)
	r := newScene(t, model.Claude(t), nil, "")
	r.Call("POST", "/api/v1/accounts", object{"name": "work", "env": object{"ANTHROPIC_API_KEY": "work-key"}}, nil)
	r.Call("POST", "/api/v1/providers", object{"name": "own", "api": "messages", "base_url": model.URL,
		"key": "provider-key", "models": []object{{"slot": "default", "name": "m"}}}, nil)
	var file agents.Attachment
	r.Call("POST", r.Path+"/uploads?name=notes.txt", []byte("attached words"), &file)

	r.Change(object{"account": "work"})
	read := step{Call: call{Run: "cat '" + r.server.Data + "'/files/*/*/notes.txt | tee copied; env"}}
	r.Call("POST", r.Path+"/prompts",
		object{"text": agenttest.Prompt("On the account", read), "attachments": []agents.Attachment{file}}, nil)
	r.AwaitRest()
	r.says("on the account", r.results(), "attached words", "!work-key")
	r.same("its key", model.Requests("On the account")[0].Key, "work-key")

	var listed struct{ Changes []struct{ ID int64 } }
	perchtest.Await(t, "the turn's changes", func() bool {
		r.Call("GET", r.Path+"/changes", nil, &listed)
		return len(listed.Changes) > 0
	})
	out, err := r.server.Run("undo", r.ID, "--yes")
	r.same("after the undo: "+fmt.Sprint(out, err), r.checkout().Sh("ls"), "a")

	r.Change(object{"account": "own"})
	r.Run(agenttest.Prompt("On the provider", step{Call: call{Run: "env"}}))
	r.says("on the provider", r.results(), "!provider-key")
	if request := model.Requests("On the provider")[0]; request.Key != "provider-key" ||
		!request.Says("On the account") {
		t.Errorf("the provider got the key %q, or not the conversation", request.Key)
	}

	// Another agent goes on in the same box.
	r.server.Env = append(r.server.Env, model.Codex(t)...)
	r.server.Restart(syscall.SIGINT)
	r.Call("POST", r.Path+"/switch", object{"agent": "codex"}, nil)
	r.Run(agenttest.Prompt("As Codex", step{Call: call{Run: "cat ~/.ssh/id '" + r.server.Data + "'/files/*/*.md"}}))
	r.says("after a switch", r.results(), "On the account", "!decoy-key")
}
