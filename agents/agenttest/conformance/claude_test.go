package conformance

import (
	"testing"

	"perch/agents/agenttest"
	"perch/node/nodetest/perchtest"
)

func claudeCode() subject {
	return subject{
		name:   "claude-code",
		signIn: func(t testing.TB, s *perchtest.Server, model *agenttest.Model) { s.Env = model.Claude(t) },
		signOut: func(_ testing.TB, s *perchtest.Server, _ *agenttest.Model) {
			s.Env = append(s.Env, "ANTHROPIC_API_KEY=")
		},
	}
}

func TestClaudeCode(t *testing.T) {
	t.Parallel()
	conform(t, claudeCode())
}
