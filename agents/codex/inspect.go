package codex

import (
	"errors"
	"os/exec"
	"strings"

	"perch/agents"
)

// Inspect has Codex read its config and start its sandbox.
func (Driver) Inspect(probe agents.Probe) (problems []*agents.Problem) {
	features, err := probe.Run("features", "list")
	switch said := stderrOf(err); {
	case strings.Contains(said, "unrecognized subcommand") || strings.Contains(said, "unexpected argument"):
		return []*agents.Problem{tooOld("it cannot list its features")}
	case strings.Contains(said, "Error"):
		return []*agents.Problem{brokenConfig(agents.OneLine(said[strings.Index(said, "Error"):]))}
	case err == nil && !strings.Contains(string(features), terminalFeature):
		problems = append(problems, tooOld("commands that you allow stay in its sandbox, and may fail there"))
	}
	_, err = probe.Run("sandbox", "--", "true")
	if cause := sandboxFailure(stderrOf(err)); cause != "" {
		problems = append(problems, brokenSandbox(cause,
			"Allowed commands still run, unless you have a permission profile. Auto asks about every one."))
	}
	return problems
}

func stderrOf(err error) string {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return string(exit.Stderr)
	}
	return ""
}
