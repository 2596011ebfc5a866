// Package move takes a session from one machine to another. An owner of the target gets a ticket there, and an owner of
// the source starts the move with it. docs/contributing/travel.md has the steps.
package move

import (
	"context"
	"strings"
	"sync"
	"time"

	"perch/agents/folder"
	"perch/agents/session"
	"perch/agents/travel"
	"perch/node/fleet"
	"perch/store"
)

// Config is what a Service needs.
type Config struct {
	Store    *store.Store
	Sessions *session.Manager
	Travel   *travel.Service
	Fleet    *fleet.Fleet
	Dir      string // the data folder
	// Changed announces "moves".
	Changed func()
}

// Service is both ends of one machine's moves.
type Service struct {
	Config
	locks   folder.Locks
	workers sync.WaitGroup

	mu      sync.Mutex
	life    context.Context // of the workers; nil before run
	tickets map[string]ticket
	leaving map[string]*worker // by session
}

// New reads the tickets.
func New(ctx context.Context, config Config) (*Service, error) {
	s := &Service{Config: config, tickets: map[string]ticket{}, leaving: map[string]*worker{}}
	all, err := store.Settings[ticket](ctx, config.Store, ticketKey+"*")
	for _, t := range all {
		s.tickets[strings.TrimPrefix(t.Key, ticketKey)] = t.Value
	}
	return s, err
}

// run carries on with the moves that a restart has cut short.
func (s *Service) run(ctx context.Context) {
	defer s.workers.Wait()
	s.mu.Lock()
	s.life = ctx
	s.mu.Unlock()
	for _, id := range s.unfinished(ctx) {
		s.enlist(id)
	}
	for {
		s.expireTickets(ctx)
		select {
		case <-time.After(time.Hour):
		case <-ctx.Done():
			return
		}
	}
}
