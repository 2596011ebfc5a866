package claude

import (
	"regexp"

	"perch/agents"
	"perch/agents/claude/needs"
)

func (driver) Home(environ []string) agents.Home {
	return agents.Home{
		Dir: configDir(environ), DirVar: "CLAUDE_CONFIG_DIR",
		Env: []string{"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN",
			"CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY"},
		Shared:   []string{"CLAUDE.md", "agents", "commands", "skills"},
		Settings: "settings.json", Inherited: []string{"permissions", "hooks", "sandbox", "disableAllHooks"},
		Transcripts: "projects/*/%s.jsonl",
		Logins: []agents.LoginMethod{
			{Name: "subscription", Title: "Claude subscription", Args: []string{"auth", "login", "--claudeai"}},
			{Name: "console", Title: "Anthropic Console, billed by use", Args: []string{"auth", "login", "--console"}},
		},
		Login: []string{"auth", "login"}, Logout: []string{"auth", "logout"},
		Metered: regexp.MustCompile(`"authMethod":\s*"(api_key|third_party)`).MatchString,
	}
}

func (driver) Needs(l agents.Launch) agents.Needs { return needs.Of(l, configDir(l.Environ)) }
