package session

import (
	"context"
	"reflect"
	"slices"
	"strings"

	"github.com/google/uuid"

	"perch/agents"
	"perch/agents/folder"
	"perch/agents/policy"
)

// Create stores a new session. Its agent starts with the first prompt.
func (m *Manager) Create(ctx context.Context, caller Caller, request NewSession) (Reply, error) {
	act := func(o *owner, reply *Reply) error {
		spec, err := m.newSpec(ctx, request)
		if err != nil {
			return err
		}
		var prompt agents.Prompt
		if strings.TrimSpace(request.Prompt) != "" {
			if prompt, err = o.newPrompt(caller, NewPrompt{Text: request.Prompt}); err != nil {
				return err
			}
		}
		if spec.Dir, err = m.inWorktree(o.id, spec.Dir, request.Worktree); err != nil {
			return err
		}
		o.emit(&agents.SessionCreated{
			Spec: spec, Details: agents.Details{Title: oneLine(request.Title), Workspace: oneLine(request.Workspace)},
		})
		o.readCheckout()
		if prompt.ID != "" {
			o.enqueue(prompt, false, reply)
		}
		return nil
	}
	return m.once(ctx, caller, uuid.NewString(), []any{"create", request}, &command{creates: true, act: act})
}

func (m *Manager) newSpec(ctx context.Context, request NewSession) (agents.Spec, error) {
	spec := agents.Spec{Agent: strings.ToLower(strings.TrimSpace(request.Agent)), Mode: request.Mode,
		Model: strings.TrimSpace(request.Model), Effort: strings.ToLower(strings.TrimSpace(request.Effort))}
	if spec.Agent == "" {
		spec.Agent = m.config.Drivers()[0].Info().Name
	}
	if spec.Mode == "" {
		settings, err := m.Settings(ctx)
		if err != nil {
			return spec, err
		}
		spec.Mode = settings.DefaultMode
		if m.checkMode(spec.Agent, spec.Mode) != nil {
			spec.Mode = agents.ModeAsk
		}
	}
	var err error
	if spec.Account, err = m.account(ctx, spec.Agent, request.Account); err != nil {
		return spec, err
	}
	if spec, err = m.fit(ctx, spec, true, request.Mode != ""); err != nil {
		return spec, err
	}
	if spec.Dir, err = folder.Existing(request.Dir); err != nil {
		return spec, err
	}
	return spec, m.checkMode(spec.Agent, spec.Mode)
}

// Change alters a session's details and spec. A changed spec applies from the next tool call.
func (m *Manager) Change(ctx context.Context, caller Caller, id string, changes Changes) (Reply, error) {
	return m.do(ctx, caller, id, []any{"change", changes}, func(o *owner, _ *Reply) error {
		spec, err := m.changedSpec(ctx, o.state.Spec, changes)
		if err != nil {
			return err
		}
		details := o.state.Details
		set(&details.Title, changes.Title)
		set(&details.Workspace, changes.Workspace)
		set(&details.Pinned, changes.Pinned)
		set(&details.Archived, changes.Archived)
		set(&details.Muted, changes.Muted)
		details.Title, details.Workspace = oneLine(details.Title), oneLine(details.Workspace)
		if changes.Title != nil && details.Title == "" {
			return agents.Problemf(agents.CodeInvalid, "The title is empty.").WithRemedy("Give it a name.")
		}
		if details != o.state.Details {
			o.emit(&agents.DetailsChanged{Details: details})
		}
		for _, dir := range spec.ExtraDirs {
			if !slices.Contains(o.state.Spec.ExtraDirs, dir) {
				o.private.Brief = append(o.private.Brief, dir)
			}
		}
		o.setSpec(spec)
		return nil
	})
}

func (m *Manager) changedSpec(ctx context.Context, spec agents.Spec, changes Changes) (_ agents.Spec, err error) {
	set(&spec.Model, changes.Model)
	set(&spec.Effort, changes.Effort)
	set(&spec.Mode, changes.Mode)
	set(&spec.AutoApproveWrites, changes.AutoApproveWrites)
	set(&spec.AutoApproveCommands, changes.AutoApproveCommands)
	spec.Model, spec.Effort = strings.TrimSpace(spec.Model), strings.ToLower(strings.TrimSpace(spec.Effort))
	if changes.Account != nil {
		if spec.Account, err = m.account(ctx, spec.Agent, *changes.Account); err != nil {
			return spec, err
		}
	}
	if spec, err = m.fit(ctx, spec, changes.Model != nil, changes.Mode != nil); err != nil {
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
		return spec, errYoloExcluded()
	}
	if changes.Mode != nil {
		err = m.checkMode(spec.Agent, spec.Mode)
	}
	return spec, err
}

func set[T any](field, value *T) {
	if value != nil {
		*field = *value
	}
}

// setSpec stores a spec and passes it to the running agent.
func (o *owner) setSpec(spec agents.Spec) {
	if reflect.DeepEqual(spec, o.state.Spec) {
		return
	}
	revoked := o.run != nil && o.private.Run.Granted && policy.Narrowed(o.state.Spec, spec)
	o.emit(&agents.SpecChanged{Spec: spec})
	if o.run != nil && o.run.conversation.Configure(forAgent(spec), (*sink)(o)) || revoked {
		o.private.Run.Stale = true
	}
}

// MarkSeen clears the unread mark.
func (m *Manager) MarkSeen(ctx context.Context, caller Caller, id string) (Reply, error) {
	return m.do(ctx, caller, id, []any{"seen"}, func(o *owner, _ *Reply) error {
		if o.state.Unread {
			o.emit(&agents.Seen{})
		}
		return nil
	})
}
