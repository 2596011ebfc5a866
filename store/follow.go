package store

import (
	"context"
	"fmt"
	"log/slog"
	"runtime/debug"
	"time"
)

const (
	followBudget = 1 << 20
	followRetry  = time.Second
	// followTries is how often one event may fail by itself before it is passed over.
	followTries = 60
	// followRest is how long a follower that has seen nothing of use may go without saving its cursor.
	followRest = 10 * time.Second
)

// Follower is a feature's durable place in the log of all sessions.
type Follower struct {
	store  *Store
	key    string
	cursor int64
	kinds  []string
	retry  time.Duration
}

// Follower returns the named follower of events of some kinds, or of all if none is given. A new name starts at the end
// of the log as it is now.
func (s *Store) Follower(ctx context.Context, name string, kinds ...Kinded) (*Follower, error) {
	f := &Follower{store: s, key: "cursor:" + name, kinds: Kinds(kinds...), retry: followRetry}
	known, err := s.Setting(ctx, "", f.key, &f.cursor)
	if known || err != nil {
		return f, err
	}
	if f.cursor, err = s.LastEventID(ctx); err != nil {
		return nil, err
	}
	return f, s.SetSetting(ctx, "", f.key, f.cursor)
}

// Run passes its events to handle, in order, until ctx ends. A write that handle returns is committed together with
// the cursor, so it happens exactly once. Anything else that handle does may be repeated after a crash or an error.
// The events of a batch that failed come again one by one, and one that fails for a minute is logged and passed over.
func (f *Follower) Run(ctx context.Context, handle func([]Event) (write func(*Tx) error, err error)) {
	saved := time.Now()
	var singlyUntil int64
	failures := 0
	for ctx.Err() == nil {
		appended := f.store.Appended()
		events, until, err := f.next(ctx)
		if err == nil && until <= f.cursor {
			select {
			case <-appended:
			case <-ctx.Done():
			}
			continue
		}
		if len(events) > 1 && f.cursor < singlyUntil {
			events, until = events[:1], events[0].ID
		}
		var write func(*Tx) error
		if err == nil && len(events) > 0 {
			write, err = recovered(handle, events)
		}
		if err == nil && (write != nil || time.Since(saved) > followRest) {
			err, saved = f.save(ctx, until, write), time.Now()
		}
		// A full disk is no fault of the event.
		if err != nil && len(events) > 0 && !IsFull(err) && ctx.Err() == nil {
			singlyUntil = max(singlyUntil, until)
			failures++
			if failures >= followTries && len(events) == 1 {
				slog.Error("an event kept failing, and is passed over", "follower", f.key, "session", events[0].Session,
					"seq", events[0].Seq, "kind", events[0].Kind, "err", err)
				err = f.save(ctx, until, nil)
			}
		}
		if err == nil {
			f.cursor, failures = until, 0
		} else if ctx.Err() == nil {
			slog.Warn("following the log failed; trying again", "follower", f.key, "err", err)
			select {
			case <-time.After(f.retry):
			case <-ctx.Done():
			}
		}
	}
}

// next returns the follower's next events, and how far the log has been read for them.
func (f *Follower) next(ctx context.Context) (events []Event, until int64, err error) {
	if until, err = f.store.LastEventID(ctx); err != nil || until <= f.cursor {
		return nil, until, err
	}
	events, err = f.store.events(ctx, followBudget, EventQuery{AfterID: f.cursor, ThroughID: until, Kinds: f.kinds})
	if len(events) > 0 {
		until = events[len(events)-1].ID
	}
	return events, until, err
}

// recovered turns a panic into an error. The event stays in the log, so a crash would repeat at every start.
func recovered(handle func([]Event) (func(*Tx) error, error), events []Event) (write func(*Tx) error, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	return handle(events)
}

func (f *Follower) save(ctx context.Context, cursor int64, write func(*Tx) error) error {
	return f.store.Write(ctx, func(tx *Tx) error {
		if write != nil {
			if err := write(tx); err != nil {
				return err
			}
		}
		return tx.SetSetting("", f.key, cursor)
	})
}
