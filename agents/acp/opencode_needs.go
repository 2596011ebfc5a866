package acp

import (
	"cmp"
	"path/filepath"

	"perch/agents"
)

// Needs gives OpenCode a database of its own, since the usual one has every conversation and some credentials.
func (o OpenCode) Needs(l agents.Launch) agents.Needs {
	home := agents.Getenv(l.Environ, "HOME")
	config := cmp.Or(agents.Getenv(l.Environ, "XDG_CONFIG_HOME"), filepath.Join(home, ".config"))
	return agents.Needs{
		Hosts: []string{
			"opencode.ai", "*.opencode.ai", "models.dev", "api.anthropic.com", "api.openai.com", "auth.openai.com",
			"chatgpt.com",
			"openrouter.ai", "generativelanguage.googleapis.com", "api.githubcopilot.com",
		},
		Vars: []string{"OPENCODE_*", "ANTHROPIC_*", "OPENAI_*", "OPENROUTER_*", "GEMINI_API_KEY", "BUN_TMPDIR",
			"XDG_CONFIG_HOME", "XDG_DATA_HOME"},
		Env: []string{"OPENCODE_DB=" + filepath.Join(o.Home(l.Environ).Dir, agents.OwnDatabase),
			"OPENCODE_DISABLE_AUTOUPDATE=1"},
		Login: "auth.json",
		// Not the folder itself, which it writes to at each start.
		Config: append(agents.Under(filepath.Join(config, "opencode"), "opencode.json", "opencode.jsonc", "config.json",
			"AGENTS.md", "agent", "agents", "command", "commands", "plugin", "plugins", "skill", "skills", "tool",
			"tools"),
			agents.Under(home, ".claude/CLAUDE.md", ".claude/skills")...),
	}
}
