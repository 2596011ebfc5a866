package conformance

import (
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"perch/agents"
	"perch/agents/agenttest"
	"perch/node/nodetest/perchtest"
)

// Gemini CLI stands for any ACP agent that is added in the settings.
func TestCustomAgent(t *testing.T) {
	t.Parallel()
	model := agenttest.Start(t)
	command, env := model.Gemini(t)
	server := perchtest.Start(t, perchtest.Options{Env: env})
	server.Call("POST", "/api/v1/custom-agents", map[string]any{"title": " Gemini  CLI ", "command": command}, nil)
	agent := subject{name: "gemini-cli", signOut: func(_ testing.TB, s *perchtest.Server, _ *agenttest.Model) {
		s.Env = nil
	}}
	tr := trial{agent, server.NewSession(map[string]any{"agent": agent.name}), server, model}
	tr.play(t,
		scenario{"stream", streams},
		scenario{"allow", customAllows},
		scenario{"deny with a reason", deniesWithReason},
		scenario{"modes and allowlist", followsModes},
		scenario{"stop with an ask open", stopsWithAskOpen},
		scenario{"kill -9 with an ask open", survivesKillWithAskOpen},
		scenario{"model error", reportsModelError},
		scenario{"model", customChoosesModel},
		scenario{"park and resume", resumesWithMemory},
		scenario{"a project's config waits for a yes", customWaitsForTrust},
		scenario{"signed out", reportsSignedOut},
		scenario{"removal", customIsRemoved},
	)
}

func customAllows(t *testing.T, tr trial) {
	tr.Send(agenttest.Prompt("Run it.", step{Call: call{Run: "echo allowed | tee allowed.txt"}}))
	ask := tr.AwaitAsk()
	if ask.Call.Kind != agents.ToolExecute || ask.Call.Command.Text != "echo allowed | tee allowed.txt" ||
		len(ask.Options) < 2 {
		t.Fatalf("ask %+v for %+v", ask, ask.Call)
	}
	tr.Answer(ask, agents.Answer{Allow: true})
	tr.awaitOutcome(agents.OutcomeCompleted)
	if result := last(t, perchtest.Payloads[agents.ToolFinished](tr.Session)); result.ID != ask.Call.ID ||
		result.Failed || tr.file("allowed.txt") != "allowed\n" {
		t.Errorf("result %+v, file %q", result, tr.file("allowed.txt"))
	}
}

func customChoosesModel(t *testing.T, tr trial) {
	before, chosen := last(t, tr.model.Requests("")).Model, last(t, tr.catalog().Models).ID
	tr.Change(map[string]any{"model": chosen})
	tr.Run("Something else.")
	if got := last(t, tr.model.Requests("Something else.")).Model; got != chosen || got == before {
		t.Errorf("chose %s after %s, and the call was for %s", chosen, before, got)
	}
}

func customWaitsForTrust(t *testing.T, tr trial) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, ".gemini", "settings.json"), "{}")
	tr.Session = tr.NewSession(map[string]any{"agent": tr.name, "dir": dir, "prompt": "In a stranger's folder."})
	ask := tr.AwaitAsk()
	if ask.Type != agents.AskTrust || !slices.Equal(ask.Files, []string{".gemini/settings.json"}) {
		t.Fatalf("ask %+v", ask)
	}
	tr.Answer(ask, agents.Answer{})
	refused := tr.Await("the refusal", func(s agents.Session) bool { return len(s.Pauses) > 0 })
	if refused.Pauses[0].Code != agents.CodeUntrusted || len(refused.Queue) != 1 ||
		len(perchtest.Payloads[agents.ProcessChanged](tr.Session)) > 0 {
		t.Fatalf("session %+v", refused)
	}
	tr.Call("POST", tr.Path+"/resume", map[string]any{"action": "queue"}, nil)
	tr.Answer(tr.AwaitAsk(), agents.Answer{Allow: true})
	tr.awaitOutcome(agents.OutcomeCompleted)
}

func customIsRemoved(t *testing.T, tr trial) {
	tr.Call("DELETE", "/api/v1/custom-agents/"+tr.name, nil, nil)
	tr.server.Restart(syscall.SIGINT)
	var list struct{ Agents []agents.Info }
	tr.Call("GET", "/api/v1/agents", nil, &list)
	if slices.ContainsFunc(list.Agents, func(a agents.Info) bool { return a.Name == tr.name }) {
		t.Errorf("agents %+v", list.Agents)
	}
	if !strings.Contains(tr.Said(), "I remember.") {
		t.Error("the session's log went with its agent")
	}
}
