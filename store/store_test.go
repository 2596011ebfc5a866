package store

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func openAt(t *testing.T, path string) *Store {
	t.Helper()
	s, err := Open(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func openNew(t *testing.T) *Store {
	t.Helper()
	s := openAt(t, filepath.Join(t.TempDir(), "perch.db"))
	t.Cleanup(func() { s.Close() })
	return s
}

func appendEvent(t *testing.T, s *Store, seq int64) {
	t.Helper()
	if err := s.Write(t.Context(), func(tx *Tx) error {
		return tx.Append([]Event{{Session: "s", Seq: seq, Data: []byte("{}")}})
	}); err != nil {
		t.Fatal(err)
	}
}

func TestDatabaseIsPrivateDurableAndKeepsItsEpoch(t *testing.T) {
	path := filepath.Join(t.TempDir(), "odd ?#%.db")
	s := openAt(t, path)
	var synchronous int
	if err := s.writer.QueryRow("PRAGMA synchronous").Scan(&synchronous); synchronous != 2 {
		t.Errorf("synchronous is %d: %v", synchronous, err)
	}
	for _, name := range []string{path, path + "-wal"} {
		if info, err := os.Stat(name); err != nil || info.Mode().Perm() != 0o600 {
			t.Errorf("%s: %v, %v", name, info, err)
		}
	}
	s.Close()
	again := openAt(t, path)
	defer again.Close()
	if again.Epoch() != s.Epoch() || again.Epoch() == openNew(t).Epoch() {
		t.Errorf("the epoch was %q and is %q", s.Epoch(), again.Epoch())
	}
}

func TestFailedWriteSparesThoseThatShareItsCommit(t *testing.T) {
	s, refused := openNew(t), errors.New("refused")
	var writers sync.WaitGroup
	for i := range 60 {
		writers.Go(func() {
			var want error
			if i%3 == 0 {
				want = refused
			}
			err := s.Write(t.Context(), func(tx *Tx) error {
				return errors.Join(tx.SetSetting("", fmt.Sprint(i), i), want)
			})
			if found, _ := s.Setting(t.Context(), "", fmt.Sprint(i), new(int)); !errors.Is(err, want) ||
				found != (want == nil) {
				t.Errorf("write %d: %v, stored: %v", i, err, found)
			}
		})
	}
	writers.Wait()
}

func TestPagesKeepToTheirBudgetButNeverStall(t *testing.T) {
	s := openNew(t)
	for seq := range int64(5) {
		appendEvent(t, s, seq+1)
	}
	if page, err := s.EventsAfter(t.Context(), "s", 1, 5, 0); len(page) != 1 || page[0].Seq != 2 {
		t.Errorf("forwards: %v, %v", page, err)
	}
	if page, err := s.EventsBefore(t.Context(), "s", 5, 2*envelopeBytes+4); len(page) != 2 || page[0].Seq != 3 {
		t.Errorf("backwards: %v, %v", page, err)
	}
}

func TestFollowerResumesAfterItsLastWrite(t *testing.T) {
	s := openNew(t)
	appendEvent(t, s, 1)
	follow := func(add int64) (seen []int64) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		f, err := s.Follower(ctx, "test")
		if err != nil {
			t.Fatal(err)
		}
		appendEvent(t, s, add)
		f.Run(ctx, func(events []Event) (func(*Tx) error, error) {
			for _, e := range events {
				seen = append(seen, e.Seq)
			}
			return func(*Tx) error { cancel(); return nil }, nil
		})
		return seen
	}
	if seen := follow(2); !slices.Equal(seen, []int64{2}) {
		t.Errorf("a new follower saw %v", seen)
	}
	appendEvent(t, s, 3)
	if seen := follow(4); !slices.Equal(seen, []int64{3, 4}) {
		t.Errorf("a returning follower saw %v", seen)
	}
}

func TestFollowerOutlivesAPanic(t *testing.T) {
	s := openNew(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	f, err := s.Follower(ctx, "test")
	if err != nil {
		t.Fatal(err)
	}
	appendEvent(t, s, 1)
	var seen []int64
	f.Run(ctx, func(events []Event) (func(*Tx) error, error) {
		seen = append(seen, events[0].Seq)
		if len(seen) == 1 {
			panic("odd event")
		}
		cancel()
		return nil, nil
	})
	if !slices.Equal(seen, []int64{1, 1}) {
		t.Errorf("it saw %v", seen)
	}
}

func TestFollowerOfSomeKindsSeesOnlyThose(t *testing.T) {
	s := openNew(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	f, err := s.Follower(ctx, "test", kind("a"), kind("c"))
	if err != nil {
		t.Fatal(err)
	}
	go func() {
		for _, k := range []kind{"b", "a", "b", "b", "c"} {
			_ = s.Write(ctx, func(tx *Tx) error { return tx.Announce(k) })
		}
	}()
	var seen []int64
	f.Run(ctx, func(events []Event) (func(*Tx) error, error) {
		for _, e := range events {
			seen = append(seen, e.Seq)
			if e.Kind == "c" {
				cancel()
			}
		}
		return nil, nil
	})
	if !slices.Equal(seen, []int64{2, 5}) {
		t.Errorf("it saw %v", seen)
	}
}

type kind string

func (k kind) Kind() string { return string(k) }

func TestFollowerPassesOverOnlyTheEventThatKeepsFailing(t *testing.T) {
	s := openNew(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	f, err := s.Follower(ctx, "test")
	check(t, err)
	f.retry = 0
	for seq := range int64(3) {
		appendEvent(t, s, seq+1)
	}
	var handled []int64
	f.Run(ctx, func(events []Event) (func(*Tx) error, error) {
		if slices.ContainsFunc(events, func(e Event) bool { return e.Seq == 2 }) {
			return nil, errors.New("odd event")
		}
		for _, e := range events {
			handled = append(handled, e.Seq)
			if e.Seq == 3 {
				cancel()
			}
		}
		return nil, nil
	})
	if !slices.Equal(handled, []int64{1, 3}) {
		t.Errorf("it handled %v", handled)
	}
}
