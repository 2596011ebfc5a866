package holder

import (
	"context"
	"sync"
	"time"
)

// bell wakes one waiter. Rings that nobody has heard yet count as one.
type bell chan struct{}

func newBell() bell { return make(bell, 1) }

func (b bell) ring() {
	select {
	case b <- struct{}{}:
	default:
	}
}

// queue hands requests to one consumer without ever blocking the producer.
type queue struct {
	ready bell
	mu    sync.Mutex
	items []request
}

func newQueue() *queue { return &queue{ready: newBell()} }

func (q *queue) push(r request) {
	q.mu.Lock()
	q.items = append(q.items, r)
	q.mu.Unlock()
	q.ready.ring()
}

func (q *queue) take() []request {
	q.mu.Lock()
	defer q.mu.Unlock()
	items := q.items
	q.items = nil
	return items
}

// await polls done at growing intervals and reports whether it held before ctx ended. It serves waits for processes
// that are not the caller's children, and for disk space.
func await(ctx context.Context, done func() bool) bool {
	for pause := time.Millisecond; !done(); pause = min(2*pause, 100*time.Millisecond) {
		select {
		case <-ctx.Done():
			return false
		case <-time.After(pause):
		}
	}
	return true
}

func awaitFor(ctx context.Context, limit time.Duration, done func() bool) bool {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	return await(ctx, done)
}
