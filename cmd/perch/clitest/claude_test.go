package clitest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"perch/agents"
	"perch/agents/agenttest"
	"perch/agents/health"
	"perch/node/doctor"
	"perch/node/nodetest/perchtest"
)

type step = agenttest.Step

func TestAScriptDrivesClaudeCode(t *testing.T) {
	model := agenttest.Start(t)
	sh := newShell(t, model.Claude(t))
	dir := filepath.Join(sh.Home, "my project")
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	id := sh.ok("new", "my project", "--agent", "Claude-Code")
	short := strings.ToUpper(id[:6])

	approved := sh.begin("send", short, "--wait", agenttest.Prompt("confidential words",
		step{Call: agenttest.Call{Run: "touch made.txt"}}, step{Text: "It is made."}))
	approved.await("perch approve " + id[:8])
	wantText(t, sh.ok("ls"), id[:8], "asking", "~/my project", "confidential words")
	wantText(t, sh.ok("tail", id), "> confidential words", "$ touch made.txt")
	wantText(t, sh.ok("approve", short), "Approved: Bash", "$ touch made.txt")
	approved.end(0)
	wantEqual(t, approved.stdout.String(), "It is made.\n")
	if _, err := os.Stat(filepath.Join(dir, "made.txt")); err != nil {
		t.Error(err)
	}

	question := agenttest.Question{Text: "Which colours?", Choices: []string{"Red", "Green", "Blue"}, Multiple: true}
	denied := sh.begin("send", id, "--wait", agenttest.Prompt("more",
		step{Call: agenttest.Call{Run: "rm made.txt"}},
		step{Text: "Told: {{result}}", Call: agenttest.Call{Ask: []agenttest.Question{question}}},
		step{Text: "Chosen: {{result}}"}))
	denied.await("rm made.txt")
	sh.ok("deny", id, "--reason", "keep that file")
	denied.await("--answer TEXT")
	wantText(t, sh.fails("approve", id), "--answer", "Which colours?", "- Green")
	wantText(t, sh.ok("approve", id, "--answer", "red, BLUE"), "Answered")
	denied.end(0)
	wantText(t, denied.stdout.String(), "keep that file", "Red, Blue")

	const hostile = "\x1b]0;title\a\x1b[2J\u009b31m\u202eevil\rtext"
	prompt := agenttest.Prompt("hostile", step{Text: hostile})
	wantEqual(t, sh.ok("send", id, prompt, "--wait"), `\u001b]0;title\u0007\u001b[2J\u009b31m\u202eevil\u000dtext`)
	wantEqual(t, decode[struct{ Text string }](t, sh.ok("send", id, prompt, "--wait", "--json")).Text, hostile)
	wantText(t, sh.ok("tail", id), "* Denied by this machine", `\u202eevil`)
	lines := strings.Split(sh.ok("tail", id, "--json"), "\n")
	if last := decode[agents.Event](t, lines[len(lines)-1]); last.Session != id || last.Turn != 4 {
		t.Errorf("the last event is %+v", last)
	}

	wantObserved(t, sh, model.Usage())

	restarted := sh.begin("send", id, "--wait",
		agenttest.Prompt("slow", step{Text: "Before it, ", Gate: "kill", More: "and after it."}))
	restarted.await("Before it,")
	sh.Restart(syscall.SIGKILL)
	model.Release("kill")
	restarted.end(0)
	wantEqual(t, restarted.stdout.String(), "Before it, and after it.\n")

	wantText(t, sh.fails("send", id, "--wait", agenttest.Prompt("refused", step{Status: 400, Error: "no such luck"})),
		"The turn failed", "no such luck")
}

// wantObserved checks the metrics and the log after four turns, one approval, one denial and one question.
func wantObserved(t *testing.T, sh shell, used agents.Usage) {
	t.Helper()
	var metrics string
	perchtest.Await(t, "four turns in the metrics", func() bool {
		metrics = sh.Do("GET", "/metrics", nil).Body
		return strings.Contains(metrics, `perch_turns_total{outcome="completed"} 4`) &&
			strings.Count(sh.ok("logs"), "turn completed") == 4
	})
	wantText(t, sh.Do("GET", "/metrics", nil).Body, "# TYPE perch_turns_total counter\n",
		`perch_asks_total{decision="allowed"} 2`+"\n",
		`perch_asks_total{decision="denied"} 1`+"\n", `perch_sessions{status="idle"} 1`+"\n",
		"perch_agent_processes 1\n", "perch_tailnet_up 0\n",
		fmt.Sprintf("perch_tokens_total{kind=\"output\"} %d\n", used.Output),
		"perch_turn_duration_seconds_count 4\n", "go_goroutines ")
	logs := sh.ok("logs", "-n", "0")
	wantText(t, logs, "INFO  perch started", "session created agent=claude-code", `ask denied`, `by="this machine"`)
	for _, private := range []string{"confidential", "made.txt", "keep that file", "It is made", "dummy", sh.Token} {
		if strings.Contains(logs+metrics+sh.Output(), private) {
			t.Errorf("%q is in the log or the metrics", private)
		}
	}
	if line := decode[struct{ Level, Msg string }](t, sh.ok("logs", "-n", "1", "--json")); line.Level == "" ||
		line.Msg == "" {
		t.Errorf("the last line is %+v", line)
	}
}

func TestDoctorSeesWhatTheServerSees(t *testing.T) {
	sh := newShell(t, agenttest.Start(t).Claude(t))
	levels := func(status int) map[string]health.Finding {
		j := sh.begin("doctor", "--json")
		j.end(status)
		found := map[string]health.Finding{}
		for _, f := range decode[doctor.Checkup](t, j.stdout.String()).Findings {
			found[f.Subject] = f
			if f.Level == health.LevelFailure && f.Remedy == "" {
				t.Errorf("no remedy in %+v", f)
			}
		}
		return found
	}
	// From here on only a new server would be signed out, so this shows whose environment counts.
	sh.Env = append(sh.Env, "ANTHROPIC_API_KEY=")
	healthy := levels(0)
	wantText(t, healthy["Claude Code"].Detail, "(Claude Code) at /", ", signed in")
	if healthy["Database"].Level != health.LevelOK || healthy["Tailnet"].Level != health.LevelInfo ||
		healthy["Disk"].Detail == "" {
		t.Errorf("%+v", healthy)
	}

	sh.Restart(syscall.SIGINT)
	if err := os.Chmod(sh.Data, 0o755); err != nil {
		t.Fatal(err)
	}
	sick := levels(1)
	wantText(t, sick["Claude Code"].Detail, "not signed in")
	wantText(t, sick["Disk"].Detail, "open to other users")

	sh.Stop(syscall.SIGINT)
	stopped := sh.begin("doctor")
	stopped.end(1)
	wantText(t, stopped.stdout.String(), "FAIL  Server", "not running", "perch logs")
}
