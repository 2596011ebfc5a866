package codex

import (
	"os"
	"path/filepath"
	"testing"
)

func TestOwnProvider(t *testing.T) {
	dir := t.TempDir()
	for config, want := range map[string]bool{
		"\ufeffmodel_provider='ollama'\r\n":              true,
		"[profiles.a]\n  model_provider = \"azure\" # x": true,
		`model_provider = "openai"`:                      false,
		`# model_provider = "ollama"`:                    false,
		"[model_providers.unused]":                       false,
	} {
		if err := os.WriteFile(filepath.Join(dir, "config.toml"), []byte(config), 0o600); err != nil ||
			ownProvider(dir) != want {
			t.Errorf("%q: want %v (%v)", config, want, err)
		}
	}
}
