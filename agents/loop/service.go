package loop

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"sync"
	"time"

	"perch/agents"
	"perch/agents/session"
	"perch/agents/shell"
	"perch/store"
)

const (
	// lookEvery bounds a wait, since a timer stands still while the machine sleeps.
	lookEvery = 5 * time.Second
	// rest keeps a busy log from being read at every commit.
	rest = 50 * time.Millisecond
)

// Config is what a Service works with.
type Config struct {
	Wrapper  shell.Wrapper
	Store    *store.Store
	Sessions *session.Manager
	// Failover reports whether a session whose quota is spent may be moved to another account.
	Failover func(context.Context) bool
	// GuestEdits reports whether someone other than the owner may write a session's files, which a check would run.
	GuestEdits func(ctx context.Context, session string) bool
	// Changed is called when a loop has changed.
	Changed func()
}

// Service runs every loop.
type Service struct {
	config   Config
	store    *store.Store
	sessions *session.Manager
	woken    chan struct{}

	mu     sync.Mutex
	open   map[string]record // by session; ahead of the stored record only in Seq
	checks map[string]*checkRun
}

// New loads the loops that an earlier server left.
func New(ctx context.Context, config Config) (*Service, error) {
	s := &Service{config: config, store: config.Store, sessions: config.Sessions, woken: make(chan struct{}, 1),
		open: map[string]record{}, checks: map[string]*checkRun{}}
	records, err := s.records(ctx, `open`)
	for _, r := range records {
		s.open[r.Session] = r
	}
	return s, err
}

// Run drives the loops until ctx ends.
func (s *Service) Run(ctx context.Context) {
	for ctx.Err() == nil {
		appended := s.store.Appended()
		due := s.stepAll(ctx)
		if due == nil {
			appended = nil
		}
		select {
		case <-ctx.Done():
		case <-s.woken:
		case <-due:
		case <-appended:
			time.Sleep(rest)
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for id := range s.checks {
		s.dropCheck(id)
	}
}

func (s *Service) wake() {
	select {
	case s.woken <- struct{}{}:
	default:
	}
}

// stepAll returns when to look again, which is nil with no loop.
func (s *Service) stepAll(ctx context.Context) <-chan time.Time {
	s.mu.Lock()
	defer s.mu.Unlock()
	wait := lookEvery
	for id, r := range s.open {
		if err := s.step(ctx, r, nil); err != nil && ctx.Err() == nil {
			slog.Warn("a loop could not go on; trying again", "session", id, "err", err)
		}
		for _, at := range []time.Time{r.deadline(), s.open[id].Until} {
			if left := time.Until(at); left > 0 {
				wait = min(wait, left)
			}
		}
	}
	if len(s.open) == 0 {
		return nil
	}
	return time.After(wait)
}

// step brings a loop up to date, applies a change if there is one, stores the result, and only then acts on it.
func (s *Service) step(ctx context.Context, r record, change func(*record)) error {
	state, err := s.sessions.Get(ctx, r.Session)
	if err != nil {
		if except(err, agents.CodeNotFound) == nil {
			s.forget(r)
			return nil
		}
		return err
	}
	// A halt is marked before it interrupts anything, so this order never shows its trouble without it.
	halt, err := s.sessions.LastHalt(ctx)
	if err != nil {
		return err
	}
	if err := s.catchUp(ctx, &r, state.Seq); err != nil {
		return err
	}
	if change != nil {
		change(&r)
	}
	act := s.decide(ctx, &r, state, halt)
	before := s.open[r.Session]
	before.Seq = r.Seq
	if before != r {
		if err := s.store.Write(ctx, r.put); err != nil {
			return err
		}
		defer s.config.Changed()
	}
	s.open[r.Session] = r
	if r.State != Checking {
		s.dropCheck(r.ID)
	}
	if err := s.keepRule(ctx, &r, state); err != nil {
		return err
	}
	if r.State == Ended {
		if err = s.settle(ctx, &r); err == nil {
			s.forget(r)
		}
	} else if act != nil {
		err = act()
	}
	return err
}

func (s *Service) forget(r record) {
	s.dropCheck(r.ID)
	delete(s.open, r.Session)
	s.config.Changed()
}

func (s *Service) records(ctx context.Context, where string, args ...any) ([]record, error) {
	rows, err := store.Column[[]byte](ctx, s.store, `SELECT record FROM loops WHERE `+where, args...)
	records := make([]record, len(rows))
	for i, row := range rows {
		err = errors.Join(err, json.Unmarshal(row, &records[i]))
	}
	return records, err
}

// except is nil for a refusal with the code.
func except(err error, code string) error {
	if p, ok := errors.AsType[*agents.Problem](err); ok && p.Code == code {
		return nil
	}
	return err
}
