package undo

import (
	"context"
	"maps"
	"slices"

	"perch/agents/snapshot"
)

// Recorded is a change with its files.
type Recorded struct {
	Change
	Record snapshot.Record
	Files  []snapshot.Change
}

// History lists what is kept of a session's changes, the oldest first. A turn that still runs comes last, with no id,
// and with nothing set apart yet.
func (s *Service) History(ctx context.Context, id string) (history []Recorded, err error) {
	changes, err := s.Changes(ctx, id)
	if err != nil {
		return nil, err
	}
	release, err := s.locks.Take(ctx, id)
	if err != nil {
		return nil, err
	}
	defer release()
	for _, change := range changes {
		name, err := s.recordOf(ctx, change.ID)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		var out outcome
		record := s.snapshots.Record(id, name)
		if err == nil && name != "" && record.Load(outcomePart, &out) == nil {
			history = append(history, Recorded{change, record, out.Changes})
		}
	}
	if t := s.turnOf(id); t != nil {
		if files := t.soFar(); len(files) > 0 {
			history = append(history, Recorded{Change{Turn: t.Number}, t.record, files})
		}
	}
	return history, nil
}

// soFar takes each path from its first state to its latest.
func (t *turn) soFar() []snapshot.Change {
	t.mu.Lock()
	defer t.mu.Unlock()
	files := map[string]snapshot.Change{}
	for _, found := range t.scanResults {
		for _, step := range found.Steps {
			if first, again := files[step.Path()]; again {
				step.From = first.From
			}
			files[step.Path()] = step.Change
		}
	}
	return slices.DeleteFunc(slices.Collect(maps.Values(files)), func(c snapshot.Change) bool {
		return c.From == c.To || c.From.LeftOut != "" || c.To.LeftOut != ""
	})
}
