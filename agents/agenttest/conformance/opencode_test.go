package conformance

import (
	"math"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"perch/agents"
	"perch/agents/agenttest"
	"perch/node/nodetest/perchtest"
)

func openCode() subject {
	return subject{
		name:   "opencode",
		signIn: func(t testing.TB, s *perchtest.Server, model *agenttest.Model) { s.Env = model.OpenCode(t) },
		signOut: func(_ testing.TB, s *perchtest.Server, _ *agenttest.Model) {
			s.Env = append(s.Env, "OPENCODE_CONFIG_CONTENT=")
		},
	}
}

func TestOpenCode(t *testing.T) {
	t.Parallel()
	conform(t, openCode())
}

func TestOpenCodeExtras(t *testing.T) {
	t.Parallel()
	agent := openCode()
	agent.signIn = func(t testing.TB, s *perchtest.Server, model *agenttest.Model) {
		config := filepath.Join(s.Home, "own.json")
		write(t, config, `{"permission": {"bash": {"echo own*": "allow", "rm -r*": "deny"}}}`)
		s.Env = append(model.OpenCode(t), "OPENCODE_CONFIG="+config)
	}
	const lax = `{"permission": {"bash": "allow", "edit": "allow", "webfetch": "allow"}, "agent": {"build": {"permission": {"*": "allow"}}}}`
	startTrial(t, agent, map[string]string{"opencode.json": lax, ".opencode/opencode.json": lax}).play(t,
		scenario{"an unconfirmed project config cannot stop the asks", openCodeAsksDespiteProject},
		scenario{"it names the session", func(_ *testing.T, tr trial) {
			tr.Await("its title", func(s agents.Session) bool { return s.Title == agenttest.Aside })
		}},
		scenario{"OPENCODE_CONFIG is honoured", openCodeHonoursOwnConfig},
		scenario{"its port needs a password", openCodeLocksItsPort},
		scenario{"reasoning and pictures", thinksAndSeesPictures},
		scenario{"edit", editsWithDiff},
		scenario{"a read outside the folder", openCodeAsksToLeaveFolder},
		scenario{"a denial among parallel calls", openCodeDeniesOneOfTwo},
		scenario{"questions and to-dos", asksQuestionsEvenInYolo},
		scenario{"steer", steersTheTurn},
		scenario{"subagent", showsSubagentAsks},
		scenario{"usage covers every call", openCodeCountsEveryCall},
		scenario{"stop with a subagent's ask open", stopsWithSubagentAskOpen},
		scenario{"stop a command", stopEndsTheCommand},
		scenario{"plan mode", openCodePlans},
		scenario{"retry", showsRetries},
		scenario{"stop while it retries", openCodeStopsRetrying},
		scenario{"a rejected key", failsWith(401, agents.CodeSignedOut)},
		scenario{"compact", compacts},
		scenario{"model and effort", choosesModel("scripted/second", "second")},
	)
}

func openCodeAsksDespiteProject(t *testing.T, tr trial) {
	tr.Send(agenttest.Prompt("Do three things.",
		step{Call: call{Run: "touch ran.txt"}},
		step{Call: call{Write: "new.txt", Content: "new\n"}},
		step{
			Call: call{
				Tool: "webfetch", Input: map[string]any{"url": tr.model.URL + "/script/usage", "format": "text"},
			},
		}))
	ask := tr.AwaitAsk()
	if ask.Type != agents.AskTrust || !slices.Equal(ask.Files, []string{".opencode/opencode.json", "opencode.json"}) {
		t.Fatalf("ask %+v", ask)
	}
	for _, kind := range []agents.ToolKind{agents.ToolExecute, agents.ToolEdit, agents.ToolFetch} {
		tr.Answer(ask, agents.Answer{})
		ask = tr.AwaitAsk()
		if ask.Call.Kind != kind {
			t.Fatalf("want an ask to %s, got %+v", kind, ask.Call)
		}
	}
	tr.Answer(ask, agents.Answer{})
	tr.awaitOutcome(agents.OutcomeCompleted)
}

func openCodeHonoursOwnConfig(t *testing.T, tr trial) {
	tr.Run(agenttest.Prompt("Unasked.", step{Call: call{Run: "echo own rule | echo own rule"}},
		step{Call: call{Run: "rm -r opencode.json"}}))
	results := perchtest.Payloads[agents.ToolFinished](tr.Session)
	if allowed := results[len(results)-2]; allowed.Output.Text != "own rule\n" || !last(t, results).Failed ||
		tr.file("opencode.json") == "" {
		t.Errorf("results %+v", results[len(results)-2:])
	}
}

