package classic

import (
	"context"
	"crypto/rand"
	"net/http"
	"strings"

	"perch/agents"
	"perch/agents/eventlog"
)

const (
	actor       = "classic"
	emptyPrompt = "Prompt cannot be empty"
)

func errBusy() error { return &agents.Problem{Code: agents.CodeBusy} }

func (s *server) turn(r *http.Request) (any, error) {
	b, err := readBody(r)
	if err != nil {
		return nil, err
	}
	id, prompt := r.PathValue("id"), b.text("prompt", 0)
	if err := b.err(); err != nil {
		return nil, err
	}
	if strings.TrimSpace(prompt) == "" {
		err = s.failBlank(r.Context(), id)
	} else {
		err = s.send(r.Context(), callerOf(r), id, prompt)
	}
	return map[string]string{"status": statusRunning}, err
}

// failBlank deals with a prompt of spaces, which the route accepts and no model does.
func (s *server) failBlank(ctx context.Context, id string) error {
	state, err := s.sessions.Get(ctx, id)
	if err != nil {
		return err
	} else if statusOf(state) != statusIdle {
		return errBusy()
	}
	notice := &agents.Notice{
		Level: agents.LevelError, Problem: agents.Problem{Code: agents.CodeInvalid, Detail: emptyPrompt},
	}
	_, err = s.sessions.Record(ctx, agents.Caller{}, id, notice, nil)
	return err
}

// send starts a turn in a session that the protocol calls idle.
func (s *server) send(ctx context.Context, caller agents.Caller, id, text string) error {
	caller.Key = actor + ":" + rand.Text()
	if _, err := s.sessions.Send(ctx, caller, id,
		agents.NewPrompt{Text: text, IfIdle: true}); !agents.HasCode(err, agents.CodeBusy) {
		return err
	}
	s.unsticking.Lock()
	defer s.unsticking.Unlock()
	state, err := s.sessions.Get(ctx, id)
	if err != nil {
		return err
	} else if !stuck(state) {
		return errBusy()
	}
	// perch keeps a prompt whose agent could not start. This client has seen it fail and sees no queue, so it must not
	// run beside the new one. Prompts from the app stay.
	others := false
	for _, prompt := range state.Queue {
		if prompt.Actor != actor {
			others = true
		} else if _, err := s.sessions.RemovePrompt(ctx, agents.Caller{}, id,
			prompt.ID); agents.HasCode(err, agents.CodeNotFound) {
			return errBusy()
		} else if err != nil {
			return err
		}
	}
	_, err = s.sessions.Send(ctx, caller, id, agents.NewPrompt{Text: text, IfIdle: !others})
	return err
}

// stop answers once the turn is over, so that the next one is not refused.
func (s *server) stop(r *http.Request) (any, error) {
	ctx, id := r.Context(), r.PathValue("id")
	before, err := s.sessions.Get(ctx, id)
	if err != nil {
		return nil, err
	}
	reply, err := s.sessions.Stop(ctx, callerOf(r), id)
	if err == nil && statusOf(before) == statusIdle {
		err = s.repeat(ctx, id, "status")
	}
	if err == nil && reply.Session.Running() {
		err = s.follow(ctx, reply.Session, func(events []agents.Event) (bool, error) {
			for _, e := range events {
				if e.Kind == (*agents.TurnEnded)(nil).Kind() {
					return false, nil
				}
			}
			return true, nil
		})
	}
	return map[string]string{"status": statusIdle}, err
}

// follow passes on every event after a state, until each returns false or an error.
func (s *server) follow(ctx context.Context, from agents.Session, each func([]agents.Event) (bool, error)) error {
	news := make(chan struct{}, 1)
	feed := s.sessions.Follow(from.ID, eventlog.Cursor{Epoch: s.sessions.Epoch(), After: from.Seq}, func() {
		select {
		case news <- struct{}{}:
		default:
		}
	})
	defer feed.Close()
	for {
		update, err := feed.Next(ctx)
		if err != nil {
			return err
		}
		if more, err := each(update.Events); err != nil || !more {
			return err
		}
		if !update.Behind {
			select {
			case <-news:
			case <-ctx.Done():
				return &agents.Problem{Code: agents.CodeUnavailable, Detail: "The request was cut short."}
			}
		}
	}
}
