package push

import (
	"context"
	"encoding/json"
	"log/slog"
	"time"

	"perch/agents"
	"perch/store"
)

// note is one thing to tell: an entry of the queue.
type note struct {
	id           int64
	kind         Kind
	notify       string // the kind as an event named it, with any reason
	session, ask string
	at           time.Time
}

func (n note) endsTurn() bool {
	return n.kind.Name == kindDone || n.kind.Name == kindFailed || n.kind.Name == kindInterrupted ||
		n.kind.Name == kindLoop
}

// topic is shared by the notes that replace each other: a session's latest turn is news, its earlier ones are not.
func (n note) topic(machine string) string {
	subject := n.kind.Name
	if n.endsTurn() {
		subject = "turn"
	}
	return store.Hash([]byte(machine + "\n" + n.session + "\n" + subject + "\n" + n.ask))
}

// enqueue returns the write that queues, for every device, what the events deserve.
func (s *Service) enqueue(ctx context.Context, events []store.Event) (func(*store.Tx) error, error) {
	var notes []note
	for _, e := range events {
		kind, ask, err := s.deserves(ctx, e)
		if err != nil {
			return nil, err
		}
		if kind != "" && !e.Imported {
			notes = append(notes, note{kind: kindNamed(kind), notify: kind, session: e.Session, ask: ask, at: e.At})
		}
	}
	if len(notes) == 0 {
		return nil, nil
	}
	if wanted, err := s.hasDevices(ctx); !wanted {
		return nil, err
	}
	machine := s.config.Machine()
	return func(tx *store.Tx) error {
		for _, n := range notes {
			if err := tx.Exec(`INSERT OR REPLACE INTO push_queue (device, kind, session, ask, topic, at)
				SELECT id, ?, ?, ?, ?, ? FROM push_devices WHERE state = 'active'`,
				n.notify, n.session, n.ask, n.topic(machine), n.at.UnixMilli()); err != nil {
				return err
			}
		}
		signal(s.queued)
		return nil
	}, nil
}

// deserves names the kind of notification that an event deserves, if any.
func (s *Service) deserves(ctx context.Context, e store.Event) (kind, ask string, err error) {
	switch e.Kind {
	case (*agents.AskOpened)(nil).Kind():
		if opened, ok := decode[agents.AskOpened](e); ok && !opened.Auto {
			return kindAsk, opened.Ask.ID, nil
		}
	case (*agents.Notice)(nil).Kind():
		notice, _ := decode[agents.Notice](e)
		if notice.Notify == "" && notice.Level == agents.LevelError && e.Session != "" {
			return kindFailed, "", nil // A launch has failed, so no turn will end.
		}
		return notice.Notify, "", nil
	case (*agents.TurnEnded)(nil).Kind():
		switch ended, _ := decode[agents.TurnEnded](e); ended.Outcome {
		case agents.OutcomeFailed:
			return kindFailed, "", nil
		case agents.OutcomeInterrupted:
			return kindInterrupted, "", nil
		case agents.OutcomeCompleted:
			if authored, err := s.authored(ctx, e); err != nil || authored {
				return "", "", err
			}
			return kindDone, "", nil
		}
	}
	return "", "", nil
}

// authored reports whether a feature began the turn that an event ends. That feature says when its work is done.
func (s *Service) authored(ctx context.Context, end store.Event) (bool, error) {
	start, err := s.store.FirstEvent(ctx, store.EventQuery{
		Session: end.Session, BeforeSeq: end.Seq, Kinds: store.Kinds(&agents.TurnStarted{}), Backwards: true,
	})
	if err != nil || start.ID == 0 {
		return false, err
	}
	started, _ := decode[agents.TurnStarted](start)
	return started.Prompt != nil && started.Prompt.Author != "", nil
}

// decode skips an event that it cannot read, which would otherwise hold up all later ones for good.
func decode[T any](e store.Event) (payload T, ok bool) {
	err := json.Unmarshal(e.Data, &payload)
	if err != nil {
		slog.Warn("push skips an event that it cannot read", "event", e.ID, "kind", e.Kind)
	}
	return payload, err == nil
}
