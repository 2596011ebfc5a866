package eventlog

import (
	"context"
	"slices"

	"perch/agents"
	"perch/store"
)

// Page is a run of a session's events, in order.
type Page struct {
	Epoch  string         `json:"epoch"`
	Events []agents.Event `json:"events"`
	More   bool           `json:"more" doc:"More events lie in the direction of paging."`
}

// Delta is a piece of an open message.
type Delta struct {
	Item     string `json:"item"`
	Thinking bool   `json:"thinking,omitempty"`
	Offset   int    `json:"offset" doc:"UTF-8 bytes before this piece. 0 starts the message afresh."`
	Text     string `json:"text"`
}

// Cursor is a place in one database's log: a seq in a session, or an event id in the session list.
type Cursor struct {
	Epoch string `json:"epoch,omitempty"`
	After int64  `json:"after,omitempty"`
}

// EventsAfter pages forwards from a seq. An epoch, if given, must be this database's.
func (l *Log) EventsAfter(ctx context.Context, id, epoch string, after int64) (Page, error) {
	head, err := l.lastSeq(ctx, id, epoch)
	if err != nil {
		return Page{}, err
	}
	events, err := l.store.EventsAfter(ctx, id, after, head, catchUpBytes)
	return Page{l.store.Epoch(), converted(events), after+int64(len(events)) < head}, err
}

// EventsBefore pages backwards from a seq, or from the end if that is 0.
func (l *Log) EventsBefore(ctx context.Context, id, epoch string, before int64) (Page, error) {
	head, err := l.lastSeq(ctx, id, epoch)
	if err != nil {
		return Page{}, err
	}
	if before == 0 {
		before = head + 1
	}
	return l.lastTurns(ctx, id, before)
}

func (l *Log) lastSeq(ctx context.Context, id, epoch string) (int64, error) {
	if epoch != "" && epoch != l.store.Epoch() {
		return 0, errEpochChanged()
	}
	s, err := l.Get(ctx, id)
	return s.Seq, err
}

// lastTurns is a page that ends before a seq. It begins with a turn, unless that would cost it half its events.
func (l *Log) lastTurns(ctx context.Context, id string, before int64) (Page, error) {
	events, err := l.store.EventsBefore(ctx, id, before, pageBytes)
	more := len(events) > 0 && events[0].Seq > 1
	if more {
		start := slices.IndexFunc(events[:len(events)/2], func(e store.Event) bool {
			return e.Kind == (*agents.TurnStarted)(nil).Kind()
		})
		events = events[max(start, 0):]
	}
	return Page{l.store.Epoch(), converted(events), more}, err
}

func errEpochChanged() error {
	return agents.Problemf(agents.CodeEpochChanged, "The database was restored since this cursor was made.").
		WithRemedy("Read the session again without a cursor.")
}
