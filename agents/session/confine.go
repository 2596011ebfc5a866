package session

import (
	"context"
	"slices"
	"time"

	"perch/agents"
	"perch/agents/policy"
	"perch/agents/session/run"
	"perch/store"
)

// Confine replaces a session's confinement, and commits write with it. Nil removes it. Either way the confined prompts
// of the old one are dropped, and their process is ended.
func (m *Manager) Confine(
	ctx context.Context, id string, confinement *agents.Confinement, write func(*store.Tx) error,
) error {
	_, err := m.note(ctx, agents.Caller{}, id, nil, func(o *owner, _ *agents.Reply) error {
		spec := o.state.Spec
		spec.Confinement = confinement
		if confinement != nil && spec.Mode == agents.ModeYolo {
			return policy.YoloExcluded()
		}
		if confinement != nil && len(confinement.Folders) > 0 {
			if err := m.Agents.CheckConfines(spec.Agent); err != nil {
				return err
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
			o.endRun(run.EndStopped)
		}
		o.draft.also(write)
		return nil
	})
	return err
}

// runFits reports whether the process may take a prompt. Confined prompts and the owner's never share one, so all that
// a process does, in a turn or outside one, is judged in one way.
func (o *owner) runFits(prompt agents.Prompt) bool {
	return prompt.Confined == o.private.Run.Launch.Confined &&
		o.state.Spec.IsContained() == o.private.Run.Launch.Spec.Contained
}

// judge decides a call of the running process.
func (o *owner) judge(call agents.ToolCall) agents.Verdict {
	if o.private.Run.Launch.Confined {
		return policy.JudgeConfined(policy.For(o.state.Spec, o.m.config.Drivers()), call, time.Now())
	}
	spec := o.state.Spec
	if spec.Mode == agents.ModeContained && !o.private.Run.Launch.Spec.Contained {
		spec.Mode = agents.ModeAsk
	}
	for _, h := range o.m.hooks {
		if h.Allowances != nil {
			spec.Allowlist = slices.Concat(spec.Allowlist, h.Allowances(o.state))
		}
	}
	return policy.Judge(policy.For(spec, o.m.config.Drivers()), call)
}
