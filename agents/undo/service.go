// Package undo finds out what each turn did to the files in its session's folders, and takes it back.
//
// A folder is scanned around each of a turn's edits and commands, and every change that a scan finds is dated. When
// the turn has ended, the dates are laid against the calls in the sessions' logs. What fits none of the turn's own
// calls, or fits another session's too, is set apart.
package undo

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"perch/agents"
	"perch/agents/folder"
	"perch/agents/session"
	"perch/agents/snapshot"
	"perch/store"
)

// Codes of refusals and notices.
const (
	CodeStale      = "stale_preview"
	CodeConflict   = "conflict"
	CodeCannot     = "cannot_undo"
	CodeFailed     = "undo_failed"
	CodeNoSnapshot = "no_snapshot"
)

// Config is what a Service needs.
type Config struct {
	Store    *store.Store
	Sessions *session.Manager
	Dir      string // the data folder
	// Changed announces that "changes" should be fetched again.
	Changed func(topic string)
}

// Service is the snapshots of one machine.
type Service struct {
	Config
	snapshots snapshot.Store
	follower  *store.Follower
	// locks are on a session's id, and then on a folder's path.
	locks folder.Locks

	// life ends the scans that nobody waits for any more.
	life context.Context
	end  context.CancelFunc
	work sync.WaitGroup

	mu      sync.Mutex
	turns   map[string]*turn    // by session
	watched map[string]*watched // by path
	refused map[string]refusal  // by path
	// ahead are the turns that have begun before their snapshots, and when.
	ahead    map[*turn]time.Time
	expected sync.Map // the folders that Expect is scanning
}

// New takes up the turns that an earlier server left.
func New(ctx context.Context, config Config) (_ *Service, err error) {
	s := &Service{Config: config, snapshots: snapshot.NewStore(config.Dir),
		turns: map[string]*turn{}, watched: map[string]*watched{}, refused: map[string]refusal{},
		ahead: map[*turn]time.Time{}}
	if s.follower, err = s.Store.Follower(ctx, "snapshots", &agents.TurnEnded{}, &agents.SessionDeleted{}); err != nil {
		return nil, err
	}
	s.life, s.end = context.WithCancel(context.WithoutCancel(ctx))
	s.resume()
	return s, nil
}

// Run records what each turn changed, and frees snapshots, until ctx ends.
func (s *Service) Run(ctx context.Context) {
	defer s.stop()
	s.mu.Lock()
	for _, t := range s.turns {
		s.work.Go(func() { s.poll(t, 0) })
	}
	s.mu.Unlock()
	s.spawn(func() {
		warn(ctx, s.convertAll(ctx))
		for daily := time.Tick(24 * time.Hour); ctx.Err() == nil; {
			warn(ctx, s.expire(ctx))
			select {
			case <-daily:
			case <-ctx.Done():
			}
		}
	})
	s.follower.Run(ctx, func(events []store.Event) (func(*store.Tx) error, error) {
		var deleted []string
		for _, e := range events {
			payload, _ := agents.Event(e).Payload()
			if gone, ok := payload.(*agents.SessionDeleted); ok {
				deleted = append(deleted, gone.ID)
			} else if s.turnOf(e.Session) != nil {
				s.spawn(func() { warn(ctx, s.Settle(ctx, e.Session)) })
			}
		}
		warn(ctx, s.forgetSessions(ctx, deleted))
		return nil, ctx.Err()
	})
}

// spawn starts work, unless the service has stopped.
func (s *Service) spawn(work func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.life.Err() == nil {
		s.work.Go(work)
	}
}

func (s *Service) stop() {
	s.mu.Lock()
	s.end()
	s.mu.Unlock()
	s.work.Wait()
}

func (s *Service) turnOf(id string) *turn {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.turns[id]
}

func warn(ctx context.Context, err error) {
	if err != nil && ctx.Err() == nil {
		slog.Warn("keeping snapshots failed", "err", err)
	}
}
