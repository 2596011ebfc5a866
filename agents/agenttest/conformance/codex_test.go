package conformance

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"perch/agents"
	"perch/agents/agenttest"
	"perch/agents/installed"
	"perch/node/nodetest/perchtest"
)

func codexCLI() subject {
	return subject{
		name:   "codex",
		signIn: func(t testing.TB, s *perchtest.Server, model *agenttest.Model) { s.Env = model.Codex(t) },
		signOut: func(t testing.TB, s *perchtest.Server, _ *agenttest.Model) {
			s.Env = append(s.Env, "CODEX_HOME="+t.TempDir())
		},
	}
}

func TestCodex(t *testing.T) {
	t.Parallel()
	conform(t, codexCLI())
}

func TestCodexExtras(t *testing.T) {
	t.Parallel()
	startTrial(t, codexCLI(),
		map[string]string{".codex/config.toml": `developer_instructions = "From the project."`}).play(t,
		scenario{"an unconfirmed project config stays out", codexIgnoresProject},
		scenario{"a provider of one's own needs no login", codexIsNotCalledSignedOut},
		scenario{"reasoning and pictures", thinksAndSeesPictures},
		scenario{"edit", editsWithDiff},
		scenario{"questions and to-dos", asksQuestionsEvenInYolo},
		scenario{"steer", steersTheTurn},
		scenario{"subagent", showsSubagentAsks},
		scenario{"stop with a subagent's ask open", stopsWithSubagentAskOpen},
		scenario{"stop a command", stopEndsTheCommand},
		scenario{"background command", codexKeepsBackgroundCommand},
		scenario{"plan", codexPlans},
		scenario{"sandbox and tokens after a resume", codexResumesWithSandbox},
		scenario{"limits", codexReportsLimits},
		scenario{"retry", showsRetries},
		scenario{"a rejected key", failsWith(401, agents.CodeSignedOut)},
		scenario{"compact", compacts},
		scenario{"model and effort", choosesModel("gpt-5.5", "gpt-5.5")},
		scenario{"a model that calls tools from code", codexRunsCode},
		scenario{"its edit", editsWithDiff},
		scenario{"its denial", deniesWithReason},
		scenario{"its stop", stopEndsTheCommand},
		scenario{"its subagent", codexTellsMainAgentOfDenial},
		scenario{"a confirmed project config loads", codexLoadsProject},
	)
}

func codexIgnoresProject(t *testing.T, tr trial) {
	tr.Send("Hello.")
	ask := tr.AwaitAsk()
	if ask.Type != agents.AskTrust || !slices.Equal(ask.Files, []string{".codex/config.toml"}) {
		t.Fatalf("ask %+v", ask)
	}
	tr.Answer(ask, agents.Answer{})
	tr.awaitOutcome(agents.OutcomeCompleted)
	if len(tr.model.Requests("From the project.")) > 0 {
		t.Error("the project's config was loaded")
	}
}

func codexIsNotCalledSignedOut(t *testing.T, tr trial) {
	var list struct{ Installations []installed.Installation }
	tr.Call("GET", "/api/v1/agents/installations", nil, &list)
	found := list.Installations[slices.IndexFunc(list.Installations, func(i installed.Installation) bool {
		return i.Name == tr.name
	})]
	if found.Version == "" || found.SignedIn != nil || found.Problem != nil {
		t.Errorf("%+v", found)
	}
}

func codexLoadsProject(t *testing.T, tr trial) {
	tr.Session = tr.NewSession(map[string]any{"agent": tr.name, "dir": tr.Dir, "prompt": "Hello again."})
	tr.Answer(tr.AwaitAsk(), agents.Answer{Allow: true})
	tr.awaitOutcome(agents.OutcomeCompleted)
	if !last(t, tr.model.Requests("Hello again.")).Says("From the project.") {
		t.Error("the project's config was not loaded")
	}
}

func codexRunsCode(t *testing.T, tr trial) {
	tr.Change(map[string]any{"model": "gpt-6.1-sol"})
	allows(t, tr)
	if !slices.Contains(last(t, tr.model.Requests("")).Tools, "exec") {
		t.Fatal("the model was offered plain tools")
	}
}

// A model chooses its kind of subagent when its thread starts.
func codexTellsMainAgentOfDenial(t *testing.T, tr trial) {
	const reason = "Not from a subagent."
	tr.Session = tr.NewSession(map[string]any{"agent": tr.name, "model": "gpt-6.1-sol"})
	tr.Send(agenttest.Prompt("Delegate.",
		step{Call: call{Subagent: "Write a file", Steps: []step{{Call: call{Run: "echo no > refused.txt"}}}}},
		step{
			Call: call{
				Tool: "request_user_input_async",
				Input: map[string]any{
					"questions": []any{map[string]any{"title": "Tea or coffee?", "options": []string{"Tea", "Coffee"}}},
				},
			},
		}))
	ask := tr.AwaitAsk()
	if task := last(t, tr.State().Tasks); task.Title != "helper" || task.CallID != ask.Call.Parent {
		t.Errorf("task %+v, ask for %+v", task, ask.Call)
	}
	tr.Answer(ask, agents.Answer{Reason: reason})
	tr.Await("the subagent to end", func(s agents.Session) bool {
		return s.Status == agents.StatusIdle && len(s.Tasks) == 0
	})
	tr.Run("And now?")
	if !last(t, tr.model.Requests("And now?")).Says(reason) || tr.file("refused.txt") != "" {
		t.Errorf("the reason did not reach the main agent, or the command wrote %q", tr.file("refused.txt"))
	}
	if said := tr.Said(); strings.Count(said, "Tea or coffee?") != 1 || !strings.Contains(said, "Coffee") {
		t.Errorf("a question that does not wait shows as %q", said)
	}
}

