package agenttest

import (
	"fmt"
	"testing"
)

const openCodeConfig = `{"model": "scripted/first", "small_model": "scripted/first",
 "enabled_providers": ["scripted"], "snapshot": false,
 "provider": {"scripted": {"name": "Scripted", "npm": "@ai-sdk/anthropic",
  "options": {"baseURL": "%s/v1", "apiKey": "dummy"}, "models": {
  "first": {"limit": {"context": 200000, "output": 8000}, "cost": {"input": 3, "output": 15},
   "modalities": {"input": ["text", "image"], "output": ["text"]}},
  "second": {"limit": {"context": 100000, "output": 8000},
   "variants": {"low": {"effort": "low"}, "high": {"effort": "high"}}}}}}}`

// OpenCodeEnv is what a perch server needs in its environment to run the pinned OpenCode against the model. The
// server must have a scratch HOME.
func (m *Model) OpenCodeEnv() ([]string, error) {
	bin, err := Pinned("opencode-" + Platform() + "/bin/opencode")
	return []string{
		"OPENCODE_BIN=" + bin,
		"OPENCODE_CONFIG_CONTENT=" + fmt.Sprintf(openCodeConfig, m.URL),
		"OPENCODE_PURE=1",
		"OPENCODE_DISABLE_MODELS_FETCH=1",
		"OPENCODE_DISABLE_AUTOUPDATE=1",
		"OPENCODE_DISABLE_LSP_DOWNLOAD=1",
		"OPENCODE_DISABLE_DEFAULT_PLUGINS=1",
	}, err
}

// OpenCode is OpenCodeEnv for a test, as in perchtest.Options{Env: model.OpenCode(t)}.
func (m *Model) OpenCode(t testing.TB) []string {
	t.Helper()
	env, err := m.OpenCodeEnv()
	if err != nil {
		t.Fatal(err)
	}
	return env
}

func openCodeTools(call Call, _ Request) (first *toolUse, use toolUse) {
	switch {
	case call.Run != "":
		return nil, toolUse{"bash", object{"command": call.Run, "description": "Run a command"}}
	case call.Read != "":
		return nil, toolUse{"read", object{"filePath": call.Read}}
	case call.Write != "":
		return nil, toolUse{"write", object{"filePath": call.Write, "content": call.Content}}
	case call.Edit != "":
		return nil, toolUse{"edit", object{"filePath": call.Edit, "oldString": call.Old, "newString": call.New}}
	case call.Ask != nil:
		questions := claudeQuestions(call.Ask)
		for _, question := range questions {
			question["multiple"] = question["multiSelect"]
			delete(question, "multiSelect")
		}
		return nil, toolUse{"question", object{"questions": questions}}
	case call.Plan != "":
		return nil, toolUse{"plan_exit", object{}}
	case call.Todos != nil:
		todos := []object{}
		for _, todo := range call.Todos {
			todos = append(todos, object{"content": todo.Text, "status": todo.wireStatus(), "priority": "medium"})
		}
		return nil, toolUse{"todowrite", object{"todos": todos}}
	}
	return nil, toolUse{"task", object{
		"description": call.Subagent, "prompt": Prompt(call.Subagent, call.Steps...), "subagent_type": "general",
	}}
}
