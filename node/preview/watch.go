package preview

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"reflect"
	"slices"
	"time"

	"perch/agents"
)

// restartGrace is how long a choice waits for its server, which a file watcher may be starting again.
const restartGrace = 15 * time.Second

// Run looks for servers while an agent or a command runs or a choice stands, and otherwise only waits for the log. It
// closes every preview when ctx ends.
func (s *Service) Run(ctx context.Context) {
	defer s.stop()
	for ctx.Err() == nil {
		s.mu.Lock()
		s.refresh(ctx)
		stale, busy := s.stale, len(s.looked) > 0 || len(s.choices) > 0 || s.problem != nil
		s.mu.Unlock()
		var again <-chan time.Time
		if busy {
			again = time.After(restingPace)
		}
		select {
		case <-time.After(workingPace):
		case <-ctx.Done():
		}
		select {
		case <-stale:
		case <-again:
		case <-s.wake:
		case <-ctx.Done():
		}
	}
}

func (s *Service) stop() {
	s.mu.Lock()
	s.stopped = true
	for _, c := range s.choices {
		c.close()
	}
	s.mu.Unlock()
	s.serving.Wait()
}

// refresh looks once, and brings the previews and the lists in line. If it cannot look, every preview closes.
func (s *Service) refresh(ctx context.Context) {
	s.found, s.problem = nil, nil
	err := s.readSessions(ctx)
	s.looked = slices.Clip(s.watched)
	if s.config.Commands != nil {
		for _, r := range s.config.Commands() {
			s.looked = append(s.looked, watched{r.Session.ID, projectFolders(r.Session.Spec.Folders()), r.Family, true})
		}
	}
	if err == nil && len(s.looked) > 0 {
		s.found, err = s.finder.find(ctx, s.looked)
	}
	if ctx.Err() != nil {
		return
	} else if err != nil {
		s.problem = cannotLook(err)
	}
	before := len(s.choices)
	for _, c := range s.choices {
		s.settle(ctx, c)
	}
	if len(s.choices) < before {
		if err := s.save(ctx); err != nil {
			slog.Warn("a closed preview could not be recorded", "err", err)
		}
	}
	s.show(ctx)
}

// readSessions lists the sessions that have an agent, and those whose preview has outlived theirs.
func (s *Service) readSessions(ctx context.Context) error {
	if s.stale != nil {
		select {
		case <-s.stale:
		default:
			s.watched = slices.DeleteFunc(s.watched, func(w watched) bool { return !w.running && !s.Publishes(w.id) })
			return nil
		}
	}
	s.stale = nil
	stale := s.config.Store.Appended()
	running, err := s.config.Sessions.Running(ctx)
	if err != nil {
		return err
	}
	s.watched = nil
	for _, r := range running {
		s.watched = append(s.watched, watched{r.Session.ID, projectFolders(r.Session.Spec.Folders()), r.Family, true})
	}
	for at, c := range s.choices {
		if c.State != Published || slices.ContainsFunc(s.watched, func(w watched) bool { return w.id == at.Session }) {
			continue
		}
		state, err := s.config.Sessions.Get(ctx, at.Session)
		if err == nil {
			s.watched = append(s.watched, watched{id: state.ID, folders: projectFolders(state.Spec.Folders())})
		} else if p, ok := errors.AsType[*agents.Problem](err); !ok || p.Code != agents.CodeNotFound {
			return err
		}
	}
	s.stale = stale
	return nil
}

func (s *Service) settle(ctx context.Context, c *choice) {
	switch {
	case c.State == Published && s.blocked(ctx, c.Session):
		s.forget(c)
	case s.found[c.place] == nil:
		c.close()
		if c.missing.IsZero() {
			c.missing = time.Now()
		} else if time.Since(c.missing) > restartGrace {
			s.forget(c)
		}
	default:
		c.missing = time.Time{}
		if c.door != nil && c.door.port.Stale() {
			c.close()
		}
		if c.State == Published {
			_ = s.open(c) // While the tailnet is down its card has no address, and the next look tries again.
		}
	}
}

// show rebuilds the lists, and announces a difference.
func (s *Service) show(ctx context.Context) {
	s.notePublished()
	shown := map[string]SessionServers{}
	for at, found := range s.found {
		entry := SessionServer{Port: at.Port, Name: found.name, State: Found}
		if c := s.choices[at]; c != nil {
			entry.State = c.State
			if c.door != nil {
				entry.URL = c.door.origin
			}
		}
		shown[at.Session] = SessionServers{Servers: append(shown[at.Session].Servers, entry)}
	}
	for id, list := range shown {
		slices.SortFunc(list.Servers, func(a, b SessionServer) int { return cmp.Compare(a.Port, b.Port) })
		if s.blocked(ctx, id) {
			shown[id] = SessionServers{Servers: list.Servers, Blocked: guestProblem()}
		}
	}
	if s.problem != nil {
		for _, w := range s.looked {
			shown[w.id] = SessionServers{Problem: s.problem}
		}
	}
	if len(shown)+len(s.shown) > 0 && !reflect.DeepEqual(shown, s.shown) {
		s.shown = shown
		s.config.Changed()
	}
}
