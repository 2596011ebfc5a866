package provider

import (
	"encoding/base64"
	"fmt"
	"math"
	"os"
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
	return perchtest.Start(t, perchtest.Options{Env: slices.Concat(model.Claude(t), env, []string{"CLAUDE_CODE_MAX_RETRIES=10"})}), model
}

func run(t *testing.T, server *perchtest.Server, stdin, args string) string {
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
	if problem == nil || problem.Code != code || !strings.Contains(problem.Remedy, remedy) || len(perchtest.Payloads[agents.Retrying](s)) > retries {
		t.Errorf("the turn must fail at once with %s: %+v, after %+v", code, problem, perchtest.Payloads[agents.Retrying](s))
	}
	s.Call("POST", s.Path+"/resume", object{"action": "queue"}, nil)
}

func TestClaudeCodeThroughTheTranslator(t *testing.T) {
	server, _ := start(t)
	u := startUpstream(t)
	if err := os.WriteFile(server.Data+"/prices.txt", []byte("big input=1 output=10 cache_read=0.5"), 0o600); err != nil {
		t.Fatal(err)
	}
	run(t, server, testKey+"\n", "provider add gpt --api responses --base-url "+u.URL+" --model big --model haiku=small --window 300000 --pictures")
	wants(t, run(t, server, "", "provider test GPT"), "big and small answered")
	s := server.NewSession(object{"account": "gpt", "effort": "low"})
	file := filepath.Join(s.Dir, "note.txt")
	if err := os.WriteFile(file, []byte("old words\n"), 0o600); err != nil {
		t.Fatal(err)
	}

	t.Log("parallel calls, reasoning and an approved edit")
	u.script(reply(think("Look first."), use("Read", object{"file_path": file}), use("Bash", object{"command": "echo side-$((6*7))"})),
		reply(use("Edit", object{"file_path": file, "old_string": "old", "new_string": "new"})), reply(say("It is edited.")))
	s.Change(object{"auto_approve_commands": true})
	s.Send("Edit the note.")
	s.Answer(s.AwaitAsk(), agents.Answer{Allow: true})
	s.AwaitRest()
	edited, _ := os.ReadFile(file)
	wants(t, string(edited)+s.Said(), "new words", "It is edited.")
	wants(t, u.heard()[1], `"encrypted_content":"sealed:Look first."`, "old words", "side-42")
	wants(t, u.heard()[1][strings.LastIndex(u.heard()[1], `"max_output_tokens":32000`):], `"model":"big"`, `"effort":"low"`)
	if turn := lastTurn(s); !slices.Equal(turn.Usage, []agents.Usage{{Model: "big", Input: 3000, CacheRead: 600, Output: 150}}) || turn.CostUSD == nil || math.Abs(*turn.CostUSD-0.0048) > 1e-9 {
		t.Errorf("the turn is counted as %s", encode(turn))
	}
	s.Await("the model's own window", func(state agents.Session) bool { return state.Context != nil && state.Context.Max == 300_000 })

	t.Log("an image in, and a picture out")
	png, _ := base64.StdEncoding.DecodeString(pixel)
	var upload agents.Attachment
	s.Call("POST", s.Path+"/uploads?name=dot.png", png, &upload)
	u.script(reply(draw()))
	s.Call("POST", s.Path+"/prompts", object{"text": "Make it redder.", "attachments": []any{upload}}, nil)
	s.AwaitRest()
	wants(t, u.heard()[0], `"image_url":"data:image/`, `{"type":"image_generation"}`)
	results := perchtest.Payloads[agents.ToolFinished](s)
	if images := results[len(results)-1].Images; len(images) != 1 || s.Do("GET", s.Path+"/blobs/"+images[0].Blob, nil).Body != string(png) {
		t.Errorf("the chat shows %+v", results)
	}
	picture := regexp.MustCompile(`/[^\x60]+picture-\w+\.png`).FindString(s.Said())
	if kept, _ := os.ReadFile(picture); string(kept) != string(png) || strings.HasPrefix(picture, s.Dir) {
		t.Errorf("the picture is at %q", picture)
	}

	t.Log("a cut stream, whose call never runs")
	u.script(step{items: []object{use("Bash", object{"command": "touch twice"}), say("Half a")}, cut: true}, reply(use("Bash", object{"command": "env"})), reply(say("A whole reply.")))
	s.Run("Go on.")
	wants(t, s.Said(), "A whole reply.")
	if _, err := os.Stat(s.Dir + "/twice"); err == nil || strings.Count(u.heard()[0], "base64,") != 1 {
		t.Error("the cut call ran, or the drawn picture came back as base64")
	}
	wants(t, u.heard()[2], "ANTHROPIC_BASE_URL=http://127.0.0.1:")
	door := perchtest.Client{T: t, URL: regexp.MustCompile(`ANTHROPIC_BASE_URL=(http://[\d.:]+)`).FindStringSubmatch(u.heard()[2])[1], Token: server.Token}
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
	if s.Run("Once more."); lastTurn(s).Usage[0].Model != "small" || lastTurn(s).CostUSD != nil {
		t.Errorf("a model with no price is counted as %s", encode(lastTurn(s)))
	}
	wants(t, s.Do("GET", s.Path+"/catalog", nil).Body, `"id":"haiku","title":"small"`, `"no_auto":true`)
	wants(t, s.Do("PATCH", s.Path, object{"mode": "auto"}).Body, "Auto mode needs")
	wants(t, s.Do("PATCH", s.Path, object{"model": "huge"}).Body, "Choose one of: big, small")
	wants(t, run(t, server, "", "usage --json"), `"big"`, `"cache_read": 1`)

	shown := run(t, server, "", "provider list --json") + run(t, server, "", "account list --json") + string(encode(s.Events())) + server.Output()
	if strings.Contains(shown, testKey) {
		t.Error("the key was shown")
	}
	run(t, server, "", "provider remove gpt")
	if r := door.Do("POST", "/v1/messages", object{}); r.Status != 0 {
		t.Errorf("with no provider, the translator still answers: %+v", r)
	}
}

