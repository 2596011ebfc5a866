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
	Store     *store.Store
	Places    func(context.Context) ([]archive.Place, error)
	PriceFile string
}

// Service is one machine's usage.
type Service struct {
	Config
	asked  chan chan []error
	files  map[string]progress // belongs to Run
	writes atomic.Int64

	mu      sync.Mutex
	buckets []bucket
	asOf    int64 // the writes that buckets include
}

// New reads nothing until Run.
func New(config Config) *Service { return &Service{Config: config, asked: make(chan chan []error)} }

// Run reads the agents' records now, from time to time, and when a report is wanted.
func (s *Service) Run(ctx context.Context) {
	for s.scan(ctx); ; {
		select {
		case done := <-s.asked:
			done <- s.scan(ctx)
		case <-time.After(scanEvery):
			s.scan(ctx)
		case <-ctx.Done():
			return
		}
	}
}

// catchUp waits briefly for a scan that begins after it is called.
func (s *Service) catchUp(ctx context.Context) (troubles []error, finished bool) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for asked, done := s.asked, make(chan []error, 1); ; {
		select {
		case asked <- done:
			asked = nil
		case troubles = <-done:
			return troubles, true
		case <-ctx.Done():
			return nil, false
		}
	}
}
