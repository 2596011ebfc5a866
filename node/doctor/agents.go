package doctor

import (
	"fmt"
	"slices"

	"perch/agents/health"
	"perch/agents/installed"
)

// Agents judges each agent's path, version, config and login. One that is missing is a failure only if all are.
func Agents(installations []installed.Installation) (findings []health.Finding) {
	some := slices.ContainsFunc(installations, func(i installed.Installation) bool { return i.Path != "" })
	for _, agent := range installations {
		if agent.Problem != nil || len(agent.Faults) == 0 {
			findings = append(findings, judgeAgent(agent).About(agent.Title))
		}
		for _, fault := range agent.Faults {
			findings = append(findings, health.Fail(fault.Detail, fault.Remedy).About(agent.Title))
		}
	}
	if !some {
		findings = append(findings, health.Fail("No agent is installed, so no session can run.",
			"Install one. If it is installed already, set its variable, such as CLAUDE_BIN, to its "+
				"path and restart perch."))
	}
	return findings
}

func judgeAgent(agent installed.Installation) health.Finding {
	found := fmt.Sprintf("%s at %s", agent.Version, agent.Path)
	switch problem := agent.Problem; {
	case problem != nil && agent.Path == "":
		return health.Info(problem.Detail, problem.Remedy)
	case problem != nil && agent.Version == "":
		return health.Fail(problem.Detail, problem.Remedy)
	case problem != nil:
		return health.Fail(problem.Detail+" It is "+found+".", problem.Remedy)
	case agent.SignedIn == nil:
		return health.OK("%s. It does not say whether it is signed in.", found)
	}
	return health.OK("%s, signed in.", found)
}
