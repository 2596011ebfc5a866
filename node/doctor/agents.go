package doctor

import (
	"fmt"
	"slices"

	"perch/agents/session"
)

// Agents judges each agent's path, version and login. One that is missing is a failure only if all are.
func Agents(installations []session.Installation) (findings []Finding) {
	some := slices.ContainsFunc(installations, func(i session.Installation) bool { return i.Path != "" })
	for _, agent := range installations {
		findings = append(findings, judgeAgent(agent).about(agent.Title))
	}
	if !some {
		findings = append(findings, Fail("No agent is installed, so no session can run.",
			"Install one. If it is installed already, set its variable, such as CLAUDE_BIN, to its "+
				"path and restart perch."))
	}
	return findings
}

func judgeAgent(agent session.Installation) Finding {
	found := fmt.Sprintf("%s at %s", agent.Version, agent.Path)
	switch problem := agent.Problem; {
	case problem != nil && agent.Path == "":
		return Info(problem.Detail, problem.Remedy)
	case problem != nil && agent.Version == "":
		return Fail(problem.Detail, problem.Remedy)
	case problem != nil:
		return Fail(problem.Detail+" It is "+found+".", problem.Remedy)
	case agent.SignedIn == nil:
		return OK("%s. It does not say whether it is signed in.", found)
	}
	return OK("%s, signed in.", found)
}
