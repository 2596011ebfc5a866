package specs

import (
	"context"

	"perch/agents"
)

// Settings are the machine's preferences for sessions.
type Settings struct {
	DefaultMode agents.Mode `json:"default_mode" enum:"ask,accept_edits,plan,auto,contained,yolo"`
}

const settingsKey = "sessions"

// Settings returns the machine's preferences.
func (b *Builder) Settings(ctx context.Context) (Settings, error) {
	settings := Settings{DefaultMode: agents.ModeAsk}
	_, err := b.Agents.Store.Setting(ctx, "", settingsKey, &settings)
	return settings, err
}

// SetDefaultMode sets the mode of new sessions.
func (b *Builder) SetDefaultMode(ctx context.Context, mode agents.Mode) error {
	if problem := b.Agents.Uncontained(ctx); mode == agents.ModeContained && problem != nil {
		return problem
	}
	return b.Agents.Store.SetSetting(ctx, "", settingsKey, Settings{DefaultMode: mode})
}
