package claude

import (
	"cmp"
	"os"
	"path/filepath"

	"perch/agents"
)

// launchModel is the value for --model, if one is needed. A resumed conversation takes up its last model unless the
// person's own settings name one, so a session that has gone back to the default must say so.
func launchModel(l agents.Launch) string {
	if l.Provider != nil {
		model, _ := l.Provider.Model(l.Spec.Model)
		return model.Title
	}
	if l.Spec.Model != "" || l.Resume == "" || agents.Getenv(l.Environ, "ANTHROPIC_MODEL") != "" {
		return l.Spec.Model
	}
	files := []string{filepath.Join(configDir(l.Environ), "settings.json")}
	if l.Trusted {
		files = append(files, filepath.Join(l.Spec.Dir, ".claude/settings.json"),
			filepath.Join(l.Spec.Dir, ".claude/settings.local.json"))
	}
	for _, file := range files {
		data, _ := os.ReadFile(file)
		settings := as[struct {
			Model string
			Env   map[string]string
		}](data)
		if settings.Model+settings.Env["ANTHROPIC_MODEL"] != "" {
			return ""
		}
	}
	return "default"
}

func configDir(environ []string) string {
	return cmp.Or(agents.Getenv(environ, "CLAUDE_CONFIG_DIR"), filepath.Join(agents.Getenv(environ, "HOME"), ".claude"))
}
