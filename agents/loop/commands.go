package loop

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/google/uuid"

	"perch/agents"
)

// IDFor is the id of the loop that a key starts.
func IDFor(key string) string { return uuid.NewSHA1(uuid.Nil, []byte(key)).String() }

// Start begins a loop, whose first turn follows the work that the session has. A repeated key returns the same loop.
func (s *Service) Start(ctx context.Context, key, sessionID string, request NewLoop) (Loop, error) {
	request, err := request.Clean()
	if err != nil {
		return Loop{}, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.wake()
	id := IDFor(cmp.Or(key, uuid.NewString()))
	if earlier, err := s.Get(ctx, id); err == nil && (earlier.Session != sessionID || earlier.Task != request.Task) {
		return Loop{}, agents.Problemf(agents.CodeKeyReused, "This idempotency key belongs to another command.").
			WithRemedy("Use a new key for each new command.")
	} else if except(err, agents.CodeNotFound) != nil || err == nil {
		return earlier, err
	}
	if _, taken := s.open[sessionID]; taken {
		return Loop{}, agents.Problemf(agents.CodeBusy, "This session has a loop already.").
			WithRemedy("Stop that one first.")
	}
	if request.Check != "" && s.config.GuestEdits(ctx, sessionID) {
		return Loop{}, agents.Problemf(agents.CodeBusy, checksOff).
			WithRemedy("Leave the check out, or revoke the share link and look over the guest's changes first.")
	}
	r := record{Loop: Loop{ID: id, Session: sessionID, NewLoop: request, State: Running, Started: time.Now().UTC()}}
	if r.Seq, err = s.release(ctx, &r); err != nil {
		return Loop{}, err
	}
	if err := s.store.Write(context.WithoutCancel(ctx), r.put); err != nil {
		return Loop{}, err
	}
	s.open[sessionID] = r
	s.config.Changed()
	return r.Loop, nil
}

// release is a person's go-ahead. Like their own prompt, it lifts the session's pause for trouble.
func (s *Service) release(ctx context.Context, r *record) (seq int64, err error) {
	if r.Halt, err = s.sessions.LastHalt(ctx); err != nil {
		return 0, err
	}
	r.Restored = false
	reply, err := s.sessions.Resume(ctx, agents.Caller{}, r.Session, agents.ResumeQueue)
	return reply.Session.Seq, err
}

// Resume lets a paused loop go on with its counts. Any other is left as it is.
func (s *Service) Resume(ctx context.Context, sessionID string) (Loop, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.wake()
	ctx = context.WithoutCancel(ctx)
	if r := s.open[sessionID]; r.State == Paused {
		if _, err := s.release(ctx, &r); err != nil {
			return Loop{}, err
		} else if err := s.step(ctx, r, nil); err != nil {
			return Loop{}, err
		}
	}
	return s.Latest(ctx, sessionID)
}

// Stop ends a session's loop, and its turn if one is running.
func (s *Service) Stop(ctx context.Context, sessionID string) (Loop, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if r, open := s.open[sessionID]; open {
		if err := s.step(context.WithoutCancel(ctx), r, func(r *record) {
			r.end(ByStop, "It was stopped.")
		}); err != nil {
			return Loop{}, err
		}
	}
	return s.Latest(ctx, sessionID)
}

// EndAll ends every loop for the thermal guard, which is left to stop their turns.
func (s *Service) EndAll(ctx context.Context, why string) (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, r := range s.open {
		err = errors.Join(err, s.step(ctx, r, func(r *record) { r.end(ByGuard, "%s", why) }))
	}
	return err
}

// Open lists the loops that have not ended, oldest first.
func (s *Service) Open(ctx context.Context) ([]Loop, error) {
	records, err := s.records(ctx, `open ORDER BY rowid`)
	loops := []Loop{}
	for _, r := range records {
		if r.State != Ended {
			loops = append(loops, r.Loop)
		}
	}
	return loops, err
}

// Get returns a loop by its own id.
func (s *Service) Get(ctx context.Context, id string) (Loop, error) { return s.one(ctx, `id = ?`, id) }

// Latest returns a session's last loop.
func (s *Service) Latest(ctx context.Context, sessionID string) (Loop, error) {
	return s.one(ctx, `session = ? ORDER BY rowid DESC LIMIT 1`, sessionID)
}

func (s *Service) one(ctx context.Context, where, arg string) (Loop, error) {
	records, err := s.records(ctx, where, arg)
	if err != nil {
		return Loop{}, err
	} else if len(records) == 0 {
		return Loop{}, agents.Problemf(agents.CodeNotFound, "This session has no loop.").
			WithRemedy("Start one with a task.")
	}
	return records[0].Loop, nil
}
