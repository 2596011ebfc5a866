package usage

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"perch/agents"
	"perch/agents/archive"
	"perch/agents/claude"
	"perch/store"
)

// records is a folder of Claude Code's, and a database that outlasts each service.
type records struct {
	t     *testing.T
	place archive.Place
	store *store.Store
}

func newRecords(t *testing.T) records {
	db, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "perch.db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return records{
		t, archive.Place{Agent: claude.Name, Driver: claude.New(),
			Home: agents.Home{Dir: t.TempDir(), Transcripts: "projects/*/%s.jsonl"}}, db,
	}
}

func (r records) write(name, lines string) (path string) {
	path = filepath.Join(r.place.Home.Dir, "projects", "shop", name+".jsonl")
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		r.t.Fatal(err)
	} else if err := os.WriteFile(path, []byte(lines), 0o600); err != nil {
		r.t.Fatal(err)
	}
	return path
}

func (r records) service() *Service {
	return New(Config{Store: r.store, Places: func(context.Context) ([]archive.Place, error) {
		return []archive.Place{r.place}, nil
	}})
}

// wantAfterARestart scans with a new service.
func (r records) wantAfterARestart(input int64) {
	r.t.Helper()
	if troubles := r.service().scan(r.t.Context()); len(troubles) > 0 {
		r.t.Fatal(troubles)
	}
	if got, err := store.Column[int64](r.t.Context(), r.store, `SELECT sum(input) FROM model_calls`); err != nil ||
		got[0] != input {
		r.t.Errorf("counted %v (%v), want %d", got, err, input)
	}
}

func replyLine(id string, input int) string {
	return fmt.Sprintf(
		`{"type":"assistant","timestamp":"2026-01-01T00:00:00Z","message":{"id":%q,"model":"m","usage":{"input_tokens":%d}}}`+"\n", id, input)
}

func totalLine(input int) string {
	return fmt.Sprintf(`{"type":"cost-state","startTime":1,"modelUsage":{"m":{"inputTokens":%d}}}`+"\n", input)
}

func TestAScanThatIsCutOffLosesNoCompaction(t *testing.T) {
	r := newRecords(t)
	r.write("one", replyLine("a", 10)+totalLine(15))
	s := r.service()
	if err := s.loadProgress(t.Context()); err != nil {
		t.Fatal(err)
	} else if err := s.readLines(t.Context(), claude.Name, r.place.Driver.(archive.LineCounter),
		r.place.Transcripts("one")[0]); err != nil {
		t.Fatal(err)
	}
	r.wantAfterARestart(15)
	r.wantAfterARestart(15)
}

func TestAForkCountsOnceAfterItsSourceIsSwept(t *testing.T) {
	r := newRecords(t)
	shared := replyLine("a", 10) + totalLine(15)
	source := r.write("source", shared)
	r.wantAfterARestart(15)
	r.write("fork", shared)
	r.wantAfterARestart(15)
	if err := os.Remove(source); err != nil {
		t.Fatal(err)
	}
	r.write("fork", shared+replyLine("b", 1)+totalLine(16))
	r.wantAfterARestart(16)
}
