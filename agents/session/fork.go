package session

import (
	"context"
	"regexp"
	"slices"
	"time"

	"perch/agents"
	"perch/store"
)

// forkBytes bounds the part of a log that a fork shows. The agent's memory is whole regardless.
const forkBytes = 8 << 20

var blobName = regexp.MustCompile(`"blob":"(\w+)"`)

// Excerpt fills in an adoption with a session's log through one turn, and the blobs that those events name. What the
// turns cost stays with the source.
func (m *Manager) Excerpt(ctx context.Context, id string, turn int64, a *Adoption) error {
	var end int64
	err := m.store.QueryRow(ctx, `SELECT coalesce(max(seq), 0) FROM events WHERE session = ? AND turn = ? AND kind = ?`,
		id, turn, (*agents.TurnEnded)(nil).Kind()).Scan(&end)
	if err != nil {
		return err
	}
	if end == 0 {
		return agents.Problemf(agents.CodeInvalid, "This session has no finished turn %d.", turn).
			WithRemedy("Choose a turn that has ended.")
	}
	events, err := m.store.EventsBefore(ctx, id, end+1, forkBytes)
	if err != nil {
		return err
	}
	rewinds, err := Rewinds(ctx, m.store, id)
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
	a.Write = func(tx *store.Tx) error {
		return tx.Exec(
			`INSERT OR IGNORE INTO blobs SELECT ?, id, upload, data FROM blobs WHERE session = ? AND id IN (SELECT value FROM json_each(?))`,
			a.ID, id, string(mustJSON(blobs)))
	}
	a.Notes, err = m.forkNotes(ctx, id, turn, end)
	return err
}

// Clipped returns events as a log would hold them, and the blobs that they then name.
func Clipped(history []Past) (events []agents.Event, large map[string][]byte) {
	b := blobs{}
	for _, past := range history {
		if started, ok := past.Payload.(*agents.TurnStarted); ok && started.Prompt != nil {
			started.Prompt.Text = b.text(started.Prompt.Text, inlinePrompt)
		}
		b.clip(past.Payload)
		events = append(events, agents.Event{
			At: past.At.UTC().Truncate(time.Millisecond), Kind: past.Payload.Kind(), Data: mustJSON(past.Payload),
		})
	}
	return events, b
}

// Title is the name that a session gets from its first prompt.
func Title(prompt agents.Prompt) string { return titleOf(prompt) }
