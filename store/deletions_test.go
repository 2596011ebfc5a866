package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"
)

const doomedText = "the text of a doomed session "

// fill gives a session 3,000 events and 8 blobs, about 7 MB in all.
func fill(t *testing.T, s *Store, id, text string) {
	t.Helper()
	check(t, s.Write(t.Context(), func(tx *Tx) error {
		err := tx.PutSession(Session{ID: id, State: fmt.Appendf(nil, `{"title":%q}`, text), Private: []byte("{}")})
		for seq := range int64(3000) {
			err = errors.Join(err,
				tx.Append([]Event{{Session: id, Seq: seq + 1, Data: bytes.Repeat([]byte(text), 30)}}))
		}
		for i := range 8 {
			err = errors.Join(err, tx.PutBlob(id, fmt.Sprint(i), bytes.Repeat([]byte(text), 5000*i), true))
		}
		return err
	}))
}

func sizeOf(t *testing.T, path string) int64 {
	t.Helper()
	info, err := os.Stat(path)
	check(t, err)
	return info.Size()
}

func TestDeletionGoesOnAfterACrashAndLeavesNoText(t *testing.T) {
	path := filepath.Join(t.TempDir(), "perch.db")
	s := openAt(t, path)
	fill(t, s, "doomed", doomedText)
	fill(t, s, "kept", "kept ")
	check(t, s.Write(t.Context(), func(tx *Tx) error { return tx.DeleteSession("doomed", "") }))
	if _, err := s.Blob(t.Context(), "doomed", "1"); !errors.Is(err, ErrNotFound) {
		t.Errorf("a blob of the deleted session: %v", err)
	}
	if left, err := Column[int](t.Context(), s, `SELECT count(*) FROM blobs WHERE session = 'doomed'`); left[0] != 8 {
		t.Errorf("the first write removed blobs, and so was not quick: %v, %v", left, err)
	}
	check(t, s.Close())

	s = openAt(t, path)
	before := sizeOf(t, path)
	if ids, err := s.Deletions(t.Context()); len(ids) != 1 {
		t.Fatalf("pending: %v, %v", ids, err)
	}
	check(t, errors.Join(s.Purge(t.Context(), "doomed"), s.Reclaim(t.Context())))
	if size, log := sizeOf(t, path), sizeOf(t, path+"-wal"); size > before/4 || log != 0 {
		t.Errorf("the file went from %d to %d bytes, and its log has %d", before, size, log)
	}
	events, err := s.EventsAfter(t.Context(), "kept", 0, 3000, 1<<30)
	verdict, _ := Column[string](t.Context(), s, `PRAGMA integrity_check`)
	if len(events) != 3000 || verdict[0] != "ok" {
		t.Errorf("the other session has %d events: %v, %v", len(events), err, verdict)
	}
	check(t, s.Close())
	if bytes.Contains(contentOf(t, path), []byte(doomedText)) {
		t.Error("the text is still in the file")
	}
}

func TestAReaderOfTheLogDelaysItsEmptyingButNoWrite(t *testing.T) {
	s := openNew(t)
	fill(t, s, "s", "text ")
	reading, err := s.reader.Query(`SELECT seq FROM events`)
	check(t, err)
	defer reading.Close()
	if !reading.Next() {
		t.Fatal("nothing to read:", reading.Err())
	}

	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	done := make(chan error, 1)
	go func() { done <- s.Reclaim(ctx) }()
	began := time.Now()
	if emptied, err := s.emptyLog(); emptied || err != nil || time.Since(began) > 5*time.Second {
		t.Errorf("with a reader, after %v: emptied %v, %v", time.Since(began), emptied, err)
	}
	appendEvent(t, s, 3001)
	check(t, errors.Join(reading.Close(), <-done))
	if size := sizeOf(t, s.path+"-wal"); size != 0 {
		t.Errorf("the log has %d bytes", size)
	}
}
