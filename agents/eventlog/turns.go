package eventlog

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"perch/agents"
	"perch/store"
)

// RewoundTurns are the turns that a session's agent has forgotten.
type RewoundTurns []agents.Rewound

// Cover reports whether a turn is among them.
func (all RewoundTurns) Cover(turn int64) bool {
	return slices.ContainsFunc(all, func(r agents.Rewound) bool { return r.Covers(turn) })
}

// TurnSpan is a finished turn.
type TurnSpan struct {
	Number         int64
	Started, Ended time.Time
	// Answered says that the agent said or did something in it.
	Answered bool
	// Cleared says that the session went on in another conversation after it started.
	Cleared bool
}

// Rewinds reads them from a session's log.
func Rewinds(ctx context.Context, db *store.Store, id string) (RewoundTurns, error) {
	events, err := db.Events(ctx, store.EventQuery{Session: id, Kinds: store.Kinds(&agents.Rewound{})})
	all := make(RewoundTurns, len(events))
	for i, e := range events {
		err = errors.Join(err, json.Unmarshal(e.Data, &all[i]))
	}
	return all, err
}

// Remembered calls each for a session's finished turns that were not rewound, the latest first, until it returns false.
func (l *Log) Remembered(ctx context.Context, id string, each func(TurnSpan) bool) error {
	rewinds, err := Rewinds(ctx, l.store, id)
	if err != nil {
		return err
	}
	var span TurnSpan
	query := store.EventQuery{Session: id, Backwards: true, NoData: true,
		Kinds: []string{"cleared", "agent_switched", "turn_ended", "turn_started", "message", "tool_called"}}
	return l.store.EachEvent(ctx, query, func(e store.Event) bool {
		switch e.Kind {
		case "cleared", "agent_switched":
			span.Cleared = true
		case "turn_ended":
			span.Number, span.Ended, span.Answered = e.Turn, e.At, false
		case "turn_started":
			span.Started = e.At
			return span.Number != e.Turn || rewinds.Cover(e.Turn) || each(span)
		default:
			span.Answered = true
		}
		return true
	})
}

func (l *Log) lastEnd(ctx context.Context, id string, turn int64) (store.Event, error) {
	if turn == 0 {
		return store.Event{}, nil
	}
	return l.store.FirstEvent(ctx, store.EventQuery{
		Session: id, Kinds: store.Kinds(&agents.TurnEnded{}), ThroughTurn: turn, Backwards: true, NoData: true,
	})
}

// LastTurnEnd is when a turn ended, or the last one before it. It is zero if none has.
func (l *Log) LastTurnEnd(ctx context.Context, id string, turn int64) (time.Time, error) {
	end, err := l.lastEnd(ctx, id, turn)
	return end.At, err
}

// UnfinishedPrompt is the prompt of a session's last turn if that failed or was interrupted, and otherwise has no id.
func (l *Log) UnfinishedPrompt(ctx context.Context, s agents.Session) (agents.Prompt, error) {
	if s.Turn == nil || s.Turn.Outcome != agents.OutcomeFailed && s.Turn.Outcome != agents.OutcomeInterrupted {
		return agents.Prompt{}, nil
	}
	var started struct{ Prompt agents.Prompt }
	e, err := l.store.FirstEvent(ctx, store.EventQuery{Session: s.ID, AfterSeq: s.Turn.Seq - 1})
	if err == nil && e.ID != 0 {
		err = json.Unmarshal(e.Data, &started)
	}
	return started.Prompt, err
}
