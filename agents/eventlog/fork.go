package eventlog

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"perch/agents"
	"perch/store"
)

// forkBytes bounds the part of a log that a fork shows. The agent's memory is whole regardless.
const forkBytes = 8 << 20

var blobName = regexp.MustCompile(`"blob":"(\w+)"`)

// Excerpt fills in an adoption with a session's log through one turn, and the blobs that those events name. What the
// turns cost stays with the source.
func (l *Log) Excerpt(ctx context.Context, id string, turn int64, a *Adoption) error {
	last, err := l.lastEnd(ctx, id, turn)
	if err != nil {
		return err
	}
	end := last.Seq
	if end == 0 || last.Turn != turn {
		return agents.Problemf(agents.CodeInvalid, "This session has no finished turn %d.", turn).
			WithRemedy("Choose a turn that has ended.")
	}
	events, err := l.store.EventsBefore(ctx, id, end+1, forkBytes)
	if err != nil {
		return err
	}
	rewinds, err := Rewinds(ctx, l.store, id)
	if err != nil {
		return err
	}
	if rewinds.Cover(turn) {
		return agents.Problemf(agents.CodeInvalid, "Turn %d was rewound in a terminal.", turn).
			WithRemedy("Choose a turn that the agent remembers.")
	}
	var blobs []string
	for _, e := range converted(events) {
		if rewinds.Cover(e.Turn) {
			continue
		}
		payload, err := e.Payload()
		if err != nil {
			return err
		}
		if ended, ok := payload.(*agents.TurnEnded); ok {
			ended.Usage, ended.CostUSD = nil, nil
		}
		if historic(payload) {
			a.History = append(a.History, Past{e.At, payload})
			for _, match := range blobName.FindAllSubmatch(e.Data, -1) {
				blobs = append(blobs, string(match[1]))
			}
		}
	}
	a.History = a.History[max(0, slices.IndexFunc(a.History, func(p Past) bool {
		return p.Payload.Kind() == (*agents.TurnStarted)(nil).Kind()
	})):]
	a.Write = func(tx *store.Tx) error { return tx.CopyBlobs(id, a.ID, blobs) }
	a.Notes, err = l.forkNotes(ctx, id, turn, end)
	return err
}

// Clipped returns events as a log would hold them, and the blobs that they then name.
func Clipped(history []Past) (events []agents.Event, large map[string][]byte) {
	b := Blobs{}
	for _, past := range history {
		b.Clip(past.Payload)
		data, _ := json.Marshal(past.Payload) // A payload always encodes.
		events = append(events,
			agents.Event{At: past.At.UTC().Truncate(time.Millisecond), Kind: past.Payload.Kind(), Data: data})
	}
	return events, b
}

// ForkNote tells the agent of a fork that its files did not go back with its memory.
const ForkNote = "Note from perch: this conversation is a fork, and shares its folders with the original. " +
	"The files were not put back to this point, so read a file again before you rely on it."

// forkNotes adds to ForkNote the files that are known to have changed since a turn, whose last event is end.
func (l *Log) forkNotes(ctx context.Context, id string, turn, end int64) ([]string, error) {
	const named = 50
	changed := map[string]bool{}
	query := store.EventQuery{Session: id, AfterSeq: end,
		Kinds: store.Kinds(&agents.FilesChanged{}, &agents.ToolFinished{}, &agents.FilesRestored{})}
	err := l.store.EachEvent(ctx, query, func(e store.Event) bool {
		var event struct {
			Turn  int64
			Diffs []agents.Diff
			Paths []string
		}
		_ = json.Unmarshal(e.Data, &event) // The owner encoded it.
		for _, diff := range event.Diffs {
			// A turn's own changes are committed after its end.
			if event.Turn == 0 || event.Turn > turn {
				changed[diff.Path] = true
			}
		}
		for _, path := range event.Paths {
			changed[path] = true
		}
		return true
	})
	paths := slices.Sorted(maps.Keys(changed))
	if err != nil || len(paths) == 0 {
		return []string{ForkNote}, err
	}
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
