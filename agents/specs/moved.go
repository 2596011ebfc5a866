package specs

import (
	"perch/agents"
	"perch/agents/folder"
)

// Moved follows an agent to another checkout of its repository. It never follows one anywhere else, since what is
// allowed in a session's folder would then be allowed there. The notice says what was done.
func Moved(spec agents.Spec, from agents.Checkout, to string) (agents.Spec, *agents.Notice) {
	dir, err := folder.Existing(to)
	repository := folder.Checkout(dir).Repository
	if err != nil || repository == "" || repository != from.Repository || spec.Confinement != nil {
		return spec, &agents.Notice{Level: agents.LevelWarning, Problem: *agents.Problemf("folder_entered",
			"The agent has moved to %s, and the session stays in %s.", to, spec.Dir).
			WithRemedy("Changes there cannot be undone, unless you add that folder to the session.")}
	}
	spec.Dir = dir
	return spec, &agents.Notice{
		Level: agents.LevelInfo, Problem: *agents.Problemf("folder_entered", "The session now works in %s.", dir),
	}
}
