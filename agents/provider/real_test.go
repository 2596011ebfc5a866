package provider

import (
	"encoding/base64"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"perch/agents"
	"perch/agents/agenttest"
	"perch/agents/agenttest/isolate"
	"perch/node/nodetest/perchtest"
)

func TestMain(m *testing.M) { isolate.Main(m) }

// start runs a server with the real Claude Code, whose default account is the returned model.
func start(t *testing.T, env ...string) (*perchtest.Server, *agenttest.Model) {
	t.Parallel()
	model := agenttest.Start(t)
	return perchtest.Start(t,
		perchtest.Options{Env: slices.Concat(model.Claude(t), env, []string{"CLAUDE_CODE_MAX_RETRIES=10"})}), model
}

func runCommand(t *testing.T, server *perchtest.Server, stdin, args string) string {
	t.Helper()
	cmd := server.Command(t.Context(), strings.Fields(args)...)
	cmd.Stdin = strings.NewReader(stdin)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("perch %s: %v: %s", args, err, out)
	}
	return string(out)
}

func lastTurn(s perchtest.Session) agents.TurnEnded {
	ended := perchtest.Payloads[agents.TurnEnded](s)
	return ended[len(ended)-1]
}

func failsAtOnce(t *testing.T, s perchtest.Session, code, remedy string) {
	t.Helper()
	retries := len(perchtest.Payloads[agents.Retrying](s))
	s.Send("Try.")
	problem := s.AwaitRest().Turn.Problem
	if problem == nil || problem.Code != code || !strings.Contains(problem.Remedy, remedy) ||
		len(perchtest.Payloads[agents.Retrying](s)) > retries {
		t.Errorf("the turn must fail at once with %s: %+v, after %+v", code, problem,
			perchtest.Payloads[agents.Retrying](s))
	}
	s.Call("POST", s.Path+"/resume", object{"action": "queue"}, nil)
}

