package usage_test

import (
	"encoding/json"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"perch/agents"
	"perch/agents/agenttest"
	"perch/agents/agenttest/isolate"
	"perch/agents/archive"
	"perch/agents/usage"
	"perch/node/nodetest/perchtest"
)

func TestMain(m *testing.M) { isolate.Main(m) }

type (
	object = map[string]any
	step   = agenttest.Step
)

type rig struct {
	*perchtest.Server
	t     *testing.T
	model *agenttest.Model
	dir   string
}

func prepare(t *testing.T, env func(*agenttest.Model, testing.TB) []string) rig {
	t.Parallel()
	model := agenttest.Start(t)
	return rig{perchtest.New(t, perchtest.Options{Env: env(model, t)}), t, model, t.TempDir()}
}

// terminal runs an agent as a person would, with no perch.
func (r rig) terminal(variable string, args ...string) {
	cmd := exec.Command(agents.Getenv(r.Env, variable), args...)
	cmd.Dir, cmd.Env = r.dir, r.Command(r.t.Context()).Env
	if out, err := cmd.CombinedOutput(); err != nil {
		r.t.Fatalf("%v: %v\n%s", args, err, out)
	}
}

// agrees checks the report against the model's own count.
func (r rig) agrees(when string) (report usage.UsageReport) {
	r.t.Helper()
	out, err := r.Command(r.t.Context(), "usage", "--json").Output()
	if err != nil || json.Unmarshal(out, &report) != nil {
		r.t.Fatal(err, string(out))
	}
	u := r.model.Usage()
	if want := (archive.Tokens{Input: u.Input, Output: u.Output, CacheRead: u.CacheRead}); report.Tokens != want ||
		report.TotalTokens != u.Input+u.Output+u.CacheRead || report.TotalTokens == 0 || len(report.Problems) > 0 {
		r.t.Errorf("%s: the model counted %+v, and perch %+v", when, want, report)
	}
	return report
}

func work(delegate bool) string {
	steps := []step{{Think: "Hm.", Text: "Looking.", Call: agenttest.Call{Run: "echo hi"}}, {Text: "Done."}}
	if delegate {
		steps = append([]step{
			{Call: agenttest.Call{Subagent: "Look", Steps: []step{{Text: "Seen.", InputTokens: 777}}}},
		}, steps...)
	}
	return agenttest.Prompt("Work", steps...)
}

func TestClaudeCodeIsCountedExactly(t *testing.T) {
	r := prepare(t, (*agenttest.Model).Claude)
	r.terminal("CLAUDE_BIN", "-p", work(true), "--allowedTools", "Bash")
	r.terminal("CLAUDE_BIN", "-p", "-c", "/compact")
	r.Start()
	r.agrees("a subagent and a compaction, from before perch")
	r.terminal("CLAUDE_BIN", "-p", "-c", "--fork-session", "Again")
	r.agrees("a fork")

	other := t.TempDir()
	r.Call("POST", "/api/v1/accounts",
		object{"name": "other", "agent": "claude-code", "dir": other, "env": object{"ANTHROPIC_API_KEY": "other"}}, nil)
	s := r.NewSession(object{"mode": "yolo"})
	s.Run(work(false))
	s.Change(object{"account": "other"})
	s.Run("More")
	r.Restart(syscall.SIGINT)
	report := r.agrees("a copy to another account")
	if want := float64(report.Input*4+report.Output*20)/1e6 +
		float64(report.CacheRead)*0.2/1e6; math.Abs(report.CostUSD-want) > 1e-9 {
		t.Errorf("cost %v, want %v", report.CostUSD, want)
	}
	copies, _ := filepath.Glob(other + "/projects/*/*.jsonl")
	if len(copies) != 1 || os.Remove(copies[0]) != nil {
		t.Fatalf("want one copy, got %v", copies)
	}
	r.agrees("a transcript that is gone")
}

func TestCodexIsCountedExactly(t *testing.T) {
	r := prepare(t, (*agenttest.Model).Codex)
	r.terminal("CODEX_BIN", "exec", "--skip-git-repo-check", "-s", "danger-full-access", work(false))
	r.Start()
	s := r.NewSession(object{"agent": "codex", "mode": "yolo"})
	s.Run(work(false))
	var fork struct{ Session agents.Session }
	r.Call("POST", "/api/v1/sessions/"+s.ID+"/fork", object{}, &fork)
	s.ID = fork.Session.ID
	s.Run("Again")
	if report := r.agrees("a fork"); report.UnpricedTokens != report.TotalTokens {
		t.Errorf("an unknown model must be unpriced: %+v", report)
	}
}

// OpenCode keeps no record of the call that names a conversation, so this one is given a name.
func TestOpenCodeIsCountedExactly(t *testing.T) {
	r := prepare(t, (*agenttest.Model).OpenCode)
	r.terminal("OPENCODE_BIN", "run", "--title", "Named", "Hello")
	r.terminal("OPENCODE_BIN", "run", "--continue", "--fork", "Again")
	r.Start()
	r.agrees("a fork")
}
