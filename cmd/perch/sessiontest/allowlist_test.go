package sessiontest

import (
	"database/sql"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"perch/agents"
)

func TestStoredAllowlistIsReviewedWhenLoaded(t *testing.T) {
	r := start(t)
	s := r.NewSession(nil)
	r.Stop(syscall.SIGINT)
	db, err := sql.Open("sqlite3", filepath.Join(r.Data, "perch.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	const stored = `[{"prefix": "rm -rf build"}, {"prefix": "npm test"}]`
	const update = `UPDATE sessions
		SET state = CAST(json_set(CAST(state AS TEXT), '$.spec.allowlist', json(?)) AS BLOB)`
	if _, err := db.ExecContext(t.Context(), update, stored); err != nil {
		t.Fatal(err)
	}
	r.Start()

	s.Send("ask rm -rf build; ask npm test -- y; ask rm -rf build src")
	equal(t, "the first card", s.AwaitAsk().Call.Command.Text, "rm -rf build src")
	want := []agents.Allowance{{Command: "rm -rf build"}, {Prefix: "npm test"}}
	if got := s.State().Spec.Allowlist; !slices.Equal(got, want) {
		t.Errorf("the allowlist is %+v", got)
	}
}
