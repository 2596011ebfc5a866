package trust

import (
	"context"
	"encoding/json"
	"slices"

	"perch/store"
)

// Loaded is a folder's own config as it was when a run started.
type Loaded struct {
	Digest  string `json:"digest"`
	Scripts Pin    `json:"scripts,omitzero"`
}

// JSON is the file that Check reads.
func (p Pin) JSON() []byte {
	data, _ := json.Marshal(p) // It holds only strings.
	return data
}

// Follow returns what a run may go on with, if the config has changed to content that was confirmed before.
func (l Loaded) Follow(ctx context.Context, db *store.Store, agent string, now Config) (_ Loaded, confirmed bool) {
	card, err := Review(ctx, db, agent, now)
	if err != nil || len(card.Diffs) > 0 {
		return l, false
	}
	// The run's own scripts stay pinned, since its hooks may be the old ones.
	pin := now.Pin()
	pin.Paths = slices.Compact(slices.Sorted(slices.Values(slices.Concat(pin.Paths, l.Scripts.Paths))))
	return Loaded{now.Digest(), pin}, pin.Changed() == ""
}