func codexKeepsBackgroundCommand(t *testing.T, tr trial) {
	tr.Send(agenttest.Prompt("Serve.", step{Call: call{Run: holdsPipe, Background: true}}))
	tr.Answer(tr.AwaitAsk(), agents.Answer{Allow: true})
	task := last(t, tr.awaitOutcome(agents.OutcomeCompleted).Tasks)
	perchtest.Await(t, "the command to start", tr.pipeHeld)
	if task.Type != "shell" || task.Title != holdsPipe {
		t.Errorf("task %+v", task)
	}
	tr.Call("POST", tr.Path+"/tasks/"+task.ID+"/stop", nil, nil)
	tr.Await("the task to end", func(s agents.Session) bool { return len(s.Tasks) == 0 && !tr.pipeHeld() })
}

func codexPlans(t *testing.T, tr trial) {
	tr.Change(map[string]any{"mode": "plan"})
	tr.Send(agenttest.Prompt("Plan it.", step{Text: "Here it is.", Call: call{Plan: "# First plan"}}))
	tr.Answer(tr.AwaitAsk(),
		agents.Answer{Reason: agenttest.Prompt("Shorter.", step{Call: call{Plan: "# Second plan"}})})
	ask := tr.AwaitAsk()
	if ask.Type != agents.AskPlan || strings.TrimSpace(ask.Plan.Text) != "# Second plan" {
		t.Fatalf("ask %+v with %+v", ask, ask.Plan)
	}
	tr.Answer(ask, agents.Answer{Allow: true})
	state, request := tr.awaitOutcome(agents.OutcomeCompleted), last(t, tr.model.Requests("Implement the plan."))
	modes := slices.DeleteFunc(request.Messages, func(m agenttest.Message) bool {
		return !strings.Contains(m.Text, "<collaboration_mode>")
	})
	if state.Spec.Mode != agents.ModeAsk || strings.Contains(last(t, modes).Text, "# Plan Mode") {
		t.Errorf("the session is in %s, and the model was last told %.100q", state.Spec.Mode, last(t, modes).Text)
	}
}

// In Auto nothing is asked, so only the sandbox stands between a command and the disk.
func codexResumesWithSandbox(t *testing.T, tr trial) {
	outside, err := os.MkdirTemp("/var/tmp", "perch") // the sandbox leaves /tmp writable
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(outside)
	tr.Change(map[string]any{"mode": "auto"})
	defer tr.Change(map[string]any{"mode": "ask"})
	tr.Call("POST", "/api/v1/agents/stop", nil, nil)
	tr.Run(agenttest.Prompt("Write.",
		step{Call: call{Run: "echo in > inside.txt; echo out > " + outside + "/outside.txt"}}))
	if _, err := os.Stat(filepath.Join(outside, "outside.txt")); err == nil || tr.file("inside.txt") != "in\n" {
		t.Errorf("inside the folder it wrote %q; outside: %v", tr.file("inside.txt"), err)
	}
	want := agents.Usage{
		Model: "scripted", Input: 2 * agenttest.InputTokens, CacheRead: 2 * agenttest.CacheReadTokens,
		Output: 2 * agenttest.OutputTokens,
	}
	if usage := last(t, perchtest.Payloads[agents.TurnEnded](tr.Session)).Usage; !slices.Equal(usage,
		[]agents.Usage{want}) {
		t.Errorf("two model calls used %+v", usage)
	}
}

func codexReportsLimits(t *testing.T, tr trial) {
	tr.Run(agenttest.Prompt("Spend.", step{Quota: &agenttest.Quota{Used: 0.5, WeekUsed: 0.25}}))
	limits := last(t, perchtest.Payloads[agents.LimitsReported](tr.Session))
	if limits.Spent || len(limits.Windows) != 2 || limits.Windows[0].Minutes != 300 || limits.Windows[0].Used != 0.5 ||
		limits.Windows[1].Used != 0.25 {
		t.Errorf("limits %+v", limits)
	}
	tr.Send(agenttest.Prompt("Spend more.", step{Quota: &agenttest.Quota{Spent: true}}))
	problem := tr.awaitOutcome(agents.OutcomeFailed).Turn.Problem
	limits = last(t, perchtest.Payloads[agents.LimitsReported](tr.Session))
	if problem.Code != agents.CodeQuotaSpent || !limits.Spent ||
		time.Until(limits.Resets).Round(time.Hour) != time.Hour {
		t.Errorf("problem %+v, limits %+v", problem, limits)
	}
}
