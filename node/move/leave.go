package move

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"perch/agents"
	"perch/agents/session"
	"perch/agents/travel"
	"perch/store"
)

const (
	// recordKey is the setting of a session that is moving, or that was last.
	recordKey = "move:out"
	// pauseOwner holds the queue until the running turn has ended.
	pauseOwner = "move"
	// cancelPatience is how long a cancellation waits for the other machine's word.
	cancelPatience = 5 * time.Second
)

// The stages of a move. From sending on the session is sealed, and from committing on only the other machine can say
// who owns it.
const (
	waiting    = "waiting"
	sending    = "sending"
	committing = "committing"
	moved      = "moved"
	failed     = "failed"
)

// Move is a session's latest move from this machine.
type Move struct {
	Stage   string          `json:"stage" enum:"waiting,sending,committing,moved,failed"`
	To      agents.Node     `json:"to"`
	Sent    int64           `json:"sent,omitempty" doc:"Bytes."`
	Size    int64           `json:"size,omitempty"`
	Stalled bool            `json:"stalled,omitempty" doc:"The other machine does not answer. It is tried again."`
	Problem *agents.Problem `json:"problem,omitempty" doc:"Why it failed."`
}

// Over reports whether it has come to either end.
func (m Move) Over() bool { return m.Stage == moved || m.Stage == failed }

type record struct {
	Move
	Ticket string `json:"ticket"`
	// Version is that of the bundle once it is packed, and State its Checkout.State.
	Version string `json:"version,omitempty"`
	State   string `json:"state,omitempty"`
}

// Departure starts a move.
type Departure struct {
	To     string `json:"to" maxLength:"300" doc:"A machine, by its id or name."`
	Ticket string `json:"ticket" format:"uuid" doc:"From that machine's POST /arrivals."`
}

// worker carries one move through.
type worker struct {
	session string
	// wanted ends when the owner cancels.
	wanted     context.Context
	cancel     context.CancelFunc
	sent, size atomic.Int64
	stalled    atomic.Bool
	done       chan struct{}
}

func errCancelled() *agents.Problem { return agents.Problemf("cancelled", "You cancelled it.") }

func (s *Service) spoolFile(session string) string { return filepath.Join(s.Dir, "leaving", session) }

func (s *Service) read(ctx context.Context, id string) (r record, err error) {
	found, err := s.Store.Setting(ctx, id, recordKey, &r)
	if err == nil && !found {
		err = agents.Problemf(agents.CodeNotFound, "This session has not been moved.")
	}
	return r, err
}

func (s *Service) get(ctx context.Context, id string) (Move, error) {
	r, err := s.read(ctx, id)
	s.mu.Lock()
	defer s.mu.Unlock()
	if w := s.leaving[id]; w != nil && !r.Over() {
		r.Sent, r.Size, r.Stalled = w.sent.Load(), w.size.Load(), w.stalled.Load()
	}
	return r.Move, err
}

// save stores a record together with a change of its session.
func (s *Service) save(ctx context.Context, id string, next record, change func(session.Revision) error) error {
	defer s.Changed()
	_, err := s.Sessions.Revise(ctx, agents.Caller{}, id, func(r session.Revision) error {
		if r.State().Seq == 0 {
			return agents.NoSession()
		} else if change != nil {
			if err := change(r); err != nil {
				return err
			}
		}
		r.Write(func(tx *store.Tx) error { return tx.SetSetting(id, recordKey, next) })
		return nil
	})
	return err
}

func (s *Service) start(ctx context.Context, id string, d Departure) (Move, error) {
	to, err := s.Fleet.Find(d.To)
	if err != nil {
		return Move{}, err
	} else if to.Self {
		return Move{}, errSameMachine()
	}
	release, err := s.locks.Take(ctx, "session "+id)
	if err != nil {
		return Move{}, err
	}
	defer release()
	if last, _ := s.read(ctx, id); last.Ticket == d.Ticket {
		return s.get(ctx, id)
	}
	state, err := s.Sessions.Get(ctx, id)
	if err == nil && !state.Running() {
		err = travel.CheckAtRest(ctx, state)
	}
	if err != nil {
		return Move{}, err
	}
	next := record{Move: Move{Stage: waiting, To: to.Node()}, Ticket: d.Ticket}
	if err := s.save(ctx, id, next, func(r session.Revision) error {
		for _, owner := range []string{agents.PauseSealed, pauseOwner} {
			if cause := r.State().PauseOf(owner); cause != nil {
				return cause
			}
		}
		r.SetPause(pauseOwner, agents.Problemf(travel.CodeMoving, "It moves to %s when this turn ends.", to.Name))
		return nil
	}); err != nil {
		return Move{}, err
	}
	s.enlist(id)
	return next.Move, nil
}

// cancel takes effect at once, unless the other machine may own the session by now. Then that is asked.
func (s *Service) cancel(ctx context.Context, id string) (Move, error) {
	s.mu.Lock()
	w := s.leaving[id]
	s.mu.Unlock()
	if w != nil {
		w.cancel()
		select {
		case <-w.done:
		case <-time.After(cancelPatience):
		}
	}
	return s.get(ctx, id)
}

// unfinished lists the sessions that are held for a move.
func (s *Service) unfinished(ctx context.Context) (ids []string) {
	for _, owner := range []string{pauseOwner, agents.PauseSealed} {
		held, err := s.Store.SessionsPausedBy(ctx, owner)
		if err != nil {
			slog.Warn("the moves that were under way could not be read", "err", err)
		}
		for _, id := range held {
			if state, err := s.Sessions.Get(ctx, id); err == nil && state.PauseOf(owner).Code == travel.CodeMoving {
				ids = append(ids, id)
			}
		}
	}
	files, _ := os.ReadDir(s.spoolFile(""))
	for _, file := range files {
		if !slices.Contains(ids, file.Name()) {
			_ = os.Remove(s.spoolFile(file.Name())) // The next start tries again.
		}
	}
	return ids
}

// enlist gives a session's move a worker. Before run and after it, that is left to the next run.
func (s *Service) enlist(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.life == nil || s.life.Err() != nil {
		return
	}
	w, last := &worker{session: id, done: make(chan struct{})}, s.leaving[id]
	w.wanted, w.cancel = context.WithCancel(s.life)
	s.leaving[id] = w
	s.workers.Go(func() {
		if last != nil {
			<-last.done
		}
		s.work(s.life, w)
	})
}
