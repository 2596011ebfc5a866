// Package usage counts the model calls in the agents' own records, each once, and prices them.
package usage

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"perch/agents/archive"
	"perch/store"
)

const (
	// scanEvery keeps calls from being lost to an agent's sweep of old transcripts.
	scanEvery = time.Hour
	patience  = 2 * time.Second
)

// Config is what a Service needs.
type Config struct {
	Store  *store.Store
	Places func(context.Context) ([]archive.Place, error)
	Prices PriceFiles
}

// Service is one machine's usage.
type Service struct {
	Config
	asked  chan *round
	writes atomic.Int64
	// left is a round that a report stopped waiting for. The next one takes it up, or slow scans would never be in
	// time.
	left atomic.Pointer[round]

	files map[string]progress // belongs to Run

	mu      sync.Mutex
	buckets []bucket
	asOf    int64 // the writes that buckets include
}

// round is a scan that a report has asked for.
type round struct {
	done     chan struct{} // closed once the fields below are set
	troubles []error
	ended    time.Time
}

// stale is true of a round that ended too long ago to have been waited for.
func (r *round) stale() bool {
	select {
	case <-r.done:
		return time.Since(r.ended) > patience
	default:
		return false
	}
}

// New reads nothing until Run.
func New(config Config) *Service { return &Service{Config: config, asked: make(chan *round)} }

// Run reads the agents' records now, from time to time, and when a report is wanted.
func (s *Service) Run(ctx context.Context) {
	for s.scan(ctx); ; {
		select {
		case r := <-s.asked:
			r.troubles = s.scan(ctx)
			r.ended = time.Now()
			close(r.done)
		case <-time.After(scanEvery):
			s.scan(ctx)
		case <-ctx.Done():
			return
		}
	}
}

// catchUp waits briefly for a scan that begins after it is called, or for the one that an earlier call left.
func (s *Service) catchUp(ctx context.Context) (troubles []error, finished bool) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	r := s.left.Load()
	if r == nil || r.stale() {
		r = &round{done: make(chan struct{})}
		select {
		case s.asked <- r:
		case <-ctx.Done():
			return nil, false
		}
	}
	select {
	case <-r.done:
		s.left.CompareAndSwap(r, nil)
		return r.troubles, true
	case <-ctx.Done():
		s.left.Store(r)
		return nil, false
	}
}
