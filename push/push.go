// Package push sends Web Push notifications: it keeps the devices, follows the log for what deserves one, and delivers
// from a durable queue. Each device brings a VAPID key pair of its own, so every machine of a fleet pushes by itself.
package push

import (
	"context"
	"net/http"
	"sync"
	"time"

	"perch/agents"
	"perch/store"
)

// Config is what a Service works with.
type Config struct {
	Store *store.Store
	// Machine returns the id by which links name this machine.
	Machine func() string
	// Visible reports whether a session is on some device's screen now.
	Visible func(session string) bool
	// Changed is called when Devices has changed. It must not block.
	Changed func()
	// Transport reaches push services. By default it is the host's own network.
	Transport http.RoundTripper
	// KeyExpiry is when the machine's tailnet key expires, if ever. The channel is closed when that may have changed.
	KeyExpiry func() (*time.Time, <-chan struct{})
}

// Service is this machine's Web Push.
type Service struct {
	config   Config
	store    *store.Store
	follower *store.Follower
	sender   *sender
	queued   chan struct{} // the queue has grown, or is about to
	keysMu   sync.Mutex    // held from a change of a device's keys to that of its row
}

// Open returns a service that sends nothing until Run. Events from now on are not missed.
func Open(ctx context.Context, config Config) (*Service, error) {
	follower, err := config.Store.Follower(ctx, "push", &agents.AskOpened{}, &agents.Notice{}, &agents.TurnEnded{})
	if err != nil {
		return nil, err
	}
	s := &Service{config: config, store: config.Store, follower: follower,
		sender: newSender(config.Transport), queued: make(chan struct{}, 1)}
	return s, s.dropDevicesWithoutKeys(ctx)
}

// Run fills and empties the queue until ctx ends.
func (s *Service) Run(ctx context.Context) {
	s.tidyKeys(ctx)
	var workers sync.WaitGroup
	workers.Go(func() {
		s.follower.Run(ctx, func(events []store.Event) (func(*store.Tx) error, error) { return s.enqueue(ctx, events) })
	})
	s.dispatch(ctx, &workers)
	workers.Wait()
}

// signal leaves at most one wake-up in a channel of capacity one.
func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
