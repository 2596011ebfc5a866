package history

import (
	"context"
	"database/sql"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"perch/agents"
	"perch/agents/account"
	"perch/agents/archive"
	"perch/agents/session"
	"perch/store"
)

const (
	scanEvery  = 2 * time.Minute
	watchEvery = time.Second // for sessions that have a process or wait for a terminal
	// settle lets a burst of events or requests become one round of work.
	settle = 250 * time.Millisecond
	retry  = 5 * time.Second
)

// Config is what a Service works with.
type Config struct {
	Store    *store.Store
	Sessions *session.Manager
	Accounts *account.Service
	Drivers  func() []agents.Driver
	Environ  []string
	// Fetch puts a session's conversation where its agent will look.
	Fetch func(context.Context, agents.Session) error
	// Path is the index's own database, in the data folder. It holds nothing that cannot be built again.
	Path string
	// HoldWord is the argument that marks a holder, below which an agent is perch's own.
	HoldWord string
	// Changed is called when Recent or the results of a search may have changed.
	Changed func()
}

// Service keeps the index, and answers from it.
type Service struct {
	Config
	ready   chan struct{}          // closed once shared is set
	shared  atomic.Pointer[sql.DB] // db, for other goroutines
	damaged atomic.Bool            // the index must be built again

	poke           chan struct{}
	asked          atomic.Int64 // counts the requests for a scan
	listed, worded atomic.Int64 // the last of them that Recent, and that search, includes
	waiting        sync.Map     // the ids of sessions that wait for a terminal
	running        sync.Map     // a *watched for the id of each session that has a process
	ended          sync.Map     // the ids of sessions whose process has just ended

	// The rest belongs to Run.
	db     *sql.DB
	claims map[string]claim
	erased bool // deleted text may remain in the index's pages
}

// New returns a service that has touched nothing yet. It keeps sessions from writing to what a terminal holds.
func New(config Config) *Service {
	s := &Service{Config: config, ready: make(chan struct{}), poke: make(chan struct{}, 1)}
	s.asked.Store(1)
	return s
}

// Refresh has the agents' folders looked through soon.
func (s *Service) Refresh() {
	s.asked.Add(1)
	s.wake()
}

func (s *Service) wake() {
	select {
	case s.poke <- struct{}{}:
	default:
	}
}

// Run keeps the index up to date until ctx ends.
func (s *Service) Run(ctx context.Context) {
	var watcher sync.WaitGroup
	defer watcher.Wait()
	s.watchRunning(ctx)
	watcher.Go(func() { s.watch(ctx) })
	if !s.openIndex(ctx) {
		return
	}
	defer func() { s.db.Close() }()
	close(s.ready)
	scans := time.NewTicker(scanEvery)
	defer scans.Stop()
	for ctx.Err() == nil {
		appended := s.Store.Appended()
		more, err := s.round(ctx)
		err = s.explain(err)
		if s.damaged.Load() {
			if !pause(ctx, settle) || !s.rebuild(ctx) {
				return
			}
		} else if err != nil && ctx.Err() == nil {
			slog.Warn("indexing history failed; trying again", "err", err)
			pause(ctx, retry)
		} else if !more {
			select {
			case <-appended:
				pause(ctx, settle)
			case <-s.poke:
			case <-scans.C:
				s.asked.Add(1)
			case <-ctx.Done():
			}
		}
	}
	// A session that has just been deleted must not stay in the index while perch is down.
	last, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	for more, err := true, error(nil); more && err == nil && last.Err() == nil; {
		more, err = s.followLog(last)
	}
	_ = s.scrub() // The next start tries again.
}

// round does a bounded amount of work, the most urgent first.
func (s *Service) round(ctx context.Context) (more bool, err error) {
	asked := s.asked.Load()
	if more, err = s.followLog(ctx); more || err != nil {
		return more, err
	}
	if s.listed.Load() < asked {
		if err := s.scan(ctx); err != nil {
			return false, err
		}
		s.listed.Store(asked)
	}
	if more, err = s.readPending(ctx); more || err != nil {
		return more, err
	}
	if err := s.scrub(); err != nil {
		return false, err
	}
	if s.worded.Swap(asked) < asked {
		s.Changed()
	}
	return false, nil
}

// index waits for the database to be open.
func (s *Service) index(ctx context.Context) (*sql.DB, error) {
	select {
	case <-s.ready:
		return s.shared.Load(), nil
	case <-time.After(retry):
		return nil, agents.Problemf(agents.CodeUnavailable, "The history index is not open.").
			WithRemedy("`perch logs` says why.")
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (s *Service) driver(agent string) (agents.Info, archive.Format) {
	for _, driver := range s.Drivers() {
		if info := driver.Info(); info.Name == agent {
			format, _ := driver.(archive.Format)
			return info, format
		}
	}
	return agents.Info{Name: agent, Title: agent}, nil
}

func (s *Service) usesDatabase(agent string) bool {
	_, format := s.driver(agent)
	driver, ok := format.(agents.AccountDriver)
	return ok && driver.Home(s.Environ).Database != ""
}

// inBox reports whether only the session itself can open its conversation.
func (s *Service) inBox(spec agents.Spec) bool {
	return spec.IsContained() && s.usesDatabase(spec.Agent)
}

func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
