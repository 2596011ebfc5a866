package schedule

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"perch/store"
)

const keptRuns = 50

// record is a stored schedule.
type record struct {
	ID string `json:"id"`
	NewSchedule
	Created time.Time `json:"created_at"`
	Next    time.Time `json:"next_at,omitzero"`
	// Pinned is the observed reset that Next comes from, or that fired last.
	Pinned time.Time `json:"pinned,omitzero"`
	// It does not fire while a person has it Paused, or a restore has.
	Paused   bool `json:"paused,omitempty"`
	Restored bool `json:"restored,omitempty"`
}

// awaitsReset reports whether the schedule has yet to see the reset that it fires at next.
func (r *record) awaitsReset() bool {
	return r.Reset != nil && r.Next.IsZero() && (r.Reset.Repeat || r.Pinned.IsZero())
}

func (r *record) put(tx *store.Tx) error {
	data, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return tx.Exec(`INSERT INTO schedules VALUES (?, ?) ON CONFLICT (id) DO UPDATE SET record = excluded.record`, r.ID,
		data)
}

// run is a stored occurrence.
type run struct {
	ScheduleRun
	Schedule string `json:"schedule"`
	Restored bool   `json:"restored,omitempty"`
	// Seq is how far its session's log has been read. Prompt and Turn are its own, once they are seen there.
	Seq    int64  `json:"seq,omitempty"`
	Prompt string `json:"prompt,omitempty"`
	Turn   int64  `json:"turn,omitempty"`
	// QuotaStopAt is when its turn met a spent quota, until a failover carries it on.
	QuotaStopAt time.Time `json:"wall,omitzero"`
}

func (n *run) key(command string) string {
	return fmt.Sprintf("schedule:%s:%d:%s", n.Schedule, n.Due.UnixMilli(), command)
}

func (n *run) put(tx *store.Tx) error {
	data, err := json.Marshal(n)
	if err != nil {
		return err
	}
	if err := tx.Exec(`INSERT OR REPLACE INTO schedule_runs VALUES (?, ?, ?, ?)`, n.Schedule, n.Due.UnixMilli(),
		n.Outcome == Running, data); err != nil {
		return err
	}
	return tx.Exec(`DELETE FROM schedule_runs WHERE schedule = ?1 AND NOT open
		AND due <= (SELECT due FROM schedule_runs WHERE schedule = ?1 ORDER BY due DESC LIMIT 1 OFFSET ?2)`, n.Schedule,
		keptRuns)
}

func load[T any](ctx context.Context, db *store.Store, from string, args ...any) ([]T, error) {
	rows, err := store.Column[[]byte](ctx, db, `SELECT record FROM `+from, args...)
	records := make([]T, len(rows))
	for i, row := range rows {
		err = errors.Join(err, json.Unmarshal(row, &records[i]))
	}
	return records, err
}
