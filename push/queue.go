package push

import (
	"context"
	"database/sql"
	"errors"
	"log/slog"
	"sync"
	"time"

	"perch/store"
)

const (
	// rejudgeEvery is how soon a push follows once its session has left the screen.
	rejudgeEvery = 500 * time.Millisecond
	firstRetry   = time.Second
	longestRetry = 2 * time.Minute
	// longestRetryAfter bounds the wait that a push service may ask for.
	longestRetryAfter = time.Hour
)

// dispatch gives each device with queued pushes a deviceWorker, so that a slow push service delays no other.
func (s *Service) dispatch(ctx context.Context, workers *sync.WaitGroup) {
	byDevice, done := map[string]*deviceWorker{}, make(chan string)
	for {
		// The wake-up comes from inside a transaction. An empty write waits until that one is committed.
		err := s.store.Write(ctx, func(*store.Tx) error { return nil })
		var devices []string
		if err == nil {
			devices, err = store.Column[string](ctx, s.store,
				`SELECT id FROM push_devices WHERE state = 'active' AND id IN (SELECT device FROM push_queue)`)
		}
		for _, device := range devices {
			if c := byDevice[device]; c != nil {
				signal(c.wake)
				continue
			}
			c := &deviceWorker{Service: s, device: device, wake: make(chan struct{}, 1)}
			byDevice[device] = c
			workers.Go(func() {
				c.run(ctx)
				select {
				case done <- device:
				case <-ctx.Done():
				}
			})
		}
		var again <-chan time.Time
		if err != nil {
			again = time.After(firstRetry)
		}
		select {
		case <-ctx.Done():
			return
		case device := <-done:
			delete(byDevice, device)
		case <-s.queued:
		case <-again:
		}
	}
}

// deviceWorker delivers one device's pushes in order, and ends when there are none.
type deviceWorker struct {
	*Service
	device  string
	wake    chan struct{}
	backoff time.Duration
	held    map[int64]bool // the notes that wait for their session to leave the screen
}

func (c *deviceWorker) run(ctx context.Context) {
	for ctx.Err() == nil {
		failed, retryAfter, err := c.round(ctx)
		if errors.Is(err, store.ErrNotFound) {
			return
		} else if err != nil && ctx.Err() == nil {
			slog.Warn("the push queue failed; trying again", "err", err)
		}
		wait, wake := rejudgeEvery, c.wake
		if failed || err != nil {
			c.backoff = min(max(2*c.backoff, firstRetry), longestRetry)
			wait, wake = max(c.backoff, min(retryAfter, longestRetryAfter)), nil
		} else if c.backoff = 0; len(c.held) == 0 {
			return
		}
		select {
		case <-ctx.Done():
		case <-wake:
		case <-time.After(wait):
		}
	}
}

// round goes through the device's queue once, or until its push service asks for patience. It returns
// store.ErrNotFound once the device is gone.
func (c *deviceWorker) round(ctx context.Context) (failed bool, retryAfter time.Duration, err error) {
	notes, err := c.notes(ctx)
	wasHeld := c.held
	c.held = map[int64]bool{}
	for _, n := range notes {
		sub, err := c.subscription(ctx, c.device)
		if err != nil {
			return false, 0, err
		}
		h, err := c.judge(ctx, sub, n, wasHeld[n.id])
		var a answer
		switch {
		case err != nil:
			return false, 0, err
		case n.timeLeft() <= 0:
			a.Outcome = n.outcome(Expired, "It could not be delivered while it was news.")
		case h.reason == "":
			a = c.sender.send(ctx, sub, n, c.config.Machine())
		case h.lifts:
			c.held[n.id] = true
			if wasHeld[n.id] {
				continue
			}
			fallthrough
		default:
			a.Outcome = n.outcome(Held, h.reason)
		}
		if ctx.Err() != nil && a.Result != Sent {
			return false, 0, ctx.Err()
		}
		// A push that has gone out is taken off the queue even during a stop, or the next start would repeat it.
		if err := c.settle(context.WithoutCancel(ctx), sub, n, a); err != nil || a.Result == Retrying {
			return true, a.retryAfter, err
		}
	}
	return false, 0, err
}

// settle records an answer. A note whose subscription has expired stays, for the device's next one.
func (c *deviceWorker) settle(ctx context.Context, sub Subscription, n note, a answer) error {
	if a.gone {
		defer c.tidyKeys(ctx)
	}
	return c.change(ctx, func(tx *store.Tx) error {
		if err := record(tx, c.device, sub, a); err != nil || a.Result == Retrying || a.gone || c.held[n.id] {
			return err
		}
		return tx.Exec(`DELETE FROM push_queue WHERE id = ?`, n.id)
	})
}

func (c *deviceWorker) notes(ctx context.Context) (notes []note, err error) {
	err = c.store.Query(ctx, func(rows *sql.Rows) (bool, error) {
		var n note
		var kind string
		var at int64
		if err := rows.Scan(&n.id, &kind, &n.session, &n.ask, &at); err != nil {
			return false, err
		}
		n.kind, n.at = kindNamed(kind), time.UnixMilli(at)
		notes = append(notes, n)
		return true, nil
	}, `SELECT id, kind, session, ask, at FROM push_queue WHERE device = ? ORDER BY id`, c.device)
	return notes, err
}
