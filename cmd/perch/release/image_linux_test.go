package main

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// The image installs the tests' own agents in /opt/agents, so its PATH can be tried on those.
func TestTheImageHasEveryAgentOnItsPath(t *testing.T) {
	dockerfile, err := os.ReadFile("Dockerfile")
	if err != nil {
		t.Fatal(err)
	}
	dirs := regexp.MustCompile(`/opt/agents[^:]*`).
		FindAllString(regexp.MustCompile(`ENV PATH=\S+`).FindString(string(dockerfile)), -1)
	for _, agent := range []string{"claude", "codex", "opencode"} {
		if !slices.ContainsFunc(dirs, func(dir string) bool {
			_, err := os.Stat("../../../agents/agenttest/clis" + strings.TrimPrefix(dir, "/opt/agents") + "/" + agent)
			return err == nil
		}) {
			t.Errorf("%s is in none of %v", agent, dirs)
		}
	}
}
