package agenttest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// codexConfig names a model that Codex does not know, which is what gets it plain function tools.
const codexConfig = `model = "scripted"
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
features.plugins = false
features.apps = false
features.shell_snapshot = false
tools.update_plan.enabled = true

[model_providers.scripted]
name = "Scripted"
base_url = "%s/v1"
wire_api = "responses"
env_key = "SCRIPTED_API_KEY"
request_max_retries = 0
stream_max_retries = 1
`

// CodexEnv is what a perch server needs in its environment to run the pinned Codex against the model. It makes home,
// which must exist, Codex's config folder.
func (m *Model) CodexEnv(home string) ([]string, error) {
	target := map[string]string{"amd64": "x86_64", "arm64": "aarch64"}[runtime.GOARCH] +
		map[string]string{"linux": "-unknown-linux-musl", "darwin": "-apple-darwin"}[runtime.GOOS]
	bin, err := Pinned("@openai/codex-" + Platform() + "/vendor/" + target + "/bin/codex")
	if err != nil {
		return nil, err
	}
	// Codex does not set up its sandbox from a config folder inside TMPDIR.
	temporary := filepath.Join(home, "scratch")
	if err := os.MkdirAll(temporary, 0o700); err != nil {
		return nil, err
	}
	return []string{"CODEX_BIN=" + bin, "CODEX_HOME=" + home, "SCRIPTED_API_KEY=dummy", "TMPDIR=" + temporary},
		os.WriteFile(filepath.Join(home, "config.toml"), fmt.Appendf(nil, codexConfig, m.URL), 0o600)
}

// Codex is CodexEnv for a test, as in perchtest.Options{Env: model.Codex(t)}.
func (m *Model) Codex(t testing.TB) []string {
	t.Helper()
	env, err := m.CodexEnv(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return env
}

const codexPlan = "proposed_plan"

func codexTools(call Call, _ Request) (*toolUse, toolUse) {
	patch := func(header, lines string) toolUse {
		return toolUse{"exec_command", object{
			"cmd": "apply_patch <<'EOF'\n*** Begin Patch\n*** " + header + "\n" + lines + "*** End Patch\nEOF",
		}}
	}
	switch {
	case call.Run != "" && call.Background:
		return nil, toolUse{"exec_command", object{"cmd": call.Run, "yield_time_ms": 250}}
	case call.Run != "":
		return nil, toolUse{"exec_command", object{"cmd": call.Run, "yield_time_ms": 30000}}
	case call.Read != "":
		return nil, toolUse{"exec_command", object{"cmd": "cat '" + call.Read + "'"}}
	case call.Write != "":
		return nil, patch("Add File: "+call.Write, marked("+", call.Content))
	case call.Edit != "":
		return nil, patch("Update File: "+call.Edit, "@@\n"+marked("-", call.Old)+marked("+", call.New))
	case call.Ask != nil:
		questions := claudeQuestions(call.Ask)
		for i, question := range questions {
			question["id"] = fmt.Sprint("q", i)
			delete(question, "multiSelect")
		}
		return nil, toolUse{"request_user_input", object{"questions": questions}}
	case call.Plan != "":
		return nil, toolUse{codexPlan, call.Plan}
	case call.Todos != nil:
		steps := []object{}
		for _, todo := range call.Todos {
			steps = append(steps, object{"step": todo.Text, "status": todo.wireStatus()})
		}
		return nil, toolUse{"update_plan", object{"plan": steps}}
	}
	return nil, toolUse{"multi_agent_v1.spawn_agent", object{"message": Prompt(call.Subagent, call.Steps...)}}
}

// codexCodeTools are those of the models that Codex knows, which call most tools from JavaScript.
func codexCodeTools(call Call, request Request) (*toolUse, toolUse) {
	if call.Subagent != "" {
		return nil, toolUse{"collaboration.spawn_agent", object{
			"task_name": "helper", "message": Prompt(call.Subagent, call.Steps...), "fork_turns": "none",
		}}
	}
	_, use := codexTools(call, request)
	if use.Name == "exec_command" || use.Name == "update_plan" {
		arguments, _ := json.Marshal(use.Input)
		use = toolUse{"exec", fmt.Sprintf("text(await tools.%s(%s))", use.Name, arguments)}
	}
	return nil, use
}

func marked(mark, text string) string {
	return mark + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n"+mark) + "\n"
}

func (t Todo) wireStatus() string {
	return cmp.Or(map[string]string{"active": "in_progress", "done": "completed"}[t.Status], "pending")
}
