package schedule

import (
	"strings"
	"testing"
	"time"

	"perch/agents"
	"perch/agents/agenttest"
	"perch/node/nodetest/perchtest"
)

func TestARunThatMeetsASpentQuota(t *testing.T) {
	t.Parallel()
	server := perchtest.Start(t, perchtest.Options{
		Env: append(agenttest.Start(t).Claude(t), "ANTHROPIC_API_KEY=", "CLAUDE_CODE_OAUTH_TOKEN=default"),
	})
	run := func(words string) ScheduleRun {
		prompt := agenttest.Prompt(words,
			agenttest.Step{Text: "Done.", Key: "default", Quota: &agenttest.Quota{Spent: true}})
		server.Call("POST", "/api/v1/schedules", NewSchedule{Prompt: prompt, At: time.Now(), Dir: t.TempDir()}, nil)
		var list struct{ Schedules []Schedule }
		perchtest.Await(t, "the run's outcome", func() bool {
			list.Schedules = nil
			server.Call("GET", "/api/v1/schedules", nil, &list)
			return len(list.Schedules[0].Runs) > 0 && list.Schedules[0].Runs[0].Outcome != Running
		})
		return list.Schedules[0].Runs[0]
	}
	if got := run("End."); got.Outcome != agents.OutcomeFailed || strings.TrimSpace(got.Detail) == "" {
		t.Errorf("with no failover: %+v", got)
	}
	server.Call("POST", "/api/v1/accounts",
		map[string]any{"name": "work", "env": map[string]string{"CLAUDE_CODE_OAUTH_TOKEN": "work"}}, nil)
	server.Call("PATCH", "/api/v1/accounts", map[string]any{"failover": true}, nil)
	if got := run("Move."); got.Outcome != agents.OutcomeCompleted || got.Detail != "" {
		t.Errorf("with a failover: %+v", got)
	}
}
