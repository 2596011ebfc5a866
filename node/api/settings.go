package api

import (
	"context"

	"perch/agents"
	"perch/agents/session"
	"perch/node/access"
)

// SettingsChanges are changes to the settings. Absent fields stay as they are.
type SettingsChanges struct {
	DefaultMode agents.Mode `json:"default_mode,omitempty" enum:"ask,accept_edits,plan,auto,yolo"`
}

func (r routes) settings(m *session.Manager, topics *Topics) {
	handle(r, op{
		permission: access.Owner, method: "GET", path: "/settings", id: "getSettings",
		doc: "Get the machine's settings",
	},
		func(ctx context.Context, _ *struct{}) (*body[session.Settings], error) { return reply(m.Settings(ctx)) })
	handle(r, op{
		permission: access.Owner, method: "PATCH", path: "/settings", id: "changeSettings",
		doc: "Change the machine's settings",
	},
		func(ctx context.Context, in *struct{ Body SettingsChanges }) (*body[session.Settings], error) {
			if mode := in.Body.DefaultMode; mode != "" {
				if err := m.SetDefaultMode(ctx, mode); err != nil {
					return nil, err
				}
				topics.Changed("settings")
			}
			return reply(m.Settings(ctx))
		})
}