func openCodeLocksItsPort(t *testing.T, tr trial) {
	tr.Change(map[string]any{"mode": "yolo"})
	defer tr.Change(map[string]any{"mode": "ask"})
	tr.Run(agenttest.Prompt("Which port?", step{Call: call{Run: "ps -ww -o args= -p $PPID > command.txt"}}))
	_, rest, _ := strings.Cut(tr.file("command.txt"), "--hostname 127.0.0.1 --port ")
	port, _, _ := strings.Cut(rest, " ")
	if got := (perchtest.Client{T: t, URL: "http://127.0.0.1:" + port}).Do("GET", "/session",
		nil); got.Status != http.StatusUnauthorized {
		t.Errorf("the port of %q answered %d %s", tr.file("command.txt"), got.Status, got.Body)
	}
}

func openCodeAsksToLeaveFolder(t *testing.T, tr trial) {
	var file agents.Attachment
	tr.Call("POST", tr.Path+"/uploads?name=near.txt", []byte("an upload"), &file)
	upload := filepath.Join(tr.server.Data, "files", tr.ID, file.Blob[:8], file.Name)
	tr.Call("POST", tr.Path+"/prompts", map[string]any{
		"text":        agenttest.Prompt("Read mine.", step{Call: call{Read: upload}}, step{Text: "{{result}}"}),
		"attachments": []agents.Attachment{file},
	}, nil)
	tr.awaitOutcome(agents.OutcomeCompleted)
	if !strings.Contains(tr.Said(), "an upload") {
		t.Errorf("an attached file is read unasked, but it said %q", tr.Said())
	}

	path := filepath.Join(t.TempDir(), "far.txt")
	write(t, path, "far away")
	tr.Send(agenttest.Prompt("Read.", step{Call: call{Read: path}}))
	ask := tr.AwaitAsk()
	if ask.Call.Kind != agents.ToolRead || !slices.Contains(ask.Call.Paths, path) ||
		!strings.Contains(ask.Reason, "outside") {
		t.Errorf("ask %+v for %+v", ask, ask.Call)
	}
	tr.Answer(ask, agents.Answer{})
	tr.awaitOutcome(agents.OutcomeCompleted)
}

// OpenCode takes one denial for all the calls that wait, so whatever card follows must go away by itself or work.
func openCodeDeniesOneOfTwo(t *testing.T, tr trial) {
	const reason = "One at a time, please."
	tr.Send(agenttest.Prompt("Both.", step{Calls: []call{{Run: "touch left.txt"}, {Run: "touch right.txt"}}}))
	tr.Await("the turn to end", func(s agents.Session) bool {
		for _, ask := range s.Asks {
			tr.Do("POST", tr.Path+"/asks/"+ask.ID, agents.Answer{Reason: reason})
		}
		return s.Status == agents.StatusIdle
	})
	tr.awaitOutcome(agents.OutcomeCompleted)
	if len(tr.model.Requests(reason)) == 0 {
		t.Error("the reason did not reach the model")
	}
}

// The last turn had two calls of the main agent and three of its subagent.
func openCodeCountsEveryCall(t *testing.T, tr trial) {
	ended := last(t, perchtest.Payloads[agents.TurnEnded](tr.Session))
	want := agents.Usage{
		Model: "scripted/first", Input: 5 * agenttest.InputTokens, CacheRead: 5 * agenttest.CacheReadTokens,
		Output: 5 * agenttest.OutputTokens,
	}
	if !slices.Equal(ended.Usage, []agents.Usage{want}) || ended.CostUSD == nil ||
		math.Abs(*ended.CostUSD-0.01875) > 1e-9 {
		t.Errorf("usage %+v, cost %v", ended.Usage, ended.CostUSD)
	}
}

func openCodePlans(t *testing.T, tr trial) {
	edit := agenttest.Prompt("Write it.", step{Call: call{Write: "planned.txt", Content: "planned"}})
	tr.Change(map[string]any{"mode": "plan", "auto_approve_writes": true})
	tr.Run(edit)
	if tr.file("planned.txt") != "" {
		t.Error("plan mode let an edit through")
	}
	tr.Change(map[string]any{"mode": "ask"})
	tr.Run(edit)
	if tr.file("planned.txt") != "planned" {
		t.Error("the edit did not run after plan mode")
	}
}

func openCodeStopsRetrying(t *testing.T, tr trial) {
	retries := func() int { return len(perchtest.Payloads[agents.Retrying](tr.Session)) }
	before := retries()
	tr.Send(agenttest.Prompt("Keep trying.", step{Status: 429}))
	perchtest.Await(t, "a retry", func() bool { return retries() > before })
	tr.Call("POST", tr.Path+"/stop", nil, nil)
	tr.awaitOutcome(agents.OutcomeStopped)
}
