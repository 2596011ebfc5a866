package schedule

import (
	"encoding/json"
	"strings"
	"syscall"
	"testing"

	"perch/agents"
	"perch/agents/agenttest/fake"
	"perch/node/nodetest/perchtest"
)

func TestTheCommandLine(t *testing.T) {
	t.Parallel()
	agent := fake.New(t)
	server := perchtest.Start(t, perchtest.Options{Env: agent.Env()})
	perch := func(args ...string) string {
		t.Helper()
		out, err := server.Run(append([]string{"schedule"}, args...)...)
		if err != nil {
			t.Fatalf("%q: %v\n%s", args, err, out)
		}
		return strings.TrimSpace(out)
	}
	plain := perch("add", "--in", "1s", "--dir", "~", "say hello")
	looped := perch("add", "--in", "1s", "--dir", ".", "--max-turns", "2", "say again;")
	server.Restart(syscall.SIGKILL)
	var list struct{ Schedules []Schedule }
	perchtest.Await(t, "both runs", func() bool {
		server.Call("GET", "/api/v1/schedules", nil, &list)
		return strings.Count(string(must(json.Marshal(list))), string(agents.OutcomeCompleted)) == 2
	})
	if runs := perch("ls", looped[:8]); len(agent.Journal("prompt")) != 3 || !strings.Contains(runs, "after 2 turns") ||
		!strings.Contains(runs, list.Schedules[0].Runs[0].Session[:8]) {
		t.Errorf("%s\n%+v", runs, agent.Journal("prompt"))
	}
	perch("rm", plain)
	perch("add", "--at", "2090-07-01 9pm", "--zone", "america/new york", "--dir", ".", "later")
	perch("pause", perch("add", "--cron", "@daily", "--zone", "Asia/Tokyo", "--dir", ".", "daily"))
	if out := perch("ls", "--json"); strings.Contains(out, plain) ||
		!strings.Contains(out, `"next_at": "2090-07-02T01:00:00Z"`) || !strings.Contains(perch("ls"), "paused") {
		t.Error(out)
	}

	perch("edit", looped[:8], "--cron", "@weekly", "--zone", "Asia/Tokyo", "--max-usd", "7")
	perch("edit", looped[:8], "--mode", "plan", "say", "anew")
	var edited []Schedule
	if err := json.Unmarshal([]byte(perch("ls", looped, "--json")), &edited); err != nil {
		t.Fatal(err)
	}
	if s := edited[0]; s.Prompt != "say anew" || s.Zone != "Asia/Tokyo" || s.State != Active ||
		s.Mode != agents.ModePlan ||
		s.Loop.MaxTurns != 2 || *s.Loop.MaxUSD != 7 || len(s.Runs) != 1 {
		t.Errorf("after two edits: %+v, %+v", s, s.Loop)
	}
	if out := perch("edit", looped, "--no-loop", "--on-reset", "--json"); strings.Contains(out, "max_turns") ||
		strings.Contains(out, "@weekly") {
		t.Error(out)
	}

	for args, want := range map[string]string{
		"--dir .":                             "say when",
		"--in 5s":                             "say where",
		"--in soon --dir .":                   "1h30m",
		"--at 2001-01-01T09:00 --dir .":       "has passed",
		"--cron daily --dir .":                "not a cron line",
		"--cron @daily --zone Mars --dir .":   "no time zone",
		"--in 5s --dir missing":               "missing",
		"--in 5s --dir . --agent nobody":      "claude-code",
		"--on-reset --dir . --account nobody": "no account",
	} {
		if out, err := server.Run(strings.Fields("schedule add work " + args)...); err == nil ||
			!strings.Contains(out, want) {
			t.Errorf("%s: %v: %s", args, err, out)
		}
	}
}
