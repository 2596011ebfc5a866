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
	// followRest is how long a follower that has seen nothing of use may go without saving its cursor.
	followRest = 10 * time.Second
)

// Follower is a feature's durable place in the log of all sessions.
type Follower struct {
	store  *Store
	key    string
	cursor int64
}

// Follower returns the named follower. A new name starts at the end of the log as it is now.
func (s *Store) Follower(ctx context.Context, name string) (*Follower, error) {
	f := &Follower{store: s, key: "cursor:" + name}
	known, err := s.Setting(ctx, "", f.key, &f.cursor)
	if known || err != nil {
		return f, err
	}
	if f.cursor, err = s.LastEventID(ctx); err != nil {
		return nil, err
	}
	return f, s.SetSetting(ctx, "", f.key, f.cursor)
}

// Run passes every event to handle, in order, until ctx ends. A write that handle returns is committed together with
// the cursor, so it happens exactly once. Anything else that handle does may be repeated after a crash or an error.
func (f *Follower) Run(ctx context.Context, handle func([]Event) (write func(*Tx) error, err error)) {
	saved := time.Now()
	for ctx.Err() == nil {
		appended := f.store.Appended()
		events, err := f.store.events(ctx, followBudget, `id > ? ORDER BY id`, f.cursor)
		if err == nil && len(events) == 0 {
			select {
			case <-appended:
			case <-ctx.Done():
			}
			continue
		}
		var write func(*Tx) error
		if err == nil {
			write, err = contained(handle, events)
		}
		if err == nil && (write != nil || time.Since(saved) > followRest) {
			err, saved = f.save(ctx, events[len(events)-1].ID, write), time.Now()
		}
		if err == nil {
			f.cursor = events[len(events)-1].ID
		} else if ctx.Err() == nil {
			slog.Warn("following the log failed; trying again", "follower", f.key, "err", err)
			select {
			case <-time.After(followRetry):
			case <-ctx.Done():
			}
		}
	}
}

// contained turns a panic into an error. The event stays in the log, so a crash would repeat at every start.
func contained(handle func([]Event) (func(*Tx) error, error), events []Event) (write func(*Tx) error, err error) {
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
