package history

import (
	"cmp"
	"context"
	"slices"
	"time"

	"perch/agents"
	"perch/agents/eventlog"
	"perch/agents/history/storage"
)

// madeOutside compares a session's log with its transcript, by the times of their turns. What the agent has stored
// since the log's last turn ended was said elsewhere. The turns after the last record that it still has from before
// then were rewound there.
func (s *Service) madeOutside(ctx context.Context, state agents.Session, t *transcript) (eventlog.Extension, error) {
	if state.Turn == nil {
		return eventlog.Extension{}, nil
	}
	outside := eventlog.Extension{After: state.Turn.Number}
	var last eventlog.TurnSpan
	err := s.Sessions.Remembered(ctx, state.ID, func(turn eventlog.TurnSpan) bool {
		last = turn
		return false
	})
	if err != nil || last.Number > outside.After {
		return outside, err
	}
	news, err := t.since(last.Ended)
	if err != nil || len(news.history) == 0 && !news.rewinds {
		return outside, err
	}
	first, since, err := s.forgotten(ctx, state.ID, t, news)
	if err == nil && first > 0 {
		outside.Rewound = first
		news, err = t.since(since)
	}
	if news.changed() {
		outside.History = inTurns(news.history)
	}
	return outside, err
}

// news is the live part of a transcript after some time.
type news struct {
	history []eventlog.Past
	// kept is the time of the conversation's last record before it, if there is one, and shown the position of the last
	// with events. Claude Code fills a gap with a record that has none.
	kept  time.Time
	shown int64
	// rewinds says that turns were taken back after kept.
	rewinds bool
}

// changed tells a person's doing from the last of a turn, which perch's own process may store after that has ended.
func (n news) changed() bool {
	return slices.ContainsFunc(n.history, func(p eventlog.Past) bool {
		return is[*agents.TurnStarted](p.Payload) || is[*agents.Compacted](p.Payload)
	})
}

func after(stored, logged time.Time) bool { return stored.Truncate(time.Millisecond).After(logged) }

func (t *transcript) since(at time.Time) (n news, err error) {
	n.rewinds = t.undone
	size := 0
	err = t.back(storage.End, func(r record) bool {
		if n.kept.IsZero() && !after(r.At, at) && (r.ID != "" || len(r.Events) > 0) {
			n.kept = r.At
		}
		if !n.kept.IsZero() {
			n.shown = r.position
			return len(r.Events) == 0
		}
		n.rewinds = n.rewinds || r.Rewinds
		if len(r.Events) == 0 || size > 4*logBudget.bytes {
			return true
		}
		size += r.size
		past := r.past()
		if size > 4*logBudget.bytes {
			past = []eventlog.Past{{At: r.At, Payload: &agents.TurnStarted{}}, earlierTurns(r.At)}
		}
		slices.Reverse(past)
		n.history = append(n.history, past...)
		return true
	})
	slices.Reverse(n.history)
	return n, err
}

// forgotten is the first of a session's turns that its transcript has lost, or 0, and the end of the turn before that.
// A turn that is there only in part counts as lost, so that the part is added afresh.
func (s *Service) forgotten(
	ctx context.Context, id string, t *transcript, n news,
) (first int64, since time.Time, err error) {
	if t.headless && n.kept.IsZero() {
		return 0, since, nil
	}
	var next time.Time // of what was said after the last that is kept, on any branch
	_, err = t.Forward(n.shown, func(position int64, data []byte) bool {
		if r := t.record(position, data); position > n.shown && r.speaks() {
			next = r.At
		}
		return next.IsZero()
	})
	// A turn is no loss if the agent never got to it, or has yet to store it.
	lost, stored := false, time.Unix(0, t.Modified)
	failed := s.Sessions.Remembered(ctx, id, func(turn eventlog.TurnSpan) bool {
		cut := !next.Before(turn.Started) && !after(next, turn.Ended)
		if !turn.Started.After(n.kept) && !cut || turn.Cleared {
			since = turn.Ended
			return false
		}
		first, lost = turn.Number, lost || turn.Answered && !turn.Started.After(stored)
		return true
	})
	if !lost {
		first = 0
	}
	return first, since, cmp.Or(err, failed)
}

// inTurns gives a turn to what comes before the first prompt, unless that is a compaction on the way to one.
func inTurns(history []eventlog.Past) []eventlog.Past {
	head, start := history[0], &agents.TurnStarted{}
	compacts := is[*agents.Compacted](head.Payload)
	if is[*agents.TurnStarted](head.Payload) ||
		compacts && len(history) > 1 && is[*agents.TurnStarted](history[1].Payload) {
		return history
	}
	if compacts {
		start.Prompt = &agents.Prompt{Text: agents.Text{Text: "/compact"}}
	}
	return slices.Insert(history, 0, eventlog.Past{At: head.At, Payload: start})
}