func TestAConversationOutgrowsItsWindow(t *testing.T) {
	server, _ := start(t)
	u := startUpstream(t)
	run(t, server, testKey, "provider add small --api responses --base-url "+u.URL+" --model tiny --window 100000")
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

func TestAMessagesEndpointIsUsedDirectly(t *testing.T) {
	envFile := filepath.Join(t.TempDir(), "my env")
	if err := os.WriteFile(envFile, []byte("export ANTHROPIC_OWN=kept"), 0o600); err != nil {
		t.Fatal(err)
	}
	server, own := start(t, "CLAUDE_ENV_FILE="+envFile)
	other := agenttest.Start(t)
	run(t, server, testKey, "provider add kimi --preset kimi --base-url "+other.URL)
	wants(t, run(t, server, "", "provider test kimi"), "kimi-k2.5 answered")
	s := server.NewSession(object{"model": "opus"})
	s.Run("Remember quince.")
	s.Change(object{"account": "kimi"})
	s.Run("Remember medlar.")
	if got := other.Requests("medlar"); len(got) == 0 || got[0].Key != testKey || got[0].Model != "kimi-k2.5" || !got[len(got)-1].Says("quince") {
		t.Errorf("the provider got %+v", got)
	}
	s.Change(object{"auto_approve_commands": true})
	s.Run(agenttest.Prompt("Look around.", agenttest.Step{Call: agenttest.Call{Run: "env | grep ANTHROPIC_"}}))
	if events := string(encode(s.Events())); !strings.Contains(events, "ANTHROPIC_OWN=kept") || strings.Contains(events, testKey) {
		t.Errorf("the command lacks the person's own variables, or printed the key: %+v", perchtest.Payloads[agents.ToolFinished](s))
	}
	s.Send(agenttest.Prompt("Fail.", agenttest.Step{Status: 401}))
	if problem := s.AwaitRest().Turn.Problem; problem == nil || problem.Code != "provider_refused" || len(perchtest.Payloads[agents.Retrying](s)) > 0 {
		t.Errorf("a bad key gives %+v", problem)
	}
	s.Call("POST", s.Path+"/resume", object{"action": "queue"}, nil)
	s.Change(object{"account": "default"})
	s.Run("And back.")
	if got := own.Requests("And back."); len(got) == 0 || got[0].Key == testKey || !strings.HasPrefix(got[0].Model, "claude") || !got[0].Says("medlar") {
		t.Errorf("the default account got %+v", got)
	}
}
