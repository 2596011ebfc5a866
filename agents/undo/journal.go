package undo

import (
	"errors"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"perch/agents/snapshot"
)

const (
	// The parts of a record. It has a turnHeader and numbered scanResults while its turn runs, and then an outcome.
	headingPart = "turn"
	outcomePart = "outcome"

	// versionBytes bounds what a turn keeps of files that change again and again.
	versionBytes = 256 << 20
)

// turnHeader is what a restart needs to go on with a turn.
type turnHeader struct {
	Epoch  string
	Number int64
	Roots  []string
	Missed map[string]string // why a root has no snapshot
}

// scanResult is what one scan found.
type scanResult struct {
	Steps []snapshot.Step
	// Unwatched says that perch was down for some of the time since the scan before.
	Unwatched bool
	// Ahead says that the turn was under way before its snapshot, so a step may begin from an older state.
	Ahead bool
	// Before names asks whose answers were held back until the scan was over.
	Before []string
}

// turn is a running turn's journal.
type turn struct {
	turnHeader
	record snapshot.Record
	taken  chan struct{} // closed once the snapshots that it starts from are, and Missed is final
	over   chan struct{}
	acted  atomic.Bool  // it may have made an edit or run a command
	cost   atomic.Int64 // how long the last scan took
	calls  sync.Map     // the ids of its edits and commands that have no result yet

	mu          sync.Mutex
	scanResults []scanResult
	seen        map[string]bool
	spent       int64
}

func newTurn(record snapshot.Record, h turnHeader) *turn {
	return &turn{turnHeader: h, record: record, taken: make(chan struct{}), over: make(chan struct{}),
		seen: map[string]bool{}}
}

func (t *turn) scanTime() time.Duration { return time.Duration(t.cost.Load()) }

func (t *turn) hasSnapshot() bool {
	select {
	case <-t.taken:
		return true
	default:
		return false
	}
}

func sightingPart(n int) string { return "seen-" + strconv.Itoa(n) }

// add stores a scanResult, and the content that its steps replaced.
func (t *turn) add(f *snapshot.Folder, found scanResult) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, step := range found.Steps {
		again := t.seen[step.Path()]
		t.seen[step.Path()] = true
		if again && t.spent > versionBytes {
			continue
		}
		// What is new is kept too: after a crash the folder's snapshot may be older than the journal.
		if err := errors.Join(t.record.Keep(f, step.From), t.record.Keep(f, step.To)); err != nil {
			return err
		}
		if size, _ := t.record.Size(step.To); again {
			t.spent += size
		}
	}
	if err := t.record.Save(sightingPart(len(t.scanResults)), found); err != nil {
		return err
	}
	t.scanResults = append(t.scanResults, found)
	return nil
}

// resume takes up the journals that the last process left open. Those of another epoch are left as they are.
func (s *Service) resume() {
	for _, record := range s.snapshots.Having(headingPart) {
		var h turnHeader
		if record.Load(headingPart, &h) != nil || h.Epoch != s.Store.Epoch() {
			continue
		}
		if other := s.turns[record.Session]; other != nil && other.Number > h.Number {
			continue
		}
		t := newTurn(record, h)
		t.acted.Store(true)
		close(t.taken)
		for {
			var found scanResult
			if record.Load(sightingPart(len(t.scanResults)), &found) != nil {
				break
			}
			t.scanResults = append(t.scanResults, found)
		}
		s.turns[record.Session] = t
	}
	for _, t := range s.turns {
		for _, root := range t.Roots {
			if t.Missed[root] == "" {
				w := s.folderAt(root)
				w.turns[t], w.unwatched = true, true
			}
		}
	}
}
