package monitor

import (
	"errors"
	"path/filepath"
	"testing"

	"perch/agents"
	"perch/store"
)

func TestTurnsOfAForkOrImportAreNotCounted(t *testing.T) {
	db, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "perch.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	m, err := New(t.Context(), Config{Store: db})
	if err != nil {
		t.Fatal(err)
	}
	kind, data := (*agents.TurnEnded)(nil).Kind(), []byte(`{"outcome":"completed"}`)
	err = db.Write(t.Context(), func(tx *store.Tx) error {
		return tx.Append([]store.Event{
			{Session: "s", Seq: 1, Kind: kind, Data: data, Imported: true},
			{Session: "s", Seq: 2, Kind: kind, Data: data},
		})
	})
	if err := errors.Join(err, m.catchUp(t.Context())); err != nil {
		t.Fatal(err)
	}
	if turns := m.counter("perch_turns_total", "outcome", "completed").Get(); turns != 1 {
		t.Errorf("%d turns were counted", turns)
	}
}
