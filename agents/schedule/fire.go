package schedule

import (
	"context"
	"errors"
	"time"

	"perch/agents"
	"perch/agents/loop"
	"perch/store"
)

// author marks a schedule's prompts.
const author = "schedule"

// fire starts a claimed run, or finds the work that an earlier server had started for it.
func (s *Service) fire(ctx context.Context, r *record, n *run) error {
	begun, err := s.begun(ctx, r, n)
	switch {
	case err != nil:
		return err
	case begun:
	case n.Restored:
		n.Outcome, n.Detail = Skipped, "The data was restored from a backup."
		return s.write(ctx, n.put)
	case s.now().Sub(n.Due) > time.Duration(r.GraceSeconds)*time.Second:
		n.Outcome, n.Detail = Skipped, missedDetail
		return s.write(ctx, n.put, announce("missed", n.Detail))
	default:
		err = s.deliver(ctx, r, n)
	}
	if p := refusal(err); p != nil {
		n.Outcome, n.Detail = agents.OutcomeFailed, p.Error()
		return s.write(ctx, n.put, announce("failed", n.Detail))
	} else if err != nil {
		return err
	}
	n.Started = s.now()
	return s.write(ctx, n.put)
}

// begun reports whether the run's last command has been carried out, and if so notes its session.
func (s *Service) begun(ctx context.Context, r *record, n *run) (bool, error) {
	if r.Loop != nil {
		l, err := s.config.Loops.Get(ctx, loop.IDFor(n.key("loop")))
		n.Session = l.Session
		if refusal(err) != nil {
			return false, nil
		}
		return err == nil, err
	}
	command, err := s.store.Command(ctx, n.key("send"))
	n.Session = command.Session
	if errors.Is(err, store.ErrNotFound) {
		return false, nil
	}
	return err == nil, err
}

func (s *Service) deliver(ctx context.Context, r *record, n *run) (err error) {
	caller := func(command string) agents.Caller { return agents.Caller{Key: n.key(command), Author: author} }
	var reply agents.Reply
	if r.Session == "" {
		reply, err = s.sessions.Create(ctx, caller("create"),
			agents.NewSession{Dir: r.Dir, Agent: r.Agent, Account: r.Account, Mode: r.Mode, Model: r.Model})
	} else if reply, err = s.sessions.Change(ctx, caller("change"), r.Session, agents.Changes{
		Account: given(r.Account), Mode: given(r.Mode), Model: given(r.Model), Archived: new(false)}); err == nil {
		// Like a person's own prompt, this one goes past earlier trouble, such as the quota whose reset it waited for.
		reply, err = s.sessions.Resume(ctx, caller("resume"), r.Session, agents.ResumeQueue)
	}
	if err != nil {
		return err
	}
	n.Session, n.Seq = reply.Session.ID, reply.Session.Seq
	if r.Loop != nil {
		_, err = s.config.Loops.Start(ctx, n.key("loop"), n.Session, loop.NewLoop{Task: r.Prompt, LoopLimits: *r.Loop})
	} else {
		_, err = s.sessions.Send(ctx, caller("send"), n.Session, agents.NewPrompt{Text: r.Prompt})
	}
	return err
}

func given[T ~string](value T) *T {
	if value == "" {
		return nil
	}
	return &value
}
