package evidence

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"perch/agents/folder"
	"perch/agents/project"
	"perch/agents/session"
	"perch/agents/snapshot"
	"perch/store"
)

// Config is what a Service needs.
type Config struct {
	Store    *store.Store
	Sessions *session.Manager
	Projects *project.Service
	Dir      string // the data folder
	Changed  func()
}

// Service is the evidence of one machine.
type Service struct {
	Config
	snapshots snapshot.Store
	started   time.Time
	locks     folder.Locks // on a tree's key

	life context.Context
	end  context.CancelFunc
	work sync.WaitGroup

	mu    sync.Mutex
	trees []*tree         // newest first
	last  map[string]*job // by session, while it has any
}

// job is one step of keeping a session's runs. Those of a session are done in order.
type job struct {
	done  chan struct{}
	ahead int // how many came before it with no rest in between
}

// New touches nothing.
func New(config Config) *Service {
	s := &Service{Config: config, snapshots: snapshot.NewStore(config.Dir), started: time.Now(),
		last: map[string]*job{}}
	s.life, s.end = context.WithCancel(context.Background())
	return s
}

func (s *Service) run(ctx context.Context) {
	<-ctx.Done()
	s.mu.Lock()
	s.end()
	s.mu.Unlock()
	s.work.Wait()
}

// spawn starts work, unless the service has stopped.
func (s *Service) spawn(work func()) (started bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.life.Err() != nil {
		return false
	}
	s.work.Go(work)
	return true
}

// later queues a job. The work is told whether many others have come just before it.
func (s *Service) later(session string, work func(behind bool) error) (done <-chan struct{}) {
	const backlog = 32
	s.mu.Lock()
	before, j := s.last[session], &job{done: make(chan struct{})}
	if before != nil {
		j.ahead = before.ahead + 1
	}
	s.last[session] = j
	s.mu.Unlock()
	finish := func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.last[session] == j {
			delete(s.last, session)
		}
		close(j.done)
	}
	started := s.spawn(func() {
		defer finish()
		if before != nil {
			<-before.done
		}
		if err := work(j.ahead > backlog); err != nil && s.life.Err() == nil {
			slog.Warn("noting what a command ran on failed", "session", session, "err", err)
		}
	})
	if !started {
		finish()
	}
	return j.done
}

// caughtUp waits for the jobs that a session has now.
func (s *Service) caughtUp(ctx context.Context, session string) error {
	select {
	case <-s.later(session, func(bool) error { return nil }):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// write does nothing for a session that has been deleted.
func (s *Service) write(ctx context.Context, session string, write func(*store.Tx) error) error {
	return s.Store.Write(ctx, func(tx *store.Tx) error {
		if seq, err := tx.SessionSeq(session); err != nil || seq == 0 {
			return err
		}
		return write(tx)
	})
}
