package session

import (
	"context"

	"perch/agents"
)

// Tell keeps a note that goes to the agent with the session's next prompt, such as what became of its files. event, if
// not nil, is committed with it.
func (m *Manager) Tell(
	ctx context.Context, caller agents.Caller, id, note string, event agents.Payload,
) (agents.Reply, error) {
	return m.note(ctx, caller, id, []any{"tell", note, event}, func(o *owner, _ *agents.Reply) error {
		if event != nil {
			o.emit(event)
		}
		o.private.Notes, o.draft.dirty = append(o.private.Notes, note), true
		return nil
	})
}

// inputFor is a prompt as the agent gets it.
func (o *owner) inputFor(prompt agents.Prompt) (agents.Input, error) {
	driver, err := o.m.Agents.Driver(o.state.Spec.Agent)
	if err != nil {
		return agents.Input{}, err
	}
	input, err := o.m.Input(o.m.life, o.id, prompt, o.draft.blobs, driver.Info().Images)
	if err == nil {
		input.Text, err = o.private.Tell(input.Text, o.state.Spec,
			func(name string) ([]byte, error) { return o.m.Blob(o.m.life, o.id, name) })
	}
	return input, err
}
