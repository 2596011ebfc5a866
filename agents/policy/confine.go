package policy

import (
	"slices"
	"time"

	"perch/agents"
	"perch/agents/folder"
)

// JudgeConfined denies all that the confinement does not name. Plan mode can only take away.
func JudgeConfined(spec Scope, call agents.ToolCall, now time.Time) agents.Verdict {
	c := spec.Confinement
	deny := func(reason string) agents.Verdict { return agents.Verdict{Effect: agents.EffectDeny, Reason: reason} }
	edit := call.Kind == agents.ToolEdit
	outside := func(path string) bool {
		return !folder.Holds(c.Folders, path, !edit) || !folder.Holds(spec.Folders(), path, !edit)
	}
	configures := func(path string) bool { return folder.Configures(spec.config, c.Folders, path) }
	switch {
	case c == nil || len(c.Folders) == 0 || !now.Before(c.Until):
		return deny("This turn may use no tool.")
	case !edit && call.Kind != agents.ToolRead && call.Kind != agents.ToolSearch, len(call.Paths) == 0:
		return deny("This turn may use only the file tools.")
	case edit && !c.Edit:
		return deny("This turn may read the project, but not change it.")
	case slices.ContainsFunc(call.Paths, outside):
		return deny("There is no such path in the project's folders, and this turn is confined to them.")
	case edit && (!onOrdinaryFiles(spec, call) || slices.ContainsFunc(call.Paths, configures)):
		return deny("This turn may not change hidden files, git's files or an agent's instructions.")
	}
	if edit && spec.Mode == agents.ModePlan {
		return agents.Verdict{Effect: agents.EffectAsk}
	}
	return agents.Verdict{Effect: agents.EffectAllow}
}
