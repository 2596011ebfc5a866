package standby

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"time"

	"perch/agents"
	"perch/agents/changes"
	"perch/agents/commands"
	"perch/agents/feature"
	"perch/agents/files"
	"perch/node/fleet"
	"perch/node/standby/copies"
	"perch/store"
)

const (
	// A session is copied if it is among the latest, and was active not long ago.
	recentCount = 100
	recentTime  = 14 * 24 * time.Hour
	// reviewEvery paces the comparison of all copies with their sessions.
	reviewEvery  = time.Minute
	longestRetry = 30 * time.Second
	// fullRetry spares a machine from packing, after each turn, a session that does not fit.
	fullRetry = 10 * time.Minute
)

// news are the kinds of event after which a copy is added to.
var news = store.Kinds(&agents.TurnStarted{}, &agents.TurnEnded{}, &agents.PromptQueued{}, &agents.PromptEdited{},
	&agents.PromptSteered{}, &agents.PromptsRemoved{}, &agents.DetailsChanged{}, &agents.SpecChanged{},
	&agents.FilesChanged{}, &agents.FilesRestored{}, &agents.SessionMoved{}, &commands.CommandFinished{},
	&files.FileSaved{}, &changes.Reverted{})

func (s *Service) markStale(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stale[id] = cmp.Or(s.stale[id], time.Now())
}

// watch notes the sessions that have news. What happened before it began, a review finds.
func (s *Service) watch(ctx context.Context) {
	cursor, _ := s.Store.LastEventID(ctx)
	for ctx.Err() == nil {
		appended := s.Store.Appended()
		last, err := s.Store.LastEventID(ctx)
		if err == nil && last > cursor && s.current().Machine != nil {
			query := store.EventQuery{AfterID: cursor, ThroughID: last, Kinds: news, NoData: true}
			err = s.Store.EachEvent(ctx, query, func(e store.Event) bool {
				s.markStale(e.Session)
				s.nudge()
				return true
			})
		}
		if err == nil {
			cursor = last
		}
		if s.current().Machine == nil {
			appended = nil
		}
		select {
		case <-appended:
		case <-s.chosen:
		case <-ctx.Done():
		}
	}
}

func (s *Service) nudge() { signal(s.nudged) }

func (s *Service) followDeletions(ctx context.Context) {
	s.deletions.Run(ctx, func(events []store.Event) (_ func(*store.Tx) error, err error) {
		for _, e := range events {
			var gone agents.SessionDeleted
			if _ = json.Unmarshal(e.Data, &gone); s.current().Machine != nil {
				err = errors.Join(err, s.change(ctx, func(next *saved) agents.Payload {
					next.Deleted = append(next.Deleted, gone.ID)
					return nil
				}))
				s.nudge()
			}
		}
		return nil, err
	})
}

// run sends what is new. While the standby is silent, news do not hurry the next try.
func (s *Service) run(ctx context.Context) {
	var reviewed time.Time
	for retry := time.Duration(0); ctx.Err() == nil; {
		fleetChanged := s.Fleet.NextChange()
		round, abort := context.WithCancel(ctx)
		s.mu.Lock()
		s.abort = abort
		s.mu.Unlock()
		review := time.Since(reviewed) >= reviewEvery
		err := s.round(round, review)
		if review {
			reviewed = time.Now()
		}
		if retry = min(2*retry+100*time.Millisecond, longestRetry); err == nil {
			retry = 0
		} else if !errors.Is(err, fleet.ErrNoAnswer) && round.Err() == nil && retry < time.Second {
			slog.Warn("the standby is not up to date; trying again", "err", err)
		}
		abort()
		s.report(ctx)
		nudged := s.nudged
		if errors.Is(err, fleet.ErrNoAnswer) {
			nudged = nil
		}
		if err != nil {
			reviewed = time.Time{}
		}
		select {
		case <-nudged:
		case <-s.poke:
			reviewed, retry = time.Time{}, 0
		case <-fleetChanged:
			reviewed, retry = time.Time{}, 0
		case <-time.After(cmp.Or(retry, reviewEvery)):
		case <-ctx.Done():
		}
	}
}

func (s *Service) round(ctx context.Context, review bool) error {
	now := s.current()
	ending := s.endEarlier(ctx, now)
	s.mu.Lock()
	renewals, known := s.renewals, slices.Collect(maps.Keys(s.copies))
	renewed := renewals > s.reviewed
	s.mu.Unlock()
	for _, id := range known {
		if f, _ := s.freshness(id); now.Machine == nil || f.Standby != now.Machine.ID || renewed && f.NoRoom {
			ending = errors.Join(ending, s.forget(id))
		}
	}
	if now.Machine == nil {
		return ending
	}
	to := s.Fleet.Client(now.Machine.ID)
	var err error
	if review || renewed {
		s.findStale(ctx, now)
		learning := s.learn(ctx, now.Machine)
		if err = learning; !errors.Is(learning, fleet.ErrNoAnswer) {
			err = s.review(ctx, to, now, renewed)
		}
		if errors.Is(err, fleet.ErrNoAnswer) {
			return err
		} else if err == nil {
			s.reviewed, err = renewals, learning
		}
	}
	for _, id := range now.Deleted {
		err = cmp.Or(err, s.drop(ctx, to, id))
	}
	s.mu.Lock()
	stale := maps.Clone(s.stale)
	s.mu.Unlock()
	for _, id := range slices.SortedFunc(maps.Keys(stale),
		func(a, b string) int { return stale[b].Compare(stale[a]) }) {
		failure := s.update(ctx, to, now, id)
		if err = cmp.Or(err, failure); errors.Is(failure, fleet.ErrNoAnswer) {
			return failure
		}
	}
	return err
}

