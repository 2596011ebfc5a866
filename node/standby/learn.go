package standby

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"perch/agents"
	"perch/agents/changes"
	"perch/agents/commands"
	"perch/agents/feature"
	"perch/agents/files"
	"perch/agents/session"
	"perch/agents/travel"
	"perch/node/fleet"
	"perch/node/standby/copies"
	"perch/store"
)

const (
	// askPatience is how long a turn waits for the standby. After a start or a sleep, while the tailnet is still coming
	// up, it waits for wakePatience, or for personPatience if a person has sent its prompt.
	askPatience    = 1500 * time.Millisecond
	wakePatience   = 15 * time.Second
	personPatience = 5 * time.Second
	// settledKey is the setting of a session that has been forked by a takeover: the move's id.
	settledKey = "travel:forked"
)

// gate keeps a turn from starting in a session that has been taken over. It never waits for a standby that is known to
// be out of reach.
func (s *Service) gate(ctx context.Context, state agents.Session) error {
	now := s.current()
	if _, copied := s.freshness(state.ID); !copied || now.Machine == nil {
		return nil
	}
	deadline := s.wakeDeadline()
	if len(state.Queue) > 0 && !unattended(state.Queue[0]) {
		deadline = deadline.Add(personPatience - wakePatience)
	}
	if time.Now().After(deadline) && s.silent.Load() {
		return nil
	}
	asking, cancel := context.WithTimeout(ctx, max(askPatience, time.Until(deadline)))
	defer cancel()
	for !s.Fleet.Absent(now.Machine.ID) {
		takeovers, err := s.ask(asking, now.Machine)
		for _, t := range takeovers {
			if t.Session == state.ID {
				return s.yield(context.WithoutCancel(ctx), now.Machine, t)
			}
		}
		if !errors.Is(err, fleet.ErrNoAnswer) || time.Now().After(deadline) {
			break
		}
		select {
		case <-time.After(200 * time.Millisecond):
		case <-asking.Done():
			return nil
		}
	}
	return nil
}

// wakeDeadline is until when a standby that does not answer is waited for. It is past once that has answered.
func (s *Service) wakeDeadline() time.Time {
	s.mu.Lock()
	defer s.mu.Unlock()
	// The wall clock goes on while the machine sleeps.
	if now := time.Now().Round(0); now.Sub(s.asked) > 3*reviewEvery {
		s.asked, s.awake = now, now.Add(wakePatience)
	}
	return s.awake
}

