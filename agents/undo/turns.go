package undo

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"perch/agents"
	"perch/agents/snapshot"
	"perch/store"
)

// How long a turn, an approval and a call's result wait for a scan.
const (
	turnPatience     = 10 * time.Second
	approvalPatience = 3 * time.Second
	resultPatience   = 200 * time.Millisecond
)

const (
	// Between calls a folder is scanned every pollEvery, or less often so as to take one part in pollShare of the time.
	pollEvery = time.Second
	pollShare = 30
	// quickScan is a scan that can be over before an unasked call has got going.
	quickScan = 50 * time.Millisecond
)

func turnNumber(state agents.Session) int64 {
	if state.Turn == nil {
		return 0
	}
	return state.Turn.Number
}

// beforeTurn is a gate that never refuses. It waits for the snapshot of a small folder, and for any folder's first.
// Otherwise that is taken while the model thinks, and an approval waits for it.
func (s *Service) beforeTurn(ctx context.Context, state agents.Session) error {
	if state.Process != agents.ProcessRunning {
		s.Expect(state.ID, state.Spec)
		return nil
	}
	waiting, cancel := context.WithTimeout(s.life, turnPatience)
	t, snap, failure := s.open(ctx, waiting, state, turnNumber(state)+1, true)
	if failure != nil && ctx.Err() != nil {
		cancel()
		return nil
	}
	ahead := failure == nil && slices.ContainsFunc(t.Roots, s.snapshots.Large) &&
		!slices.ContainsFunc(t.Roots, s.snapshots.Lacks)
	if ahead {
		s.mu.Lock()
		s.ahead[t] = time.Now().Add(-snapshot.ClockLag)
		s.mu.Unlock()
	}
	done := make(chan struct{})
	s.spawn(func() {
		defer cancel()
		defer close(done)
		missed := map[string]string{}
		if failure != nil {
			missed[state.Spec.Dir] = cause(failure)
		} else {
			snap()
			missed = t.Missed
		}
		if len(missed) > 0 {
			warn(s.life, s.explain(s.life, state.ID, missed))
		}
	})
	if ahead {
		return nil
	}
	select {
	case <-done:
	case <-ctx.Done():
	case <-s.life.Done():
	}
	return nil
}

// open closes a session's last journal, and begins that of a turn. One that is open for this turn is kept, unless
// afresh. snap takes the snapshots, and must be called: the session is locked until then.
func (s *Service) open(
	wanted, waiting context.Context, state agents.Session, number int64, afresh bool,
) (t *turn, snap func(), err error) {
	release, err := s.locks.Take(waiting, state.ID)
	if err != nil {
		return nil, nil, err
	} else if wanted.Err() != nil { // The journal may be that of a turn which has begun since.
		release()
		return nil, nil, wanted.Err()
	}
	switch last := s.turnOf(state.ID); {
	case last == nil:
	case last.Number < number:
		warn(s.life, s.finish(s.life, last))
	case afresh:
		warn(s.life, s.drop(last))
	default:
		release()
		return last, func() {}, nil
	}
	roots := Roots(state.Spec)
	record, err := s.snapshots.NewRecord(state.ID)
	if err = errors.Join(err, s.awaitRewrites(waiting, roots)); err != nil {
		release()
		return nil, nil, errors.Join(err, record.Remove())
	}
	t = newTurn(record, turnHeader{s.Store.Epoch(), number, roots, map[string]string{}})
	s.mu.Lock()
	s.turns[state.ID] = t
	s.mu.Unlock()
	return t, func() {
		defer release()
		defer close(t.taken)
		for _, root := range t.Roots {
			if err := s.join(waiting, t, root); err != nil {
				t.Missed[root] = cause(err)
			}
		}
		warn(s.life, record.Save(headingPart, t.turnHeader))
		s.mu.Lock()
		delete(s.ahead, t)
		s.mu.Unlock()
		s.spawn(func() { s.poll(t, pollEvery) })
	}, nil
}

func cause(err error) string {
	if errors.Is(err, context.DeadlineExceeded) || errors.Is(err, context.Canceled) {
		return "reading it took too long"
	}
	if p, ok := errors.AsType[*agents.Problem](err); ok {
		return strings.TrimSuffix(p.Detail, ".")
	}
	return err.Error()
}

// explain says why a turn has no snapshot, once for each cause in a row.
func (s *Service) explain(ctx context.Context, id string, missed map[string]string) error {
	const key = "snapshot_problem"
	var said []string
	for _, root := range slices.Sorted(maps.Keys(missed)) {
		said = append(said, fmt.Sprintf("Changes in %s cannot be undone: %s.", root, missed[root]))
	}
	text, last := strings.Join(said, " "), ""
	if _, err := s.Store.Setting(ctx, id, key, &last); err != nil || last == text {
		return err
	}
	notice := &agents.Notice{Level: agents.LevelInfo, Problem: *agents.Problemf(CodeNoSnapshot, "%s", text)}
	remember := func(tx *store.Tx) error { return tx.SetSetting(id, key, text) }
	_, err := s.Sessions.Record(ctx, agents.Caller{}, id, notice, remember)
	return err
}

// poll scans between calls, so that what a person does while the model thinks is known before a call that asks nobody.
func (s *Service) poll(t *turn, wait time.Duration) {
	for ; ; wait = max(pollEvery, pollShare*t.scanTime()) {
		select {
		case <-time.After(wait):
		case <-t.over:
			return
		case <-s.life.Done():
			return
		}
		state, err := s.Sessions.Get(s.life, t.record.Session)
		if err != nil || !state.Running() || turnNumber(state) != t.Number {
			warn(s.life, s.Settle(s.life, t.record.Session))
		} else if wait == 0 || len(state.Asks) == 0 {
			s.look(t, nil)
		}
	}
}

// Settle closes a session's journal if its turn is over, or is not going to start.
func (s *Service) Settle(ctx context.Context, id string) error {
	release, err := s.locks.Take(ctx, id)
	if err != nil {
		return err
	}
	defer release()
	t := s.turnOf(id)
	if t == nil {
		return nil
	}
	state, err := s.Sessions.Get(ctx, id)
	if p, ok := errors.AsType[*agents.Problem](err); ok && p.Code == agents.CodeNotFound {
		return s.drop(t)
	}
	switch now := turnNumber(state); {
	case err != nil:
		return err
	case now > t.Number || now == t.Number && !state.Running():
		return s.finish(s.life, t)
	case now < t.Number && (len(state.Queue) == 0 || len(state.Pauses) > 0):
		return s.drop(t)
	}
	return nil
}

// leave ends a turn's part in its folders, after a last scan if asked. It returns why any of those scans failed.
func (s *Service) leave(t *turn, scan bool) map[string]string {
	failed := map[string]string{}
	for _, root := range t.Roots {
		err := s.inFolder(s.life, root, func(w *watched) error {
			defer delete(w.turns, t)
			if !scan || !w.turns[t] {
				return nil
			}
			return s.scan(w, nil)
		})
		if err != nil {
			failed[root] = cause(err)
		}
	}
	s.mu.Lock()
	delete(s.turns, t.record.Session)
	s.mu.Unlock()
	close(t.over)
	return failed
}

func (s *Service) drop(t *turn) error {
	s.leave(t, false)
	return t.record.Remove()
}
