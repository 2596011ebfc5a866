package session

import (
	"context"
	"slices"
	"time"

	"perch/agents"
	"perch/agents/folder"
	"perch/store"
)

// Confine replaces a session's confinement, and commits write with it. Nil removes it. Either way the confined prompts
// of the old one are dropped, and their process is ended.
func (m *Manager) Confine(ctx context.Context, id string, confinement *agents.Confinement, write func(*store.Tx) error) error {
	_, err := m.do(ctx, Caller{}, id, nil, func(o *owner, _ *Reply) error {
		spec := o.state.Spec
		if spec.Confinement = confinement; confinement != nil && spec.Mode == agents.ModeYolo {
			return errYoloExcluded()
		}
		if confinement != nil && len(confinement.Folders) > 0 {
			if driver, err := m.driver(spec.Agent); err != nil {
				return err
			} else if !driver.Info().Confines {
				return errCannotConfine(driver.Info())
			}
		}
		removed := &agents.PromptsRemoved{}
		for _, prompt := range o.state.Queue {
			if prompt.Confined {
				removed.IDs = append(removed.IDs, prompt.ID)
			}
		}
		if len(removed.IDs) > 0 {
			o.emit(removed)
		}
		o.setSpec(spec)
		if o.run != nil && o.private.Run.Launch.Confined {
			o.endRun(endStopped)
		}
		o.draft.also(write)
		return nil
	})
	return err
}

// runFits reports whether the process may take a prompt. Confined prompts and the owner's never share one, so all that
// a process does, in a turn or outside one, is judged in one way.
func (o *owner) runFits(prompt agents.Prompt) bool {
	return prompt.Confined == o.private.Run.Launch.Confined
}

// judge decides a call of the running process.
func (o *owner) judge(call agents.ToolCall) agents.Verdict {
	if o.private.Run.Launch.Confined {
		return judgeConfined(o.state.Spec, call, time.Now())
	}
	return judge(o.state.Spec, call)
}

// judgeConfined denies all that the confinement does not name. The session's rules and plan mode can only take away.
func judgeConfined(spec agents.Spec, call agents.ToolCall, now time.Time) agents.Verdict {
	c := spec.Confinement
	deny := func(reason string) agents.Verdict { return agents.Verdict{Effect: agents.EffectDeny, Reason: reason} }
	edit := call.Kind == agents.ToolEdit
	switch {
	case c == nil || len(c.Folders) == 0 || !now.Before(c.Until):
		return deny("This turn may use no tool.")
	case !edit && call.Kind != agents.ToolRead && call.Kind != agents.ToolSearch, len(call.Paths) == 0:
		return deny("This turn may use only the file tools.")
	case edit && !c.Edit:
		return deny("This turn may read the project, but not change it.")
	case slices.ContainsFunc(call.Paths, func(path string) bool {
		return !folder.Holds(c.Folders, path, !edit) || !folder.Holds(spec.Folders(), path, !edit)
	}):
		return deny("There is no such path in the project's folders, and this turn is confined to them.")
	case edit && (!inside(spec, call) || slices.ContainsFunc(call.Paths, func(path string) bool { return folder.Configures(c.Folders, path) })):
		return deny("This turn may not change hidden files, git's files or an agent's instructions.")
	}
	if verdict := judge(spec, call); verdict.Effect == agents.EffectDeny || verdict.Effect == agents.EffectAsk {
		return verdict
	}
	if edit && spec.Mode == agents.ModePlan {
		return agents.Verdict{Effect: agents.EffectAsk}
	}
	return agents.Verdict{Effect: agents.EffectAllow}
}

func errYoloExcluded() error {
	return problem(agents.CodeBusy, "Choose another mode, or close the session to others first.", "A session cannot be in Yolo mode while it is open to others.")
}

func errCannotConfine(info agents.Info) error {
	return problem(agents.CodeUnsupported, "Let others only watch, or use another agent.", "perch cannot confine %s to a folder.", info.Title)
}