func (s *Service) ask(ctx context.Context, standby *agents.Node) ([]copies.Takeover, error) {
	s.wakeDeadline()
	var list copies.TakeoverList
	err := copies.ListTakeovers.Call(ctx, s.Fleet.Client(standby.ID), struct{}{}, &list)
	silent := errors.Is(err, fleet.ErrNoAnswer)
	// A gate is given up whenever the queue changes, which says nothing of the standby.
	if !errors.Is(ctx.Err(), context.Canceled) && s.silent.Swap(silent) != silent {
		s.wake()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.asked = time.Now().Round(0); !silent {
		s.awake = time.Time{}
	}
	return list.Takeovers, err
}

// learn acts on every takeover.
func (s *Service) learn(ctx context.Context, standby *agents.Node) error {
	takeovers, err := s.ask(ctx, standby)
	for _, t := range takeovers {
		err = cmp.Or(err, s.yield(ctx, standby, t))
	}
	return err
}

// wentOn are the kinds of event that a standby must have had, if this machine is to have nothing newer.
var wentOn = store.Kinds(&agents.TurnStarted{}, &agents.PromptQueued{}, &agents.PromptSteered{}, &agents.PromptEdited{},
	&agents.ToolCalled{}, &agents.AgentSwitched{}, &agents.FilesRestored{}, &commands.CommandFinished{},
	&files.FileSaved{},
	&changes.Reverted{})

// yield shows a session as moved, or if it has gone on here too, as a fork. A prompt that is queued here and has not
// reached the standby is such news, and waits for the owner.
func (s *Service) yield(ctx context.Context, standby *agents.Node, t copies.Takeover) error {
	if t.As == "" {
		return agents.Problemf(agents.CodeBusy, "%s is taking this session over.", standby.Name).
			WithRemedy("Try again in a moment.")
	}
	release, err := s.locks.Take(ctx, t.Session)
	if err != nil {
		return err
	}
	defer release()
	var done string
	if _, err := s.Store.Setting(ctx, t.Session, settledKey, &done); err != nil {
		return err
	}
	forked := done == t.Move
	if state, gone := s.Sessions.Get(ctx, t.Session); gone == nil && state.MovedTo == nil && !forked {
		if forked, err = s.part(ctx, standby, t); err != nil {
			return err
		}
	} else if gone != nil && !agents.HasCode(gone, agents.CodeNotFound) {
		return gone
	}
	if err := s.forget(t.Session); err != nil {
		return err
	}
	s.markStale(t.Session)
	request := copies.SettleRequest{InSession: feature.InSession{ID: t.Session}, Forked: forked}
	if copies.Settle.Call(ctx, s.Fleet.Client(standby.ID), request, nil) != nil {
		s.wake()
	}
	return nil
}

func (s *Service) part(ctx context.Context, standby *agents.Node, t copies.Takeover) (forked bool, err error) {
	state, err := s.Sessions.Get(ctx, t.Session)
	if err == nil && !state.Running() {
		err = s.Travel.Settle(ctx, t.Session)
	}
	if err != nil {
		return false, err
	}
	edited, err := s.hasNewerFiles(ctx, state, t)
	if err != nil {
		return false, err
	}
	_, err = s.Sessions.Revise(ctx, agents.Caller{}, t.Session, func(r session.Revision) error {
		now := r.State()
		if sealed := now.PauseOf(agents.PauseSealed); sealed != nil || now.Seq == 0 {
			return agents.Problemf(agents.CodeBusy, "The session is between machines.")
		}
		newer, err := s.hasNewer(ctx, now, t)
		if forked = newer || edited; err != nil {
			return err
		} else if !forked {
			to := agents.Whereabouts{Node: *standby, Session: t.As}
			travel.Leave(r, agents.SessionMoved{Move: t.Move, To: to}, t.State)
			return nil
		}
		cause := agents.Problemf(agents.CodeForked,
			"%s took this session over after turn %d, and it has gone on here too. "+
				"Both histories and both sets of files are kept.", standby.Name, t.Turn).
			WithRemedy("This one is a fork now. The other is on " + standby.Name + ".")
		now.Title = agents.Shorten("Fork of "+cmp.Or(now.Title, "a session"), 199)
		r.Emit(&agents.DetailsChanged{Details: now.Details})
		r.Emit(&agents.Notice{Level: agents.LevelWarning, Problem: *cause, Notify: "standby"})
		if len(now.Queue) > 0 {
			r.SetPause(agents.PauseTrouble, cause)
		}
		r.Write(func(tx *store.Tx) error { return tx.SetSetting(now.ID, settledKey, t.Move) })
		return nil
	})
	if err == nil && !forked {
		_ = s.Sessions.Outdate(ctx, t.Session) // It is parked in time otherwise.
	}
	return forked, err
}

// hasNewer reports whether a session has anything that its standby did not. What a loop or a schedule has only queued
// does not count.
func (s *Service) hasNewer(ctx context.Context, state agents.Session, t copies.Takeover) (newer bool, err error) {
	finished := state.TurnNumber() > t.Turn && state.Turn.Outcome == agents.OutcomeCompleted
	if t.Epoch != s.Store.Epoch() || state.Running() || finished || state.TurnNumber() > t.Turn+1 {
		return true, nil
	}
	err = s.Store.EachEvent(ctx, store.EventQuery{Session: state.ID, AfterSeq: t.Seq, Kinds: wentOn},
		func(e store.Event) bool {
			payload, _ := agents.Event(e).Payload()
			queued, isQueued := payload.(*agents.PromptQueued)
			newer = !isQueued || !unattended(queued.Prompt)
			return !newer
		})
	return newer, err
}

// hasNewerFiles looks at a folder that is the session's own, or in which a turn was at work. Any other is the
// person's, whose changes are not the session's.
func (s *Service) hasNewerFiles(ctx context.Context, state agents.Session, t copies.Takeover) (bool, error) {
	atWork, err := s.Travel.AtWork(ctx, state.ID, t.Turn)
	own, _ := s.Travel.Worktrees.Holding(ctx, state.Spec.Dir) // A failure leaves the folder as it is, too.
	if err != nil || !atWork && own == nil {
		return false, err
	}
	now := s.Travel.StateOf(ctx, state)
	return now != t.State && now != "" || atWork && now == "", nil
}

func unattended(p agents.Prompt) bool {
	return strings.HasPrefix(p.Actor, "loop") || strings.HasPrefix(p.Actor, "schedule")
}
