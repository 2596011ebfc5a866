package agenttest

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"testing"
)

// moduleFile is the project's go.mod, found from the working folder.
var moduleFile = sync.OnceValues(func() ([]byte, error) { return exec.Command("go", "env", "GOMOD").Output() })

// Pinned is the path of a file among the pinned CLIs' npm packages, or among those that are installed in the folder
// PERCH_TEST_CLIS.
func Pinned(path string) (string, error) {
	module, err := moduleFile()
	if err != nil {
		return "", fmt.Errorf("go env: %w", err)
	}
	pinned := filepath.Join(filepath.Dir(string(module)), "agents", "agenttest", "clis")
	path = filepath.Join(cmp.Or(os.Getenv("PERCH_TEST_CLIS"), pinned), "node_modules", path)
	if _, err := os.Stat(path); err != nil {
		return "", fmt.Errorf("a pinned agent is missing; run `npm ci` in agents/agenttest/clis: %w", err)
	}
	return path, nil
}

// Platform is this system as npm packages name it, such as linux-x64.
func Platform() string {
	return runtime.GOOS + "-" + strings.Replace(runtime.GOARCH, "amd64", "x64", 1)
}

// ClaudeEnv is what a perch server needs in its environment to run the pinned Claude Code against the model. The
// server must have a scratch HOME.
func (m *Model) ClaudeEnv() ([]string, error) {
	bin, err := Pinned("@anthropic-ai/claude-code-" + Platform() + "/claude")
	return []string{
		"CLAUDE_BIN=" + bin,
		"ANTHROPIC_BASE_URL=" + m.URL,
		"ANTHROPIC_API_KEY=dummy",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
		"CLAUDE_CODE_MAX_RETRIES=1",
		"CLAUDE_CODE_ENABLE_TODO_TOOLS=1",
		"CLAUDE_CODE_ENABLE_TASKS=0",
	}, err
}

// Claude is ClaudeEnv for a test, as in perchtest.Options{Env: model.Claude(t)}.
func (m *Model) Claude(t testing.TB) []string {
	t.Helper()
	env, err := m.ClaudeEnv()
	if err != nil {
		t.Fatal(err)
	}
	return env
}

func claudeTools(call Call, request Request) (first *toolUse, use toolUse) {
	switch {
	case call.Run != "":
		return nil, toolUse{"Bash", object{"command": call.Run, "run_in_background": call.Background}}
	case call.Read != "":
		return nil, toolUse{"Read", object{"file_path": call.Read}}
	case call.Write != "":
		return nil, toolUse{"Write", object{"file_path": call.Write, "content": call.Content}}
	case call.Edit != "":
		return &toolUse{"Read", object{"file_path": call.Edit}},
			toolUse{"Edit", object{"file_path": call.Edit, "old_string": call.Old, "new_string": call.New}}
	case call.Ask != nil:
		return nil, toolUse{"AskUserQuestion", object{"questions": claudeQuestions(call.Ask)}}
	case call.Plan != "":
		return claudePlanning(call.Plan, request), toolUse{"ExitPlanMode", object{"plan": call.Plan}}
	case call.Todos != nil:
		todos := []object{}
		for _, todo := range call.Todos {
			status := cmp.Or(map[string]string{"active": "in_progress", "done": "completed"}[todo.Status], "pending")
			todos = append(todos, object{"content": todo.Text, "activeForm": todo.Text, "status": status})
		}
		return nil, toolUse{"TodoWrite", object{"todos": todos}}
	}
	return nil, toolUse{
		"Agent", object{"description": call.Subagent, "prompt": Prompt(call.Subagent,
			call.Steps...), "run_in_background": call.Background},
	}
}

func claudeQuestions(questions []Question) (list []object) {
	for _, question := range questions {
		var options []object
		for _, choice := range question.Choices {
			label, description, _ := strings.Cut(choice, ": ")
			options = append(options, object{"label": label, "description": description})
		}
		list = append(list, object{"question": question.Text, "header": cmp.Or(question.Header, "Question"),
			"multiSelect": question.Multiple, "options": options})
	}
	return list
}

// claudePlanning writes the plan to the file that plan mode names, or enters plan mode if the agent is not in it.
func claudePlanning(plan string, request Request) *toolUse {
	use, planFile := &toolUse{"EnterPlanMode", object{}}, regexp.MustCompile(`/\S+/plans/\S+\.md`)
	for _, message := range request.Messages {
		if strings.Contains(message.Text, "Exited Plan Mode") {
			use = &toolUse{"EnterPlanMode", object{}}
		} else if path := planFile.FindString(message.Text); path != "" && strings.Contains(message.Text, "Plan mode") {
			use = &toolUse{"Write", object{"file_path": path, "content": plan}}
		}
	}
	return use
}
