package digest

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"slices"
	"sync"

	"perch/agents"
	"perch/agents/changes"
	"perch/agents/commands"
	"perch/agents/contain"
	"perch/agents/evidence"
	"perch/agents/folder"
	"perch/agents/session"
	"perch/agents/ship"
	"perch/agents/worktree"
	"perch/store"
)

// Config is what a Service needs.
type Config struct {
	Store     *store.Store
	Sessions  *session.Manager
	Worktrees *worktree.Service
	Changes   *changes.Service
	Checks    *evidence.Service
	Ship      *ship.Service
	// Changed announces that "digests" should be fetched again.
	Changed func()
}

// Service is the digests of one machine.
type Service struct {
	Config
	events *store.Follower
	wake   chan struct{}

	mu    sync.Mutex
	stale []string // sessions whose files are to be looked at, each once
}

// New looks at no file.
func New(ctx context.Context, config Config) (*Service, error) {
	events, err := config.Store.Follower(ctx, "digests", &agents.TurnEnded{}, &agents.FilesChanged{},
		&agents.FilesRestored{}, &changes.Reverted{}, &changes.ChangesSeen{}, &commands.CommandStarted{},
		&commands.CommandFinished{}, &contain.CarriedOut{})
	return &Service{Config: config, events: events, wake: make(chan struct{}, 1)}, err
}

// follow keeps what the log alone tells.
func (s *Service) follow(ctx context.Context) {
	s.events.Run(ctx, func(events []store.Event) (func(*store.Tx) error, error) {
		changed := map[string][]store.Event{}
		for _, e := range events {
			changed[e.Session] = append(changed[e.Session], e)
		}
		for id, own := range changed {
			reply, err := s.lastReply(ctx, id)
			if err == nil {
				_, err = store.UpdateSetting(ctx, s.Store, id, settingKey, func(d *stored) { d.note(reply, own) })
			}
			if err != nil {
				return nil, err
			}
		}
		s.markStale(events)
		return nil, nil
	})
}

// stored is a digest with the last event that it includes, since a follower may see one twice.
type stored struct {
	Digest
	Seq int64 `json:"seq"`
}

func (d *stored) note(reply string, events []store.Event) {
	d.Reply = reply
	for _, e := range events {
		var changed agents.FilesChanged
		switch {
		case e.Imported || e.Seq <= d.Seq:
		case e.Kind == (*changes.ChangesSeen)(nil).Kind():
			d.Unseen = false
		case e.Kind == changed.Kind() && json.Unmarshal(e.Data, &changed) == nil:
			for _, diff := range changed.Diffs {
				d.Added, d.Removed, d.Unseen = d.Added+diff.Added, d.Removed+diff.Removed, true
			}
		}
		d.Seq = max(d.Seq, e.Seq)
	}
}

func (s *Service) markStale(events []store.Event) {
	s.Changed()
	for _, e := range events {
		if !e.Imported && e.Kind != (*changes.ChangesSeen)(nil).Kind() {
			s.Outdate(e.Session)
		}
	}
}

// Outdate says that a session's files may have changed.
func (s *Service) Outdate(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !slices.Contains(s.stale, id) {
		s.stale = append(s.stale, id)
	}
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

// measure looks at one session's files at a time, so that a burst of turns costs one git at once.
func (s *Service) measure(ctx context.Context) {
	for {
		select {
		case <-s.wake:
		case <-ctx.Done():
			return
		}
		s.mu.Lock()
		ids := s.stale
		s.stale = nil
		s.mu.Unlock()
		for _, id := range append(ids, s.passedBeside(ctx, ids)...) {
			if err := s.measureOne(ctx, id); err != nil && ctx.Err() == nil {
				slog.Debug("a session's digest is out of date", "session", id, "err", err)
			}
		}
	}
}

// passedBeside lists the other sessions whose check has passed on files that they share with one of these.
func (s *Service) passedBeside(ctx context.Context, ids []string) (others []string) {
	foldersOf := func(id string) []string {
		state, err := s.Sessions.Get(ctx, id)
		if err != nil {
			return nil
		}
		return append(state.Spec.Folders(), cmp.Or(folder.CheckoutTop(state.Spec.Dir), state.Spec.Dir))
	}
	var changed []string
	for _, id := range ids {
		changed = append(changed, foldersOf(id)...)
	}
	// measureOne reports a broken store.
	all, _ := store.RecentSettings[Digest](ctx, s.Store, settingKey, false, listed)
	for id, d := range all {
		if d != nil && d.Check == evidence.Passed && !slices.Contains(ids, id) &&
			folder.Overlap(foldersOf(id), changed) {
			others = append(others, id)
		}
	}
	return others
}

func (s *Service) measureOne(ctx context.Context, id string) error {
	var was Digest
	state, err := s.Sessions.Get(ctx, id)
	if err == nil {
		_, err = s.Store.Setting(ctx, id, settingKey, &was)
	}
	if err != nil || state.Archived || state.Running() {
		return err
	}
	now := was
	w, err := s.Worktrees.Holding(ctx, state.Spec.Dir)
	if w != nil || was.Unseen || was.Added+was.Removed > 0 {
		_, err = s.Ship.Status(ctx, id, false) // It notes the stage.
	}
	if w != nil && err == nil {
		// After a merge the branch has nothing that its base lacks, and the last count stands.
		added, removed, failure := s.Changes.Totals(ctx, id)
		if err = failure; added+removed > 0 || !s.merged(ctx, id) {
			now.Added, now.Removed = added, removed
		}
	}
	check, checkErr := s.Checks.Check(ctx, id)
	if now.Check = ""; slices.Contains([]string{evidence.Running, evidence.Passed, evidence.Failed, evidence.Stale},
		check.State) {
		now.Check = check.State
	}
	if err = errors.Join(err, checkErr); err != nil || now == was {
		return err
	}
	defer s.Changed()
	_, err = store.UpdateSetting(ctx, s.Store, id, settingKey, func(d *stored) {
		if d.Check = now.Check; w != nil {
			d.Added, d.Removed = now.Added, now.Removed
		}
	})
	return err
}

func (s *Service) merged(ctx context.Context, id string) bool {
	var r ship.Record
	_, err := s.Store.Setting(ctx, id, ship.RecordKey, &r)
	return err == nil && r.Stage == ship.Merged
}
