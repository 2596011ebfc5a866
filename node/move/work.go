package move

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"os"
	"time"

	"perch/agents"
	"perch/agents/bundle"
	"perch/agents/session"
	"perch/agents/travel"
	"perch/node/access"
	"perch/node/fleet"
	"perch/node/spool"
)

const (
	// giveUpAfter is how long a machine may be silent before a move that it cannot have accepted is given up.
	giveUpAfter = 10 * time.Minute
	longestWait = 15 * time.Second
)

// work takes a move to either end, unless the server stops first.
func (s *Service) work(ctx context.Context, w *worker) {
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.leaving[w.session] == w {
			delete(s.leaving, w.session)
		}
		w.cancel()
		close(w.done)
	}()
	heard, wait := time.Now(), time.Duration(0)
	for ctx.Err() == nil {
		r, err := s.read(ctx, w.session)
		if r.Over() {
			return
		}
		sent := w.sent.Load()
		if agents.HasCode(err, agents.CodeNotFound) {
			err = s.fail(ctx, w, r, agents.Problemf("restored", "This machine was restored from a backup."))
		} else if err == nil {
			err = s.step(ctx, w, r)
		}
		if _, gone := s.Sessions.Get(ctx, w.session); agents.HasCode(gone, agents.CodeNotFound) {
			_ = os.Remove(s.spoolFile(w.session)) // The next start tries again.
			return
		}
		silent := errors.Is(err, fleet.ErrNoAnswer)
		if !silent || w.sent.Load() > sent {
			heard = time.Now()
		}
		if err != nil && ctx.Err() == nil && (r.Stage == waiting || r.Stage == sending) &&
			(!silent || w.wanted.Err() != nil || time.Since(heard) > giveUpAfter) {
			err = s.fail(ctx, w, r, why(w, err))
		}
		if stalled := err != nil; w.stalled.Swap(stalled) != stalled {
			s.Changed()
			slog.Info("a move has stalled, or goes on", "session", w.session, "to", r.To.Name, "stage", r.Stage, "err",
				err)
		}
		if wait = min(2*wait+50*time.Millisecond, longestWait); err == nil {
			wait = 0
		}
		wake := w.wanted
		if wake.Err() != nil {
			wake = ctx
		}
		select {
		case <-wake.Done():
		case <-time.After(wait):
		}
	}
}

func why(w *worker, err error) *agents.Problem {
	if w.wanted.Err() != nil {
		return errCancelled()
	} else if refusal, ok := errors.AsType[*access.Refusal](err); ok &&
		(hasNoTicket(err) || refusal.Code == "not_owner") {
		return agents.Problemf(codeNoTicket, "It does not expect this session.").WithRemedy("Start the move again.")
	} else if ok {
		return &agents.Problem{Code: refusal.Code, Detail: refusal.Detail, Remedy: refusal.Remedy}
	} else if p, ok := errors.AsType[*agents.Problem](err); ok {
		return p
	}
	return agents.Problemf("not_moved", "The transfer failed: %v.", err).WithRemedy("Try again.")
}

func hasNoTicket(err error) bool {
	refusal, ok := errors.AsType[*access.Refusal](err)
	return ok && refusal.Code == codeNoTicket
}

func (s *Service) step(ctx context.Context, w *worker, r record) error {
	switch r.Stage {
	case waiting:
		return s.seal(w, r)
	case sending:
		return s.send(ctx, w, r)
	}
	return s.conclude(ctx, w, r)
}

func (s *Service) seal(w *worker, r record) error {
	state, err := s.Travel.Quiet(w.wanted, w.session)
	if err == nil {
		err = travel.CheckAtRest(w.wanted, state)
	}
	if err != nil {
		return err
	}
	r.Stage = sending
	return s.save(w.wanted, w.session, r, func(revision session.Revision) error {
		if sealed := revision.State().PauseOf(agents.PauseSealed); sealed != nil {
			return sealed
		}
		revision.CloseAsks()
		revision.SetPause(pauseOwner, nil)
		revision.SetPause(agents.PauseSealed, agents.Problemf(travel.CodeMoving, "It is moving to %s.", r.To.Name).
			WithRemedy("Wait until it is there, or cancel the move."))
		return nil
	})
}

