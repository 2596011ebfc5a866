package codex

import (
	"cmp"
	"slices"

	"perch/agents"
)

// options is the part of the spec that goes with every turn, so that no change to it needs a new run.
type options struct {
	choice
	Mode      agents.Mode `json:"mode"`
	ExtraDirs []string    `json:"extra_dirs,omitempty"`
}

type choice struct {
	Model  string `json:"model,omitempty"`
	Effort string `json:"effort,omitempty"`
}

func optionsOf(spec agents.Spec) options {
	return options{choice{spec.Model, spec.Effort}, spec.Mode, spec.ExtraDirs}
}

func (c *conversation) Configure(spec agents.Spec, out agents.Output) (relaunch bool) {
	was, main := c.Options.Mode, c.Threads[c.Main]
	c.Options = optionsOf(spec)
	if was == agents.ModeAuto && c.Options.Mode != was && main != nil && main.Turn != "" && !c.lifted(was) {
		out.Emit(&agents.Notice{Level: agents.LevelWarning, Problem: agents.Problem{Code: agents.CodeUnsupported,
			Detail: "Codex stays in Auto until this turn ends.", Remedy: "Stop the turn if it must ask from now on."}})
	}
	return c.mayLift(spec.Mode) && !c.Sandbox.Lifts ||
		!slices.Equal(spec.ServersOff, c.launch.Spec.ServersOff)
}

// choice fills in the defaults. The configured effort belongs to the configured model.
func (c *conversation) choice() choice {
	if c.Options.Model != "" && c.Options.Model != c.Default.Model {
		return c.Options.choice
	}
	return choice{c.Default.Model, cmp.Or(c.Options.Effort, c.Default.Effort)}
}

func (c *conversation) turnParams(input []object) object {
	chosen, mode := c.choice(), "default"
	if c.Options.Mode == agents.ModePlan {
		mode = "plan"
	}
	settings := object{"model": chosen.Model}
	if chosen.Effort != "" {
		settings["reasoning_effort"] = chosen.Effort
	}
	params := object{
		"threadId": c.Main, "input": input, "approvalPolicy": c.approvalPolicy(), "approvalsReviewer": "user",
		"collaborationMode": object{"mode": mode, "settings": settings},
	}
	if c.Profile == nil {
		params["sandboxPolicy"] = c.sandboxPolicy()
	} else {
		params["permissions"], params["runtimeWorkspaceRoots"] = c.Profile.forMode(c.Options.Mode), c.workspace()
	}
	return params
}

func (c *conversation) workspace() []string {
	return append([]string{c.launch.Spec.Dir}, c.Options.ExtraDirs...)
}
