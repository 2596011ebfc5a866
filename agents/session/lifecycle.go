package session

import (
	"context"
	"reflect"
	"strings"

	"perch/agents"
	"perch/agents/specs"
)

// Create stores a new session. Its agent starts with the first prompt.
func (m *Manager) Create(ctx context.Context, caller agents.Caller, request agents.NewSession) (agents.Reply, error) {
	act := func(o *owner, reply *agents.Reply) error {
		var prompt agents.Prompt
		var err error
		if strings.TrimSpace(request.Prompt) != "" {
			if prompt, err = o.newPrompt(caller, agents.NewPrompt{Text: request.Prompt}); err != nil {
				return err
			}
		}
		// The steps outlive the request, so that a client that gives up leaves nothing half made.
		spec, err := m.Specs.New(m.life, o.id, request)
		if err != nil {
			return err
		}
		o.emit(&agents.SessionCreated{
			Spec: spec, Details: agents.Details{
				Title: agents.OneLine(request.Title), Workspace: agents.OneLine(request.Workspace),
			},
		})
		o.readCheckout()
		if prompt.ID != "" {
			o.enqueue(prompt, false, reply)
		}
		return nil
	}
	return m.once(ctx, caller, m.Starter.Claim(request), []any{"create", request}, &command{creates: true, act: act})
}

// Change alters a session's details and spec. A changed spec applies from the next tool call.
func (m *Manager) Change(
	ctx context.Context, caller agents.Caller, id string, changes agents.Changes,
) (agents.Reply, error) {
	return m.note(ctx, caller, id, []any{"change", changes}, func(o *owner, _ *agents.Reply) error {
		spec, err := m.Specs.Changed(ctx, o.state, changes)
		if err != nil {
			return err
		}
		details, err := specs.ChangedDetails(o.state.Details, changes)
		if err != nil {
			return err
		}
		sealed := o.state.PauseOf(agents.PauseSealed)
		if sealed != nil && (details != o.state.Details || !reflect.DeepEqual(spec, o.state.Spec)) {
			return sealed
		}
		// Either needs another process.
		moved := spec.Dir != o.state.Spec.Dir || spec.IsContained() != o.state.Spec.IsContained()
		if moved && o.state.Running() {
			return errBusy()
		}
		if details != o.state.Details {
			o.emit(&agents.DetailsChanged{Details: details})
		}
		o.private.Introduce(o.state.Spec, spec)
		o.setSpec(spec)
		if moved {
			o.outdate()
			o.readCheckout()
		}
		return nil
	})
}

// setSpec stores a spec and passes it to the running agent.
func (o *owner) setSpec(spec agents.Spec) {
	if reflect.DeepEqual(spec, o.state.Spec) {
		return
	}
	revoked := o.run != nil && o.private.Run.Outgrown(o.state.Spec, spec)
	o.emit(&agents.SpecChanged{Spec: spec})
	if o.run != nil && o.run.Conversation.Configure(spec.ForAgent(), (*sink)(o)) || revoked {
		o.private.Run.Stale = true
	}
}

// MarkSeen clears the unread mark.
func (m *Manager) MarkSeen(ctx context.Context, caller agents.Caller, id string) (agents.Reply, error) {
	return m.note(ctx, caller, id, []any{"seen"}, func(o *owner, _ *agents.Reply) error {
		if o.state.Unread {
			o.emit(&agents.Seen{})
		}
		return nil
	})
}

// Catalog returns the models and commands of a session's agent, as well as they are known.
func (m *Manager) Catalog(ctx context.Context, id string) (agents.Catalog, error) {
	s, err := m.Get(ctx, id)
	if err != nil {
		return agents.Catalog{}, err
	}
	catalog, err := m.Agents.Catalog(ctx, id, s.Spec)
	for _, h := range m.hooks {
		if h.Catalog != nil && err == nil {
			err = h.Catalog(ctx, s.Spec, &catalog)
		}
	}
	return catalog, err
}
