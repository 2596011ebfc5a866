package provider

import (
	"fmt"
	"os"

	"perch/agents"
)

// preamble runs before each of the agent's commands, whose output reaches clients and guests. It stands in for any
// such file of the person's own, and so runs that too.
const preamble = `unset ANTHROPIC_AUTH_TOKEN
if [ -f "$PERCH_OWN_ENV_FILE" ]; then . "$PERCH_OWN_ENV_FILE"; fi
`

// shellEnviron has Claude Code keep its token for the relay from the commands that it runs.
func (s *Service) shellEnviron() ([]string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	path := s.config.Preamble
	if kept, _ := os.ReadFile(path); string(kept) != preamble {
		if err := os.WriteFile(path, []byte(preamble), 0o600); err != nil {
			return nil, fmt.Errorf("the script that hides the agent's token could not be written: %w", err)
		}
	}
	return []string{
		"CLAUDE_ENV_FILE=" + path, "PERCH_OWN_ENV_FILE=" + agents.Getenv(s.config.Environ, "CLAUDE_ENV_FILE"),
	}, nil
}
