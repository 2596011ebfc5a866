package codex

import "perch/agents"

func (d Driver) Needs(l agents.Launch) agents.Needs {
	return agents.Needs{
		Hosts: []string{"api.openai.com", "auth.openai.com", "chatgpt.com", "ab.chatgpt.com"},
		Vars:  []string{"OPENAI_*", "CODEX_*"}, Login: "auth.json", Transcripts: transcripts,
		Config: agents.Under(d.Home(l.Environ).Dir, "config.toml", "hooks.json", "AGENTS.md", "AGENTS.override.md",
			"agents", "hooks", "prompts", "rules", "skills"),
	}
}
