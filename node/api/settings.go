package api

import (
	"context"

	"perch/agents"
	"perch/agents/auth"
	"perch/agents/feature"
	"perch/agents/session"
	"perch/agents/specs"
)

// SettingsChanges are changes to the settings. Absent fields stay as they are.
type SettingsChanges struct {
	DefaultMode agents.Mode `json:"default_mode,omitempty" enum:"ask,accept_edits,plan,auto,contained,yolo"`
}

func settingRoutes(m *session.Manager, topics *Topics) []feature.Route {
	return []feature.Route{
		feature.Handle(feature.Op{
			Permission: auth.Owner, Method: "GET", Path: "/settings", ID: "getSettings",
			Doc: "Get the machine's settings",
		}, func(ctx context.Context, _ *struct{}) (specs.Settings, error) { return m.Specs.Settings(ctx) }),
		feature.Handle(feature.Op{
			Permission: auth.Owner, Method: "PATCH", Path: "/settings", ID: "changeSettings",
			Doc: "Change the machine's settings",
		}, func(ctx context.Context, in *feature.Body[SettingsChanges]) (specs.Settings, error) {
			if mode := in.Body.DefaultMode; mode != "" {
				if err := m.Specs.SetDefaultMode(ctx, mode); err != nil {
					return specs.Settings{}, err
				}
				topics.Changed("settings")
			}
			return m.Specs.Settings(ctx)
		}),
	}
}
