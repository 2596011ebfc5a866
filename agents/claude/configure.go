package claude

import (
	"cmp"
	"fmt"
	"slices"

	"perch/agents"
)

// applied is the part of a spec that Claude Code has been given.
type applied struct {
	Model  string   `json:"model"`
	Effort string   `json:"effort"`
	Mode   string   `json:"mode"`
	Dirs   []string `json:"dirs"`
}

const askMode = "default"

func modeName(mode agents.Mode) string {
	mode = mode.ForAgent()
	if mode != agents.ModeAsk {
		return string(mode)
	}
	return askMode
}

func (c *conversation) Configure(spec agents.Spec, out agents.Output) (relaunch bool) {
	was := c.Applied
	c.Applied.Model, c.Applied.Effort, c.Applied.Dirs = spec.Model, spec.Effort, spec.ExtraDirs
	// A provider's model comes with its window, which only a new run takes.
	provided := spec.Model != was.Model && c.launch.Provider != nil
	if spec.Model != was.Model && !provided {
		c.send(out, change("set_model", "model", was.Model, spec.Model), object{"model": cmp.Or(spec.Model, "default")})
	}
	// Applying a setting makes Claude Code read the folder's own again.
	newEffort, newDirs := spec.Effort != was.Effort, !slices.Equal(spec.ExtraDirs, was.Dirs)
	held := (newEffort || newDirs) && !out.MayReload()
	if newEffort && !held {
		settings := object{"effortLevel": spec.Effort}
		if spec.Effort == "" {
			settings["effortLevel"] = nil
		}
		c.send(out, change("apply_flag_settings", "effort", was.Effort, spec.Effort), object{"settings": settings})
	}
	if newDirs && !held {
		c.send(out, request{Subtype: "apply_flag_settings", Setting: "folders"},
			object{"settings": object{"permissions": folderAccess(c.launch.FilesDir, spec)}})
	}
	c.setMode(modeName(spec.Mode), out)

	// Only a new run is sure to drop a folder or an MCP server, and to find the model that the person's own settings
	// name.
	lostFolder := slices.ContainsFunc(was.Dirs, func(dir string) bool { return !slices.Contains(spec.ExtraDirs, dir) })
	switched := !slices.Equal(spec.ServersOff, c.launch.Spec.ServersOff)
	return provided || held || lostFolder || switched || was.Model != "" && spec.Model == ""
}

func change(subtype, setting, from, to string) request {
	return request{Subtype: subtype, Setting: setting, From: from, To: to}
}

func (c *conversation) setMode(mode string, out agents.Output) {
	if was := c.Applied.Mode; c.expectMode(mode) {
		c.send(out, change("set_permission_mode", "mode", was, mode), object{"mode": mode})
	}
}

// expectMode reports whether a mode is a change, which Claude Code will then report back.
func (c *conversation) expectMode(mode string) bool {
	if mode == c.Applied.Mode {
		return false
	}
	c.Applied.Mode, c.Echoes = mode, append(c.Echoes, mode)
	return true
}

func (c *conversation) modeReported(mode string, out agents.Output) {
	if i := slices.Index(c.Echoes, mode); i >= 0 {
		c.Echoes = c.Echoes[i+1:]
		return
	}
	// A change that is still on its way overrides this one.
	if len(c.Echoes) > 0 || mode == c.Applied.Mode {
		return
	}
	c.Applied.Mode = mode
	neutral := agents.Mode(mode).ForAgent()
	out.ModeChanged(neutral)
	// Its own ways of not asking would go round perch's rules.
	c.setMode(modeName(neutral), out)
}

// refused tells of a request that failed, and undoes what perch assumed of it.
func (c *conversation) refused(r request, cause string, out agents.Output) {
	if r.Setting == "" {
		notify(out, agents.LevelWarning, agents.CodeAgentFailed,
			fmt.Sprintf("Claude Code refused %s: %s", r.Subtype, cause), "")
		return
	}
	notify(out, agents.LevelWarning, agents.CodeUnsupported,
		fmt.Sprintf("Claude Code keeps its %s: %s", r.Setting, cause), "Choose another.")
	if i := slices.Index(c.Echoes, r.To); r.Setting == "mode" && i >= 0 {
		c.Echoes = slices.Delete(c.Echoes, i, i+1)
	}
	// A later change of the setting is on its way, and now starts from the value before this one.
	for id, later := range c.Requests {
		if later.Setting == r.Setting && later.From == r.To {
			later.From = r.From
			c.Requests[id] = later
			return
		}
	}
	switch now := &c.Applied; {
	case r.Setting == "mode" && now.Mode == r.To:
		now.Mode = r.From
		out.ModeChanged(agents.Mode(r.From).ForAgent())
	case r.Setting == "model" && now.Model == r.To:
		now.Model = r.From
		out.ModelKept(now.Model, now.Effort)
	case r.Setting == "effort" && now.Effort == r.To:
		now.Effort = r.From
		out.ModelKept(now.Model, now.Effort)
	}
}