// update sends a session's news, or deletes its copy if it should have none.
func (s *Service) update(ctx context.Context, to fleet.Client, now saved, id string) (err error) {
	s.mu.Lock()
	since := s.stale[id]
	delete(s.stale, id)
	s.sending, s.sendingSince = id, since
	s.mu.Unlock()
	defer func() {
		s.mu.Lock()
		if s.sending = ""; err != nil {
			s.stale[id] = since
		}
		s.mu.Unlock()
		s.Changed()
	}()
	state, err := s.Sessions.Get(ctx, id)
	f, copied := s.freshness(id)
	switch {
	case agents.HasCode(err, agents.CodeNotFound):
		return nil
	case err != nil:
		return err
	case copied && (state.MovedTo != nil || now.leftOut(state)):
		return s.drop(ctx, to, id)
	case !copied && !wanted(state) || now.leftOut(state) || state.Sealed() != nil:
		return nil
	case time.Since(f.refused) < fullRetry:
		return nil // A later review finds its news again.
	}
	if err = s.send(ctx, to, state); codeOf(err) == copies.CodeTaken {
		return cmp.Or(s.learn(ctx, now.Machine), err)
	}
	return err
}

func wanted(state agents.Session) bool {
	return !state.Archived && time.Since(state.Active) < recentTime && (state.Turn != nil || len(state.Queue) > 0)
}

func (s *Service) drop(ctx context.Context, to fleet.Client, id string) error {
	if err := copies.Drop.Call(ctx, to, feature.InSession{ID: id}, nil); err != nil {
		return err
	}
	return cmp.Or(s.forget(id), s.change(ctx, func(next *saved) agents.Payload {
		next.Deleted = slices.DeleteFunc(next.Deleted, func(other string) bool { return other == id })
		return nil
	}))
}

// findStale finds the news that came while nobody watched.
func (s *Service) findStale(ctx context.Context, now saved) {
	states, _ := s.Store.HomeSessions(ctx, recentCount) // The next review tries again.
	for _, data := range states {
		var state agents.Session
		if json.Unmarshal(data, &state) != nil || !wanted(state) || now.leftOut(state) {
			continue
		}
		f, _ := s.freshness(state.ID)
		query := store.EventQuery{Session: state.ID, AfterSeq: f.Seq, Kinds: news, NoData: true}
		if e, _ := s.Store.FirstEvent(ctx, query); e.ID != 0 || f.Seq > state.Seq {
			s.markStale(state.ID)
		}
	}
}

// review compares the standby's copies with what they should be. A copy of a session that is
// not known here stays: after a restore it may be all that is left.
func (s *Service) review(ctx context.Context, to fleet.Client, now saved, renewed bool) error {
	var inventory copies.Inventory
	err := copies.GetInventory.Call(ctx, to, struct{}{}, &inventory)
	s.mu.Lock()
	if s.budget != 0 && inventory.Budget > s.budget {
		s.renewals++
		s.wake()
	}
	s.budget = cmp.Or(inventory.Budget, s.budget)
	if !errors.Is(err, fleet.ErrNoAnswer) {
		s.refused = codeOf(err) == copies.CodeNotStandby || codeOf(err) == "not_owner"
	}
	known := maps.Clone(s.copies)
	s.mu.Unlock()
	if err != nil {
		return err
	}
	for id := range inventory.Versions {
		if state, gone := s.Sessions.Get(ctx, id); gone == nil && (state.MovedTo != nil || now.leftOut(state)) {
			err = cmp.Or(err, s.drop(ctx, to, id))
		}
	}
	for id, f := range known {
		if inventory.Versions[id] != "" || f.At.IsZero() {
			continue
		} else if renewed {
			err = cmp.Or(err, s.forget(id))
			s.markStale(id)
		} else {
			err = cmp.Or(err, s.setFreshness(to, id, Freshness{NoRoom: true, Dropped: true, Seq: f.Seq}))
		}
	}
	return err
}

// endEarlier has the machines that are no longer the standby delete their copies.
func (s *Service) endEarlier(ctx context.Context, now saved) (failure error) {
	for _, id := range now.Ending {
		member, unknown := s.Fleet.Find(id)
		if unknown != nil || s.Fleet.Absent(id) {
			continue
		}
		err := s.learn(ctx, new(member.Node()))
		if err == nil {
			err = copies.Resign.Call(ctx, s.Fleet.Client(id), struct{}{}, nil)
		}
		if err == nil || codeOf(err) == "not_owner" {
			err = s.change(ctx, func(next *saved) agents.Payload {
				next.Ending = slices.DeleteFunc(next.Ending, func(other string) bool { return other == id })
				return nil
			})
		}
		failure = cmp.Or(failure, err)
	}
	return failure
}
