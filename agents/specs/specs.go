// Package specs turns what a person asks for into a session's spec, or into the reason why it cannot be had.
package specs

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"perch/agents"
	"perch/agents/folder"
	"perch/agents/installed"
	"perch/agents/policy"
)

// Draft is a spec on its way to being stored.
type Draft struct {
	agents.Spec
	// Asked has the fields that were just asked for. A step refuses those if they do not fit, and adapts the others.
	Asked agents.Changes
	// New and Session are set if the session is being created.
	New     *agents.NewSession
	Session string
}

// Step is a feature's say in a spec.
type Step func(context.Context, *Draft) error

// Builder makes specs.
type Builder struct {
	Agents *installed.Agents
	Steps  []Step
}

// Settle passes a draft through the steps, in order.
func (b *Builder) Settle(ctx context.Context, draft Draft) (agents.Spec, error) {
	for _, step := range b.Steps {
		if err := step(ctx, &draft); err != nil {
			return draft.Spec, err
		}
	}
	return draft.Spec, nil
}

// New returns the spec of a new session.
func (b *Builder) New(ctx context.Context, id string, request agents.NewSession) (spec agents.Spec, err error) {
	spec = agents.Spec{Agent: agents.NameOf(b.Agents.Drivers(), request.Agent), Mode: request.Mode,
		Account: request.Account, Model: strings.TrimSpace(request.Model),
		Effort: strings.ToLower(strings.TrimSpace(request.Effort))}
	spec.Agent = cmp.Or(spec.Agent, b.Agents.Drivers()[0].Info().Name)
	asked := agents.Changes{Account: &request.Account, Model: &request.Model, Mode: &request.Mode}
	if spec.Mode == "" {
		settings, err := b.Settings(ctx)
		if err != nil {
			return spec, err
		}
		spec.Mode, asked.Mode = settings.DefaultMode, nil
		if b.Agents.CheckMode(spec.Agent, spec.Mode) != nil {
			spec.Mode = agents.ModeAsk
		}
	}
	if err := b.Agents.CheckMode(spec.Agent, spec.Mode); err != nil {
		return spec, err
	}
	if err := b.Agents.CheckEffort(ctx, spec); err != nil {
		return spec, err
	}
	if spec.Dir, err = folder.Existing(request.Dir); err != nil {
		return spec, err
	}
	return b.Settle(ctx, Draft{Spec: spec, Asked: asked, New: &request, Session: id})
}

// Changed returns a session's spec with changes.
func (b *Builder) Changed(
	ctx context.Context, state agents.Session, changes agents.Changes,
) (_ agents.Spec, err error) {
	spec := state.Spec
	spec.Contained = spec.IsContained()
	if changes.Dir != nil {
		if spec.Dir, err = newPlace(spec, *changes.Dir); err != nil {
			return spec, err
		}
	}
	effort := spec.Effort
	set(&spec.Model, changes.Model)
	set(&spec.Effort, changes.Effort)
	set(&spec.Mode, changes.Mode)
	set(&spec.AutoApproveWrites, changes.AutoApproveWrites)
	set(&spec.AutoApproveCommands, changes.AutoApproveCommands)
	spec.Model, spec.Effort = strings.TrimSpace(spec.Model), strings.ToLower(strings.TrimSpace(spec.Effort))
	set(&spec.Account, changes.Account)
	if spec.Effort != effort {
		if err := b.Agents.CheckEffort(ctx, spec); err != nil {
			return spec, err
		}
	}
	if spec, err = b.Settle(ctx, Draft{Spec: spec, Asked: changes}); err != nil {
		return spec, err
	}
	if changes.Allowlist != nil {
		if spec.Allowlist, err = policy.Clean(spec.Allowlist, *changes.Allowlist); err != nil {
			return spec, err
		}
	}
	if changes.ExtraDirs != nil {
		had := spec.ExtraDirs
		spec.ExtraDirs = nil
		for _, dir := range *changes.ExtraDirs {
			if !slices.Contains(had, dir) {
				if dir, err = folder.Existing(dir); err != nil {
					return spec, err
				}
			}
			if !slices.Contains(spec.Folders(), dir) {
				spec.ExtraDirs = append(spec.ExtraDirs, dir)
			}
		}
	}
	if spec.Mode == agents.ModeYolo && spec.Confinement != nil {
		return spec, policy.YoloExcluded()
	}
	if changes.Mode != nil {
		err = b.Agents.CheckMode(spec.Agent, spec.Mode)
	}
	return spec, err
}

// ChangedDetails returns details with changes.
func ChangedDetails(details agents.Details, changes agents.Changes) (agents.Details, error) {
	set(&details.Title, changes.Title)
	set(&details.Workspace, changes.Workspace)
	set(&details.Pinned, changes.Pinned)
	set(&details.Archived, changes.Archived)
	set(&details.Muted, changes.Muted)
	details.Title, details.Workspace = agents.OneLine(details.Title), agents.OneLine(details.Workspace)
	if changes.Title != nil && details.Title == "" {
		return details, agents.Problemf(agents.CodeInvalid, "The title is empty.").WithRemedy("Give it a name.")
	}
	return details, nil
}

func set[T any](field, value *T) {
	if value != nil {
		*field = *value
	}
}
