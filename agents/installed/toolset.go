package installed

import (
	"context"
	"time"

	"perch/agents"
	"perch/store"
)

// Each list has its own key, so that a report of one leaves the others.
const (
	serversKey      = "toolset:servers"
	skillsKey       = "toolset:skills"
	instructionsKey = "toolset:instructions"
)

type listedServers struct {
	At      time.Time           `json:"at"`
	Servers []agents.ToolServer `json:"servers"`
}

// SaveToolset stores the lists that an agent has reported in a session.
func SaveToolset(tx *store.Tx, id string, set agents.Toolset) (err error) {
	if set.Servers != nil {
		err = tx.SetSetting(id, serversKey, listedServers{time.Now(), set.Servers})
	}
	if set.Skills != nil && err == nil {
		err = tx.SetSetting(id, skillsKey, set.Skills)
	}
	if set.Instructions != nil && err == nil {
		err = tx.SetSetting(id, instructionsKey, set.Instructions)
	}
	return err
}

// Toolset is what a session's agent last reported, and when it listed its servers.
func (a *Agents) Toolset(ctx context.Context, id string) (set agents.Toolset, at time.Time, err error) {
	var listed listedServers
	for key, into := range map[string]any{
		serversKey: &listed, skillsKey: &set.Skills, instructionsKey: &set.Instructions,
	} {
		if _, err := a.Store.Setting(ctx, id, key, into); err != nil {
			return set, at, err
		}
	}
	set.Servers = listed.Servers
	return set, listed.At, nil
}