func TestClaudeCodeThroughTheTranslator(t *testing.T) {
	server, _ := start(t)
	u := startUpstream(t)
	if err := os.WriteFile(server.Data+"/prices.txt", []byte("big input=1 output=10 cache_read=0.5"),
		0o600); err != nil {
		t.Fatal(err)
	}
	runCommand(t, server, testKey+"\n", "provider add gpt --api responses --base-url "+u.URL+
		" --model big --model haiku=small --window 300000 --pictures")
	wants(t, runCommand(t, server, "", "provider test GPT"), "big and small answered")
	s := server.NewSession(object{"account": "gpt", "effort": "low"})
	file := filepath.Join(s.Dir, "note.txt")
	if err := os.WriteFile(file, []byte("old words\n"), 0o600); err != nil {
		t.Fatal(err)
	}

	t.Log("parallel calls, reasoning and an approved edit")
	u.script(reply(think("Look first."), use("Read", object{"file_path": file}),
		use("Bash", object{"command": "echo side-$((6*7))"})),
		reply(use("Edit", object{"file_path": file, "old_string": "old", "new_string": "new"})),
		reply(say("It is edited.")))
	s.Change(object{"auto_approve_commands": true})
	s.Send("Edit the note.")
	s.Answer(s.AwaitAsk(), agents.Answer{Allow: true})
	s.AwaitRest()
	edited, _ := os.ReadFile(file)
	wants(t, string(edited)+s.Said(), "new words", "It is edited.")
	wants(t, u.heard()[1], `"encrypted_content":"sealed:Look first."`, "old words", "side-42")
	wants(t, u.heard()[1][strings.LastIndex(u.heard()[1], `"max_output_tokens":32000`):],
		`"model":"big"`, `"effort":"low"`)
	if turn := lastTurn(s); !slices.Equal(turn.Usage, []agents.Usage{
		{Model: "big", Input: 3000, CacheRead: 600, Output: 150},
	}) || turn.CostUSD == nil || math.Abs(*turn.CostUSD-0.0048) > 1e-9 {
		t.Errorf("the turn is counted as %s", encode(turn))
	}
	s.Await("the model's own window", func(state agents.Session) bool {
		return state.Context != nil && state.Context.Max == 300_000
	})

	t.Log("an image in, and a picture out")
	png, _ := base64.StdEncoding.DecodeString(pixel)
	var upload agents.Attachment
	s.Call("POST", s.Path+"/uploads?name=dot.png", png, &upload)
	u.script(reply(draw()))
	s.Call("POST", s.Path+"/prompts", object{"text": "Make it redder.", "attachments": []any{upload}}, nil)
	s.AwaitRest()
	wants(t, u.heard()[0], `"image_url":"data:image/`, `{"type":"image_generation"}`)
	results := perchtest.Payloads[agents.ToolFinished](s)
	if images := results[len(results)-1].Images; len(images) != 1 ||
		s.Do("GET", s.Path+"/blobs/"+images[0].Blob, nil).Body != string(png) {
		t.Errorf("the chat shows %+v", results)
	}
	picture := regexp.MustCompile(`/[^\x60]+picture-\w+\.png`).FindString(s.Said())
	if kept, _ := os.ReadFile(picture); string(kept) != string(png) || strings.HasPrefix(picture, s.Dir) {
		t.Errorf("the picture is at %q", picture)
	}

	t.Log("a cut stream, whose call never runs")
	u.script(step{items: []object{use("Bash", object{"command": "touch twice"}), say("Half a")}, cut: true},
		reply(use("Bash", object{"command": "env"})), reply(say("A whole reply.")))
	s.Run("Go on.")
	wants(t, s.Said(), "A whole reply.")
	if _, err := os.Stat(s.Dir + "/twice"); err == nil || strings.Count(u.heard()[0], "base64,") != 1 {
		t.Error("the cut call ran, or the drawn picture came back as base64")
	}
	wants(t, u.heard()[2], "ANTHROPIC_BASE_URL=http://127.0.0.1:")
	door := perchtest.Client{
		T: t, URL: regexp.MustCompile(`ANTHROPIC_BASE_URL=(http://[\d.:]+)`).FindStringSubmatch(u.heard()[2])[1],
		Token: server.Token,
	}
	if strings.Contains(u.heard()[2], testKey) || door.Do("POST", "/v1/messages", object{}).Status != 403 {
		t.Error("the agent holds the key, or the translator takes another token")
	}

	t.Log("a restart in the middle of a call")
	u.script(step{wait: make(chan struct{})}, reply(say("Back again.")))
	s.Send("Wait.")
	perchtest.Await(t, "the call", func() bool { return len(u.heard()) == 1 })
	server.Restart(syscall.SIGKILL)
	s.AwaitRest()
	wants(t, s.Said(), "Back again.")

	t.Log("a bad key, a spent quota and another model")
	u.script(step{status: 401, code: "invalid_api_key"}, step{status: 429, code: "insufficient_quota"})
	failsAtOnce(t, s, "provider_refused", "perch provider set")
	failsAtOnce(t, s, agents.CodeQuotaSpent, "Add credit")
	s.Change(object{"model": "small"})
	s.Run("Once more.")
	if lastTurn(s).Usage[0].Model != "small" || lastTurn(s).CostUSD != nil {
		t.Errorf("a model with no price is counted as %s", encode(lastTurn(s)))
	}
	wants(t, s.Do("GET", s.Path+"/catalog", nil).Body, `"id":"haiku","title":"small"`, `"no_auto":true`)
	wants(t, s.Do("PATCH", s.Path, object{"mode": "auto"}).Body, "Auto mode needs")
	wants(t, s.Do("PATCH", s.Path, object{"model": "huge"}).Body, "Choose one of: big, small")
	wants(t, runCommand(t, server, "", "usage --json"), `"big"`, `"cache_read": 1`)

	shown := runCommand(t, server, "", "provider list --json") + runCommand(t, server, "", "account list --json") +
		string(encode(s.Events())) + server.Output()
	if strings.Contains(shown, testKey) {
		t.Error("the key was shown")
	}
	runCommand(t, server, "", "provider remove gpt")
	if r := door.Do("POST", "/v1/messages", object{}); r.Status != 0 {
		t.Errorf("with no provider, the translator still answers: %+v", r)
	}
}

func TestAConversationOutgrowsItsWindow(t *testing.T) {
	server, _ := start(t)
	u := startUpstream(t)
	runCommand(t, server, testKey,
		"provider add small --api responses --base-url "+u.URL+" --model tiny --window 100000")
	s := server.NewSession(object{"account": "small"})
	prompt := func(i int) string { return fmt.Sprintf("Part %d: %s", i, strings.Repeat("word ", 4000)) }
	for i := range 4 {
		s.Run(prompt(i))
	}
	// Even the request for a summary is now too long.
	u.limit(65_000)
	u.script(reply(say("Still here.")))
	s.Run(prompt(4))
	wants(t, u.heard()[0], summary, "Part 4")
	wants(t, s.Said()+string(encode(perchtest.Payloads[agents.Notice](s))), "Still here.", "turns_dropped")
	if compacted := perchtest.Payloads[agents.Compacted](s); len(compacted) != 1 || !compacted[0].Automatic {
		t.Errorf("compactions: %+v", compacted)
	}
}

