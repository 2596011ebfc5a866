// Package needs says what Claude Code must have inside a box.
package needs

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"

	"perch/agents"
	"perch/agents/claude/stored"
	"perch/agents/folder"
)

// Of is for a launch whose config folder is dir.
func Of(l agents.Launch, dir string) agents.Needs {
	const state = ".claude.json"
	saved, _ := os.ReadFile(filepath.Join(
		cmp.Or(agents.Getenv(l.Environ, "CLAUDE_CONFIG_DIR"), agents.Getenv(l.Environ, "HOME")), state))
	return agents.Needs{
		Hosts: []string{"api.anthropic.com", "mcp-proxy.anthropic.com", "console.anthropic.com", "platform.claude.com",
			"claude.ai"},
		Vars: []string{"ANTHROPIC_*", "CLAUDE_*", "DISABLE_*", "ENABLE_*", "MAX_*_TOKENS", "MCP_*", "BASH_*_MS",
			"API_TIMEOUT_MS"},
		// Its telemetry and its updates would each be a question for the owner.
		Env: []string{"CLAUDE_CONFIG_DIR=" + dir, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1"},
		Config: agents.Under(dir, "settings.json", "CLAUDE.md", "agents", "commands", "skills", "hooks", "rules",
			"plugins", "output-styles"),
		Files: map[string][]byte{state: ownState(saved, l.Spec.Dir)}, Login: ".credentials.json",
		Transcripts: "projects/" + stored.ProjectPattern(l.Spec.Dir) + "/%s.jsonl",
		Keys:        []string{"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"},
		URLVar:      "ANTHROPIC_BASE_URL", URL: "https://api.anthropic.com",
	}
}

// ownState is Claude Code's state less what it says of other projects.
func ownState(saved []byte, dir string) []byte {
	state, repository := map[string]json.RawMessage{}, folder.Checkout(dir).Repository
	_ = json.Unmarshal(saved, &state) // It starts afresh with none.
	var projects map[string]json.RawMessage
	_ = json.Unmarshal(state["projects"], &projects)
	maps.DeleteFunc(projects, func(path string, _ json.RawMessage) bool { return path != dir && path != repository })
	delete(state, "githubRepoPaths")
	if delete(state, "projects"); len(projects) > 0 {
		state["projects"], _ = json.Marshal(projects)
	}
	saved, _ = json.Marshal(state) // Both always encode.
	return saved
}
