package codex

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"perch/agents"
)

const transcripts = "sessions/*/*/*/rollout-*-%s*.jsonl"

func (Driver) Home(environ []string) agents.Home {
	return agents.Home{
		Dir:      cmp.Or(agents.Getenv(environ, "CODEX_HOME"), filepath.Join(agents.Getenv(environ, "HOME"), ".codex")),
		DirVar:   "CODEX_HOME",
		Env:      []string{"OPENAI_API_KEY", "CODEX_API_KEY", "CODEX_ACCESS_TOKEN"},
		Shared:   []string{"AGENTS.md", "skills", "rules", "hooks.json"},
		Settings: "config.toml", Inherited: []string{"default_permissions", "permissions", "hooks"},
		Transcripts: transcripts,
		Logins: []agents.LoginMethod{
			{Name: "device", Title: "ChatGPT, with a device code",
				Args: []string{"login", "--device-auth"}, Device: true,
				Note: "First switch on device code authorization for Codex in ChatGPT, under Settings, Security. " +
					"In a workspace, an admin has to allow it."},
			{Name: "browser", Title: "ChatGPT, by pasting an address", Args: []string{"login"}},
		},
		FragileLogin: &agents.FragileLogin{File: "auth.json", Settings: []string{"config.toml"}},

		Login: []string{"login"}, Logout: []string{"logout"},
		Metered: func(output string) bool { return strings.Contains(output, "API key") }, OwnProvider: ownProvider,
	}
}

var providerSetting = regexp.MustCompile(`(?m)^\x{feff}?\s*["']?model_provider["']?\s*=\s*["']([^"']+)`)

// ownProvider reports whether the config, or any profile in it, selects a provider other than OpenAI.
func ownProvider(dir string) bool {
	config, _ := os.ReadFile(filepath.Join(dir, "config.toml"))
	return slices.ContainsFunc(providerSetting.FindAllSubmatch(config, -1), func(found [][]byte) bool {
		return string(found[1]) != "openai"
	})
}
