package acp

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tailscale/hujson"

	"perch/agents"
)

// Inspect reads the config files itself, since OpenCode takes seconds to start.
func (OpenCode) Inspect(probe agents.Probe) []*agents.Problem {
	return unreadableConfigs(probe.Environ)
}

// substitution is replaced before OpenCode parses a file, so it may stand outside a string.
var substitution = regexp.MustCompile(`\{(env|file):[^}]+\}`)

// unreadableConfigs names the person's own config files that are not JSON with comments.
func unreadableConfigs(environ []string) (problems []*agents.Problem) {
	home := filepath.Join(agents.Getenv(environ, "HOME"), ".config")
	dir := filepath.Join(cmp.Or(agents.Getenv(environ, "XDG_CONFIG_HOME"), home), "opencode")
	for _, path := range []string{
		filepath.Join(dir, "config.json"), filepath.Join(dir, "opencode.json"), filepath.Join(dir, "opencode.jsonc"),
		agents.Getenv(environ, "OPENCODE_CONFIG"),
	} {
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || !filepath.IsAbs(path) {
			continue
		}
		text, _ := os.ReadFile(path)
		text = substitution.ReplaceAll(bytes.TrimPrefix(text, []byte("\ufeff")), []byte("0"))
		if _, err := hujson.Parse(append(text, '\n')); err != nil && len(bytes.TrimSpace(text)) > 0 {
			problems = append(problems, agents.Problemf(agents.CodeBrokenConfig, "OpenCode cannot read %s: %s.", path,
				strings.TrimPrefix(err.Error(), "hujson: ")).WithRemedy("Correct that file."))
		}
	}
	return problems
}
