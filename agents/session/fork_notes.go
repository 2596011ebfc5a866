package session

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"perch/agents"
	"perch/store"
)

// ForkNote tells the agent of a fork that its files did not go back with its memory.
const ForkNote = "Note from perch: this conversation is a fork, and shares its folders with the original. " +
	"The files were not put back to this point, so read a file again before you rely on it."

// forkNotes adds to ForkNote the files that are known to have changed since a turn, whose last event is end.
func (m *Manager) forkNotes(ctx context.Context, id string, turn, end int64) ([]string, error) {
	const named = 50
	paths, err := store.Column[string](ctx, m.store, `
		SELECT file.value ->> 'path' FROM events, json_each(CAST(data AS TEXT), '$.diffs') AS file
			WHERE session = ?1 AND seq > ?2 AND (kind = ?3 AND CAST(data AS TEXT) ->> 'turn' > ?4 OR kind = ?5)
		UNION SELECT file.value FROM events, json_each(CAST(data AS TEXT), '$.paths') AS file
			WHERE session = ?1 AND seq > ?2 AND kind = ?6`,
		id, end, (*agents.FilesChanged)(nil).Kind(), turn, (*agents.ToolFinished)(nil).Kind(),
		(*agents.FilesRestored)(nil).Kind())
	if err != nil || len(paths) == 0 {
		return []string{ForkNote}, err
	}
	slices.Sort(paths)
	var note strings.Builder
	note.WriteString(ForkNote + " Later turns or undos in the original changed these:")
	for _, path := range paths[:min(len(paths), named)] {
		fmt.Fprintf(&note, "\n- %q", path)
	}
	if len(paths) > named {
		fmt.Fprintf(&note, "\n- and %d more", len(paths)-named)
	}
	return []string{note.String()}, nil
}