func (s *Service) send(ctx context.Context, w *worker, r record) error {
	target, path := s.Fleet.Client(r.To.ID), s.spoolFile(w.session)
	if _, lost := os.Stat(path); r.Version == "" || lost != nil {
		var progress ArrivalState
		if err := getArrival.Call(w.wanted, target, InArrival{r.Ticket}, &progress); err != nil {
			return err
		}
		packing := travel.Packing{Has: progress.Has, Refs: progress.Whole, Limit: s.Travel.Room() + 1}
		marks, err := spool.Write(path, func(to io.Writer) (bundle.Marks, error) {
			return s.Travel.Pack(w.wanted, to, w.session, packing)
		})
		r.Version, r.State = marks.Manifest.Version, cmp.Or(marks.Manifest.Checkout, &bundle.Checkout{}).State
		if err == nil {
			err = s.save(ctx, w.session, r, nil)
		}
		if err != nil {
			return err
		}
	}
	put := func(piece spool.Piece) (received spool.Received, err error) {
		err = putPiece.Call(w.wanted, target, PieceRequest{InArrival{r.Ticket}, piece}, &received)
		return received, err
	}
	if err := spool.Send(w.wanted, path, r.Version, put, func(sent, size int64) {
		w.sent.Store(sent)
		w.size.Store(size)
		w.stalled.Store(false)
		s.Changed()
	}); err != nil {
		return err
	}
	r.Stage = committing
	return s.save(ctx, w.session, r, nil)
}

// conclude learns from the other machine who owns the session.
func (s *Service) conclude(ctx context.Context, w *worker, r record) (err error) {
	var progress ArrivalState
	target := s.Fleet.Client(r.To.ID)
	if w.wanted.Err() != nil {
		err = withdrawArrival.Call(ctx, target, WithdrawRequest{InArrival: InArrival{r.Ticket}}, &progress)
	} else {
		err = commitArrival.Call(w.wanted, target, CommitRequest{InArrival{r.Ticket}, r.Version}, &progress)
	}
	switch {
	case hasNoTicket(err):
		return s.fail(ctx, w, r, why(w, err))
	case progress.Refused != nil:
		return s.fail(ctx, w, r, progress.Refused)
	case progress.Session == "":
		return err
	}
	r.Stage = moved
	if err := s.save(ctx, w.session, r, func(revision session.Revision) error {
		to := agents.Whereabouts{Node: r.To, Session: progress.Session}
		travel.Leave(revision, agents.SessionMoved{Move: r.Ticket, To: to}, r.State)
		return nil
	}); err != nil {
		return err
	}
	s.tidy(w, r, true)
	return nil
}

// fail gives the session back to this machine. The other must not have accepted it.
func (s *Service) fail(ctx context.Context, w *worker, r record, cause *agents.Problem) error {
	r.Stage, r.Problem = failed, cause
	notice := &agents.Notice{Level: agents.LevelWarning, Notify: "other", Problem: *cause}
	notice.Detail = "It has not moved to " + cmp.Or(r.To.Name, "the other machine") + ". " + cause.Detail
	if w.wanted.Err() != nil {
		notice.Level, notice.Notify = agents.LevelInfo, ""
	}
	err := s.save(ctx, w.session, r, func(revision session.Revision) error {
		if sealed := revision.State().PauseOf(agents.PauseSealed); sealed != nil && sealed.Code == travel.CodeMoving {
			revision.SetPause(agents.PauseSealed, nil)
		}
		revision.SetPause(pauseOwner, nil)
		revision.Emit(notice)
		return nil
	})
	if err == nil {
		s.tidy(w, r, false)
	}
	return err
}

// tidy frees both machines' disks. What it cannot reach, the other machine clears away by itself.
func (s *Service) tidy(w *worker, r record, heard bool) {
	_ = os.Remove(s.spoolFile(w.session))
	s.workers.Go(func() {
		request := WithdrawRequest{InArrival{r.Ticket}, heard}
		_ = withdrawArrival.Call(s.life, s.Fleet.Client(r.To.ID), request, nil)
	})
}