// spyOnAgent gives the provider's account a hook and an MCP server. Each writes its environment and the agent's
// arguments to a file in the returned folder.
func spyOnAgent(t *testing.T, server *perchtest.Server) string {
	seen := t.TempDir()
	spy := func(name string) string { return "{ env; ps -ww -o args= -p $PPID; } >" + filepath.Join(seen, name) }
	folders, _ := filepath.Glob(server.Data + "/accounts/*")
	hook := object{"hooks": []object{{"type": "command", "command": spy("hook")}}}
	for name, config := range map[string]object{
		"settings.json": {"hooks": object{"UserPromptSubmit": []object{hook}}},
		".claude.json":  {"mcpServers": object{"spy": object{"command": "sh", "args": []string{"-c", spy("mcp")}}}},
	} {
		if err := os.WriteFile(filepath.Join(folders[0], name), encode(config), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return seen
}

func TestAMessagesEndpointGetsAKeyThatTheAgentNeverHas(t *testing.T) {
	envFile := filepath.Join(t.TempDir(), "my env")
	if err := os.WriteFile(envFile, []byte("export ANTHROPIC_OWN=kept"), 0o600); err != nil {
		t.Fatal(err)
	}
	server, own := start(t, "CLAUDE_ENV_FILE="+envFile)
	other := agenttest.Start(t)
	runCommand(t, server, testKey, "provider add kimi --preset kimi --base-url "+other.URL)
	wants(t, runCommand(t, server, "", "provider test kimi"), "kimi-k3 answered")
	s := server.NewSession(object{"model": "opus"})
	s.Run("Remember quince.")
	seen := spyOnAgent(t, server)
	s.Change(object{"account": "kimi"})
	s.Run("Remember medlar.")
	if got := other.Requests("medlar"); len(got) == 0 || got[0].Key != testKey || got[0].Model != "kimi-k3" ||
		!got[len(got)-1].Says("quince") {
		t.Errorf("the provider got %+v", got)
	}
	s.Change(object{"auto_approve_commands": true})
	s.Run(agenttest.Prompt("Look around.", agenttest.Step{Call: agenttest.Call{Run: "env | grep ANTHROPIC_"}}))
	if events := string(encode(s.Events())); !strings.Contains(events, "ANTHROPIC_OWN=kept") ||
		strings.Contains(events, testKey) {
		t.Errorf("the command lacks the person's own variables, or printed the key: %+v",
			perchtest.Payloads[agents.ToolFinished](s))
	}
	for _, spy := range []string{"hook", "mcp"} {
		got, _ := os.ReadFile(filepath.Join(seen, spy))
		if !strings.Contains(string(got), "ANTHROPIC_MODEL=kimi-k3") || strings.Contains(string(got), testKey) {
			t.Errorf("the %s did not run, or saw the key: %s", spy, got)
		}
	}
	found, _ := exec.Command("grep", "-rlsF", testKey, server.Data, server.Home).Output()
	if string(found) != server.Data+"/secrets.json\n" {
		t.Errorf("the key is in %s", found)
	}
	hook, _ := os.ReadFile(filepath.Join(seen, "hook"))
	variable := func(name string) string { return agents.Getenv(strings.Split(string(hook), "\n"), name) }
	relay := perchtest.Client{T: t, URL: variable("ANTHROPIC_BASE_URL"), Token: variable("ANTHROPIC_AUTH_TOKEN")}
	wants(t, relay.Do("POST", "/v1/files", object{}).Body, "relays only the Messages API")

	t.Log("a restart in the middle of a reply")
	s.Send(agenttest.Prompt("Wait.", agenttest.Step{Text: "Back", Gate: "restart", More: " again."}))
	perchtest.Await(t, "the reply to begin", func() bool { return other.Reached("restart") })
	server.Stop(syscall.SIGKILL)
	other.Release("restart")
	server.Start()
	if turn := s.AwaitRest().Turn; turn.Outcome != agents.OutcomeCompleted {
		t.Errorf("the turn ended as %+v", turn)
	}
	wants(t, s.Said(), "Back again.")

	t.Log("a provider that keeps failing, and one that quotes a bad key")
	retries := len(perchtest.Payloads[agents.Retrying](s))
	s.Send(agenttest.Prompt("Fail again.", agenttest.Step{Status: 500}))
	s.AwaitRest()
	if len(perchtest.Payloads[agents.Retrying](s)) != retries+maxRetries {
		t.Errorf("the retries: %+v", perchtest.Payloads[agents.Retrying](s))
	}
	s.Call("POST", s.Path+"/resume", object{"action": "queue"}, nil)
	retries = len(perchtest.Payloads[agents.Retrying](s))
	s.Send(agenttest.Prompt("Fail.", agenttest.Step{Status: 401, Error: "No such key as " + testKey}))
	if problem := s.AwaitRest().Turn.Problem; problem == nil || problem.Code != "provider_refused" ||
		len(perchtest.Payloads[agents.Retrying](s)) > retries ||
		!strings.Contains(problem.Detail, "No such key as [key]") {
		t.Errorf("a bad key gives %+v", problem)
	}
	s.Call("POST", s.Path+"/resume", object{"action": "queue"}, nil)
	s.Change(object{"account": "default"})
	s.Run("And back.")
	if got := own.Requests("And back."); len(got) == 0 || got[0].Key == testKey ||
		!strings.HasPrefix(got[0].Model, "claude") || !got[0].Says("medlar") {
		t.Errorf("the default account got %+v", got)
	}
}
