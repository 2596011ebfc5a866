package conformance

import (
	"cmp"
	"path/filepath"
	"strings"
	"testing"

	"perch/agents"
	"perch/node/nodetest/perchtest"
)

func TestAConfigThatDoesNotParseIsNamed(t *testing.T) {
	t.Parallel()
	for file, agent := range map[string]subject{"config.toml": codexCLI(), "opencode.json": openCode()} {
		tr := startTrial(t, withConfig(agent, func(t testing.TB, s *perchtest.Server) {
			write(t, filepath.Join(cmp.Or(codexHome(s), s.Home+"/.config/opencode"), file), "{model = = 1")
		}), nil)
		tr.Send("Hello.")
		state := tr.AwaitRest()
		if len(state.Pauses) != 1 || state.Pauses[0].Code != agents.CodeBrokenConfig ||
			!strings.Contains(state.Pauses[0].Detail, file) || len(state.Queue) != 1 {
			t.Errorf("%s: pauses %+v, queue %+v", agent.name, state.Pauses, state.Queue)
		}
	}
}
