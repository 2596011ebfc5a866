package move

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"time"

	"github.com/google/uuid"

	"perch/agents"
	"perch/agents/auth"
	"perch/agents/bundle"
	"perch/agents/travel"
	"perch/node/spool"
	"perch/store"
)

const (
	ticketKey = "move:ticket:"
	// ticketLife allows for a turn that waits long for an answer before its session can leave.
	ticketLife = 3 * 24 * time.Hour
	// commitPatience is how long a request waits for an arrival, which then goes on without it.
	commitPatience = 20 * time.Second
)

// ticket lets one machine send one session, once.
type ticket struct {
	From       agents.Node `json:"from"`
	Session    string      `json:"session"`
	Repository string      `json:"repository,omitempty"`
	Has        []string    `json:"has,omitempty"`
	Expires    time.Time   `json:"expires"`
	// Accepted keeps it until its machine has heard that.
	Accepted bool `json:"accepted,omitempty"`
}

// Invitation asks a machine to take a session.
type Invitation struct {
	Offer travel.Offer `json:"offer"`
	From  string       `json:"from" maxLength:"300" doc:"The machine that has the session, by its id or name."`
	Dir   string       `json:"dir,omitempty" maxLength:"4096" doc:"This machine's copy of its repository. By default it is looked for."`
}

// Ticket is a machine's leave for a session to come.
type Ticket struct {
	ID string `json:"id" doc:"For the other machine's POST /sessions/{id}/move."`
}

// ArrivalState is how far an arrival has got.
type ArrivalState struct {
	Whole   bool     `json:"whole,omitempty" doc:"This machine needs the whole repository."`
	Has     []string `json:"has,omitempty" doc:"Commits that it has."`
	Session string   `json:"session,omitempty" doc:"Set once this machine owns the session."`
	// Refused is final. Any other failure says nothing about who owns the session.
	Refused *agents.Problem `json:"refused,omitempty" doc:"Set once it is certain that it never will."`
}

// Expects reports whether a device holds a ticket.
func (s *Service) Expects(device string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, t := range s.tickets {
		if t.From.ID == device {
			return true
		}
	}
	return false
}

func (s *Service) invite(ctx context.Context, in Invitation) (Ticket, error) {
	from, err := s.Fleet.Find(in.From)
	if err != nil {
		return Ticket{}, err
	} else if from.Self {
		return Ticket{}, errSameMachine()
	}
	ready, err := s.Travel.Ready(ctx, in.Offer, in.Dir)
	for _, lack := range ready.Lacks {
		if lack.Blocks {
			return Ticket{}, &lack.Problem
		}
	}
	if err != nil {
		return Ticket{}, err
	}
	id := uuid.NewString()
	return Ticket{id}, s.setTicket(ctx, id, &ticket{
		From: from.Node(), Session: in.Offer.Session, Repository: ready.Repository, Has: ready.Has,
		Expires: time.Now().Add(ticketLife),
	})
}

func errSameMachine() error {
	return agents.Problemf(agents.CodeInvalid, "The session is on that machine already.").WithRemedy("Choose another.")
}

// setTicket removes one if t is nil.
func (s *Service) setTicket(ctx context.Context, id string, t *ticket) error {
	if err := s.Store.Write(ctx, func(tx *store.Tx) error {
		if t == nil {
			return tx.DeleteSetting("", ticketKey+id)
		}
		return tx.SetSetting("", ticketKey+id, t)
	}); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if delete(s.tickets, id); t != nil {
		s.tickets[id] = *t
	}
	return nil
}

// codeNoTicket says that a machine has no session by a ticket, and never will.
const codeNoTicket = "no_ticket"

// withTicket acts on the caller's own ticket, one request at a time.
func (s *Service) withTicket(ctx context.Context, id string, act func(ticket) error) error {
	release, err := s.locks.Take(ctx, "ticket "+id)
	if err != nil {
		return err
	}
	defer release()
	s.mu.Lock()
	t, known := s.tickets[id]
	s.mu.Unlock()
	if !known || t.From.ID != auth.PrincipalOf(ctx).DeviceID {
		return agents.Problemf(codeNoTicket, "That machine does not expect this session.").
			WithRemedy("Start the move again.")
	}
	return act(t)
}

func (s *Service) progress(ctx context.Context, id string) (now ArrivalState, err error) {
	err = s.withTicket(ctx, id, func(t ticket) error {
		now = ArrivalState{Whole: t.Repository == "", Has: t.Has}
		return nil
	})
	return now, err
}

