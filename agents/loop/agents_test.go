package loop_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"perch/agents"
	"perch/agents/agenttest"
	"perch/agents/loop"
	"perch/node/nodetest/perchtest"
)

type step = agenttest.Step

func TestThreeTurnsOfClaudeCodeThoughTheServerIsKilled(t *testing.T) {
	t.Parallel()
	model := agenttest.Start(t)
	server := perchtest.Start(t, perchtest.Options{Env: model.Claude(t)})
	s := server.NewSession(nil)
	perch(server, "loop", s.ID, "--max-turns", "3", agenttest.Prompt("Tidy up.", step{Text: "Working.", Gate: "first"}))
	perchtest.Await(t, "the first turn", func() bool { return len(model.Requests("Tidy up.")) > 0 })
	server.Stop(syscall.SIGKILL)
	model.Release("first")
	server.Start()
	for turns := range 2 {
		s.Await("the next turn", func(state agents.Session) bool { return state.Turn.Number > int64(turns+1) })
		server.Restart(syscall.SIGKILL)
	}
	l := ends(s, loop.ByTurns, 3)
	for turn := range 3 { // A request also holds the prompts before it.
		if got := len(model.Requests(fmt.Sprintf("turn %d of", turn+1))); got != 3-turn {
			t.Errorf("turn %d is in %d requests", turn+1, got)
		}
	}
	if state := s.State(); state.Turn.Number != 3 || len(model.Requests("Tidy up.")) != 3 ||
		l.SpentUSD != state.CostUSD || l.SpentUSD == 0 {
		t.Errorf("%+v in %+v", l, state)
	}
}

func TestASpentQuota(t *testing.T) {
	t.Parallel()
	model := agenttest.Start(t)
	server := perchtest.Start(t,
		perchtest.Options{Env: append(model.Claude(t), "ANTHROPIC_API_KEY=", "CLAUDE_CODE_OAUTH_TOKEN=default")})
	task := func(words string) string {
		return agenttest.Prompt(words,
			step{Text: "Done.", Key: "default", Quota: &agenttest.Quota{Spent: true, ResetsIn: 3}})
	}
	waiting := start(server.NewSession(nil), object{"task": task("Wait."), "max_turns": 1, "wait_for_quota": true})
	ends(start(server.NewSession(nil), object{"task": task("End.")}), loop.ByQuota, 1)

	ends(waiting, loop.ByTurns, 1)
	reset := perchtest.Payloads[agents.LimitsReported](waiting)[0].Resets
	if turn := waiting.State().Turn; turn.Number != 2 || turn.Outcome != agents.OutcomeCompleted ||
		turn.Started.Before(reset) {
		t.Errorf("after a reset at %v: %+v", reset, turn)
	}

	server.Call("POST", "/api/v1/accounts", object{"name": "work", "env": object{"CLAUDE_CODE_OAUTH_TOKEN": "work"}},
		nil)
	server.Call("PATCH", "/api/v1/accounts", object{"failover": true}, nil)
	moved := start(server.NewSession(nil), object{"task": task("Move."), "max_turns": 2})
	ends(moved, loop.ByTurns, 2)
	if moved.State().Spec.Account != "work" {
		t.Error("the loop did not go on with the other account")
	}

	stopped := start(server.NewSession(nil), object{"task": task("Stay."), "max_turns": 2})
	stopped.Await("the failover to be announced", func(agents.Session) bool {
		return slices.ContainsFunc(perchtest.Payloads[agents.Notice](stopped), func(n agents.Notice) bool {
			return n.Code == "failover"
		})
	})
	stopped.Call("POST", stopped.Path+"/loop/stop", nil, nil)
	// A move is made only while the quota's pause stands.
	ends(stopped, loop.ByStop, 1)
	if len(stopped.State().Pauses) > 0 {
		t.Errorf("a loop that was stopped may still be moved: %+v", stopped.State())
	}
}

func TestOtherAgentsLoopAndEdit(t *testing.T) {
	t.Parallel()
	model := agenttest.Start(t)
	for agent, env := range map[string][]string{"opencode": model.OpenCode(t), "codex": model.Codex(t)} {
		t.Run(agent, func(t *testing.T) {
			s := perchtest.Start(t, perchtest.Options{Env: env}).NewSession(object{"agent": agent})
			task := agenttest.Prompt("Write.", step{Call: agenttest.Call{Write: "note.txt", Content: "hello\n"}},
				step{Text: "Written.\nLOOP COMPLETE"})
			l := ends(start(s, object{"task": task}), loop.ByPhrase, 1)
			if _, err := os.Stat(filepath.Join(s.Dir, "note.txt")); err != nil {
				t.Error(err)
			}
			if said := strings.Contains(endings(s)[0].Detail, "did not report"); agent == "codex" &&
				(!l.NoCost || !said) {
				t.Errorf("Codex reports no cost, but the loop is %+v", l)
			}
		})
	}
}
