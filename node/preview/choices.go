package preview

import (
	"context"
	"fmt"
	"slices"

	"perch/agents"
)

// Set publishes a server, dismisses it, or with Found undoes either.
func (s *Service) Set(ctx context.Context, id string, port int, state ServerState) (SessionServers, error) {
	if _, err := s.config.Sessions.Get(ctx, id); err != nil {
		return SessionServers{}, err
	}
	ctx = context.WithoutCancel(ctx)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.refresh(ctx)
	err := s.choose(ctx, place{id, port}, state)
	s.show(ctx)
	select {
	case s.wake <- struct{}{}:
	default:
	}
	return s.listOf(id), err
}

func (s *Service) choose(ctx context.Context, at place, state ServerState) error {
	old, next := s.choices[at], &choice{place: at, State: state}
	switch {
	case state == Found:
	case s.problem != nil:
		return s.problem
	case s.found[at] == nil:
		return &agents.Problem{Code: agents.CodeNotFound,
			Detail: fmt.Sprintf("No server of this session listens on port %d.", at.Port),
			Remedy: "Ask the agent to start it again."}
	case state == Published && s.blocked(ctx, at.Session):
		return guestProblem()
	case state == Published && old != nil && old.State == Published:
		return s.open(old)
	case state == Published:
		next.TailnetPort = s.freePort(at.Port)
		if err := s.open(next); err != nil {
			return err
		}
	}
	if old != nil {
		s.forget(old)
	}
	if state != Found {
		s.choices[at] = next
	}
	err := s.save(ctx)
	if err != nil {
		s.forget(next)
	}
	return err
}

// freePort keeps a server's own port where it can, since some pages have that written into them.
func (s *Service) freePort(port int) int {
	const firstSpare = 20000
	taken := []int{80, 443, 8443}
	for _, c := range s.choices {
		taken = append(taken, c.TailnetPort)
	}
	for spare := firstSpare; slices.Contains(taken, port); spare++ {
		port = spare
	}
	return port
}

func (s *Service) forget(c *choice) {
	c.close()
	delete(s.choices, c.place)
}

func (s *Service) save(ctx context.Context) error {
	stored := []*choice{}
	for _, c := range s.choices {
		stored = append(stored, c)
	}
	return s.config.Store.SetSetting(ctx, "", settingKey, stored)
}

// open gives a published server its port on the tailnet, unless it has one.
func (s *Service) open(c *choice) error {
	if c.door != nil {
		return nil
	} else if s.stopped {
		return context.Canceled
	}
	port, err := s.config.Tailnet.ListenTLS(c.TailnetPort)
	if err != nil {
		return err
	}
	blocked := func(ctx context.Context) bool { return s.blocked(ctx, c.Session) }
	target := func(ctx context.Context) *server { return s.current(ctx, c.place) }
	c.door = newDoor(port, blocked, newProxy(port.Host(), c.Port, target))
	c.door.start(&s.serving)
	return nil
}

func (c *choice) close() {
	if c.door != nil {
		c.door.stop()
		c.door = nil
	}
}

// current returns the server at a place if it holds its port at this moment, so that no connection goes to whatever
// took the port after it.
func (s *Service) current(ctx context.Context, at place) *server {
	s.mu.Lock()
	defer s.mu.Unlock()
	if known := s.found[at]; known != nil && !known.listening() {
		s.refresh(context.WithoutCancel(ctx))
	}
	return s.found[at]
}