func (s *Service) receive(ctx context.Context, id string, piece spool.Piece) (received spool.Received, err error) {
	err = s.withTicket(ctx, id, func(t ticket) (err error) {
		if t.Accepted {
			return agents.Problemf(agents.CodeAnswered, "This session has arrived already.")
		}
		received, err = spool.Receive(s.Travel.ArrivalDir(id), piece, s.Travel.Room()/2)
		return err
	})
	return received, err
}

// commit makes the session. An empty answer says that this is still under way.
func (s *Service) commit(ctx context.Context, id, version string) (ArrivalState, error) {
	type result struct {
		ArrivalState
		err error
	}
	s.mu.Lock()
	life := s.life
	s.mu.Unlock()
	if life == nil {
		return ArrivalState{}, context.Canceled
	}
	done := make(chan result, 1)
	go func() {
		var r result
		ctx := auth.With(life, auth.PrincipalOf(ctx))
		r.ArrivalState, r.err = s.settle(ctx, id, func(t ticket) (ArrivalState, error) {
			return s.decide(ctx, id, t, s.arrive(ctx, id, version, t))
		})
		done <- r
	}()
	select {
	case r := <-done:
		return r.ArrivalState, r.err
	case <-time.After(commitPatience):
		return ArrivalState{}, nil
	}
}

func (s *Service) arrive(ctx context.Context, id, version string, t ticket) error {
	if session, err := s.Travel.Outcome(ctx, id); session != "" || err != nil {
		return err
	}
	dir := filepath.Join(s.Travel.ArrivalDir(id), "bundle")
	file, err := os.Open(spool.Path(s.Travel.ArrivalDir(id), version))
	if err != nil {
		return err
	}
	defer file.Close()
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	m, err := bundle.Unpack(file, dir, s.Travel.Room()/2)
	if err == nil && (m.ID != t.Session || m.Base != "") {
		err = bundle.Bad("it is not the session that was announced")
	}
	if err == nil {
		_, err = s.Travel.Arrive(ctx, travel.Arrival{Move: id, Bundle: dir, From: t.From.Name,
			Repository: t.Repository})
	}
	return err
}

// decide ends an arrival one way or the other. cause is why it has not been accepted, if it has not.
func (s *Service) decide(ctx context.Context, id string, t ticket, cause error) (ArrivalState, error) {
	if ctx.Err() != nil {
		return ArrivalState{}, ctx.Err()
	}
	session, err := s.Travel.Abandon(ctx, id)
	if session != "" {
		t.Accepted = true
		return ArrivalState{Session: session}, errors.Join(err, s.setTicket(ctx, id, &t))
	} else if err != nil {
		return ArrivalState{}, err
	}
	why, worded := errors.AsType[*agents.Problem](cause)
	if !worded {
		why = agents.Problemf("not_taken", "It could not take the session: %v.", cause).WithRemedy("Try again.")
	}
	return ArrivalState{Refused: why}, s.setTicket(ctx, id, nil)
}

// withdraw gives up an arrival, unless it has been accepted. With heard, the caller knows that it has.
func (s *Service) withdraw(ctx context.Context, id string, heard bool) (ArrivalState, error) {
	return s.settle(ctx, id, func(t ticket) (ArrivalState, error) {
		now, err := s.decide(ctx, id, t, errCancelled())
		if err == nil && heard {
			err = s.setTicket(ctx, id, nil)
		}
		return now, err
	})
}

// settle is withTicket for the question of who owns a session. A ticket that is gone may have brought one all the same.
func (s *Service) settle(
	ctx context.Context, id string, act func(ticket) (ArrivalState, error),
) (now ArrivalState, err error) {
	err = s.withTicket(ctx, id, func(t ticket) (err error) {
		now, err = act(t)
		return err
	})
	if agents.HasCode(err, codeNoTicket) {
		if session, failure := s.Travel.Outcome(ctx, id); session != "" || failure != nil {
			return ArrivalState{Session: session}, failure
		}
	}
	return now, err
}

func (s *Service) expireTickets(ctx context.Context) {
	s.mu.Lock()
	tickets := maps.Clone(s.tickets)
	s.mu.Unlock()
	for id, t := range tickets {
		if t.Accepted || time.Now().Before(t.Expires) {
			continue
		} else if _, err := s.withdraw(auth.With(ctx, auth.Principal{DeviceID: t.From.ID}), id, false); err != nil {
			slog.Warn("an old ticket for a move stays", "err", err)
		}
	}
}
