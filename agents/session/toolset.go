package session

import (
	"context"

	"perch/agents"
	"perch/agents/installed"
	"perch/store"
)

// SwitchServer switches an MCP server on or off in one session.
func (m *Manager) SwitchServer(ctx context.Context, caller agents.Caller, id, server string, on bool) error {
	_, err := m.do(ctx, caller, id, []any{"server", server, on}, func(o *owner, _ *agents.Reply) error {
		spec := o.state.Spec
		spec.ServersOff = without(spec.ServersOff, func(name string) bool { return name == server })
		if !on {
			spec.ServersOff = append(spec.ServersOff, server)
		}
		o.setSpec(spec)
		return nil
	})
	return err
}

// AskTools has a running agent report its toolset, after reconnecting a server if one is named.
func (m *Manager) AskTools(ctx context.Context, id, reconnect string) (asked bool, err error) {
	_, err = m.send(ctx, id, &command{act: func(o *owner, _ *agents.Reply) error {
		asked = o.run != nil && o.state.Process == agents.ProcessRunning && o.private.Run.Ending == "" &&
			!o.private.Run.Launch.Confined && o.run.Conversation.AskTools(reconnect, (*sink)(o))
		return nil
	}})
	return asked, err
}

func (o *owner) noteToolset(set agents.Toolset) {
	if o.private.Run.Launch.Confined {
		return
	}
	o.draft.also(func(tx *store.Tx) error { return installed.SaveToolset(tx, o.id, set) })
	var problems []*agents.Problem
	problems, o.private.FailingServers = set.NewFailures(o.private.FailingServers)
	for _, problem := range problems {
		o.notice(agents.LevelWarning, problem)
	}
}
