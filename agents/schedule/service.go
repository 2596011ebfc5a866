package schedule

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"sync"
	"time"

	"perch/agents"
	"perch/agents/account"
	"perch/agents/loop"
	"perch/agents/session"
	"perch/store"
)

const (
	// lookEvery bounds a wait, since a timer stands still while the machine sleeps.
	lookEvery = 15 * time.Second
	// rest keeps a busy log from being read at every commit, and lets other readers of it go first.
	rest = 250 * time.Millisecond
	// sameReset is how far two reports of one reset may differ.
	sameReset = 2 * time.Minute
)

// Config is what a Service works with.
type Config struct {
	// CanContain refuses a folder in which no contained session can start.
	CanContain func(ctx context.Context, dir string) error
	Store      *store.Store
	Sessions   *session.Manager
	Loops      *loop.Service
	// Account finds an account, with its quota.
	Account func(ctx context.Context, agent, name string) (account.Account, error)
	// Failover reports whether a session whose quota is spent may be moved to another account.
	Failover func(context.Context) bool
	Now      func() time.Time
	// Changed is called when what List gives has changed.
	Changed func()
}

// Service runs every schedule.
type Service struct {
	config   Config
	store    *store.Store
	sessions *session.Manager
	woken    chan struct{}
	mu       sync.Mutex
	lacks    map[string]string // what each schedule lacked at the last step
}

// New starts nothing until Run.
func New(config Config) *Service {
	return &Service{config: config, store: config.Store, sessions: config.Sessions, woken: make(chan struct{}, 1)}
}

// now has no monotonic reading, which would leave out the time that the machine sleeps.
func (s *Service) now() time.Time { return s.config.Now().UTC().Truncate(time.Millisecond) }

// Run fires schedules and follows their runs until ctx ends.
func (s *Service) Run(ctx context.Context) {
	for ctx.Err() == nil {
		appended := s.store.Appended()
		wait, following, err := s.step(ctx)
		if err != nil && ctx.Err() == nil {
			slog.Warn("a schedule could not go on; trying again", "err", err)
		}
		if !following {
			appended = nil
		}
		select {
		case <-ctx.Done():
		case <-s.woken:
		case <-time.After(wait):
		case <-appended:
			time.Sleep(rest)
		}
	}
}

func (s *Service) changed() {
	s.config.Changed()
	select {
	case s.woken <- struct{}{}:
	default:
	}
}

func (s *Service) write(ctx context.Context, writes ...func(*store.Tx) error) error {
	err := s.store.Write(ctx, func(tx *store.Tx) error {
		for _, write := range writes {
			if err := write(tx); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil {
		s.changed()
	}
	return err
}

// step does what is due. It returns how long nothing else is, and whether the log may have news before then.
func (s *Service) step(ctx context.Context) (wait time.Duration, following bool, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	wait = lookEvery
	records, err := load[record](ctx, s.store, `schedules`)
	if err != nil {
		return wait, false, err
	}
	lacks := map[string]string{}
	for _, r := range records {
		if what, _ := s.lack(ctx, r); what != "" {
			lacks[r.ID] = what
		}
		busy, failed := s.followRuns(ctx, &r)
		if !r.Paused && !r.Restored && failed == nil {
			failed = errors.Join(s.pin(ctx, &r), s.claim(ctx, &r, busy))
			if left := r.Next.Sub(s.now()); !r.Next.IsZero() && failed == nil {
				wait = min(wait, left)
			}
		}
		following, err = following || busy || r.awaitsReset(), errors.Join(err, failed)
	}
	if !maps.Equal(lacks, s.lacks) {
		s.lacks = lacks
		s.config.Changed()
	}
	return wait, following, err
}

// pin ties a schedule to a reset that has been reported. Later reports name later resets, and never move it.
func (s *Service) pin(ctx context.Context, r *record) error {
	if !r.awaitsReset() {
		return nil
	}
	agent, name := r.Agent, r.Account
	if state, err := s.sessions.Get(ctx, r.Session); err == nil && name == "" {
		name = state.Spec.Account
	}
	found, err := s.config.Account(ctx, agent, name)
	if refusal(err) != nil || err == nil && found.Quota == nil {
		return nil
	} else if err != nil {
		return err
	}
	reset := r.Reset.within(*found.Quota).UTC().Truncate(time.Millisecond)
	if !reset.After(s.now()) || !reset.After(r.Pinned.Add(sameReset)) {
		return nil
	}
	r.Pinned, r.Next = reset, reset.Add(time.Duration(r.Reset.OffsetSeconds)*time.Second)
	return s.write(ctx, r.put)
}

func (t ResetTrigger) within(quota account.AccountQuota) (reset time.Time) {
	if t.WindowMinutes == 0 && quota.Spent && !quota.Resets.IsZero() {
		return quota.Resets
	}
	for _, window := range quota.Windows {
		// The next reset is never the weekly one merely because no other is known.
		wanted := t.WindowMinutes == window.Minutes || t.WindowMinutes == 0 && window.Minutes < 24*60
		if wanted && !window.Resets.IsZero() && (reset.IsZero() || window.Resets.Before(reset)) {
			reset = window.Resets
		}
	}
	return reset
}

// claim records what is due and moves the schedule on, in one commit. Of several that are due, only the last may run.
func (s *Service) claim(ctx context.Context, r *record, busy bool) error {
	now := s.now()
	if r.Next.IsZero() || r.Next.After(now) {
		return nil
	}
	first, last, passed := r.Next, r.Next, 0
	r.Next = (time.Time{})
	if r.Cron != "" {
		c, err := parseCalendar(r.Cron, r.Zone)
		if err != nil {
			return err
		}
		for r.Next = c.next(last); !r.Next.IsZero() && !r.Next.After(now); r.Next = c.next(last) {
			last, passed = r.Next, passed+1
		}
	}
	n := run{ScheduleRun: ScheduleRun{Due: last, Outcome: Running}, Schedule: r.ID}
	writes := []func(*store.Tx) error{r.put, n.put}
	if passed > 0 {
		missed := run{ScheduleRun: ScheduleRun{Due: first, Outcome: Skipped, Detail: missedDetail}, Schedule: r.ID}
		if passed > 1 {
			missed.Detail = fmt.Sprintf(
				"This and the next %d were missed while the machine was asleep or perch was not running.", passed-1)
		}
		writes = append(writes, missed.put)
	}
	if busy {
		n.Outcome, n.Detail = Skipped, "The run before it had not finished."
	}
	return s.write(ctx, writes...)
}

const missedDetail = "It was missed while the machine was asleep or perch was not running."

func announce(reason, detail string) func(*store.Tx) error {
	return func(tx *store.Tx) error {
		return tx.Announce(&agents.Notice{Level: agents.LevelWarning, Notify: "schedule/" + reason,
			Problem: agents.Problem{Code: "schedule_" + reason, Detail: "A scheduled run did not start. " + detail}})
	}
}
