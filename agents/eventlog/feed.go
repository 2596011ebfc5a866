package eventlog

import (
	"context"
	"encoding/json"

	"perch/agents"
	"perch/store"
)

// Feed follows one session for one reader. Replay and live are the same loop: call Next until it has nothing, then
// wait for the wake.
type Feed struct {
	log     *Log
	id      string
	board   *Board
	wake    func()
	cursor  Cursor
	started bool
	sent    map[string]int // bytes of each open message that the reader has

	wantsOutputs bool    // guarded by board.mu
	outputs      Outputs // as the reader has them
}

// Update is what a reader has not seen yet. Deltas come after Events.
type Update struct {
	Reset   bool // Events are the last turns, and replace all that the reader has
	More    bool // with Reset: older events exist
	Events  []agents.Event
	State   *agents.Session // set in the first update and with Events, unless the reader is still Behind
	Behind  bool            // call Next again at once
	Deltas  []Delta
	Outputs []Output // only after WantOutputs
}

// Follow opens a feed from a cursor, or from the last turns if the cursor is not of this log. wake is called on another
// goroutine when there may be news, and must not block.
func (l *Log) Follow(id string, from Cursor, wake func()) *Feed {
	f := &Feed{log: l, id: id, board: l.boards.acquire(id), wake: wake, cursor: from, sent: map[string]int{}}
	f.board.mu.Lock()
	defer f.board.mu.Unlock()
	f.board.readers[f] = struct{}{}
	return f
}

// Close ends the wakes.
func (f *Feed) Close() {
	f.board.mu.Lock()
	delete(f.board.readers, f)
	f.board.mu.Unlock()
	f.log.boards.release(f.id)
}

// Next returns what is new, without waiting. It fails with CodeNotFound once the session is deleted.
func (f *Feed) Next(ctx context.Context) (Update, error) {
	p, err := f.latest(ctx)
	if err != nil {
		return Update{}, err
	}
	var u Update
	head := p.state.Seq
	if !f.started && (f.cursor.Epoch != f.log.store.Epoch() || f.cursor.After > head) {
		page, err := f.log.lastTurns(ctx, f.id, head+1)
		if err != nil {
			return u, err
		}
		u.Reset, u.More, u.Events, f.cursor.After = true, page.More, page.Events, head
	} else if f.cursor.After < head {
		if u.Events, err = f.missed(ctx, p); err != nil {
			return u, err
		}
		f.cursor.After = u.Events[len(u.Events)-1].Seq
	}
	u.Behind = f.cursor.After < head
	if !u.Behind && (len(u.Events) > 0 || !f.started) {
		u.State = p.state
	}
	f.started = true
	f.forgetFinished(u.Events)
	if f.cursor.After == head {
		u.Deltas, u.Outputs = f.deltas(p.open), f.newOutputs()
	}
	return u, nil
}

// latest is the board's posting. The store stands in while no owner has posted, and also while the posting is behind
// it, which a new reader's cursor may reveal.
func (f *Feed) latest(ctx context.Context) (*posting, error) {
	p := f.board.read()
	if p != nil && p.state.Seq == 0 {
		return nil, agents.NoSession()
	}
	if p == nil || !f.started && f.cursor.After > p.state.Seq {
		state, err := f.log.Get(ctx, f.id)
		if err != nil || p == nil || state.Seq > p.state.Seq {
			return &posting{state: &state}, err
		}
	}
	return p, nil
}

func (f *Feed) missed(ctx context.Context, p *posting) ([]agents.Event, error) {
	if len(p.recent) > 0 && p.recent[0].Seq == f.cursor.After+1 {
		return converted(p.recent), nil
	}
	events, err := f.log.store.EventsAfter(ctx, f.id, f.cursor.After, p.state.Seq, catchUpBytes)
	if err == nil && len(events) == 0 {
		err = agents.NoSession()
	}
	return converted(events), err
}

func (f *Feed) deltas(open []OpenMessage) (deltas []Delta) {
	for _, message := range open {
		if offset := f.sent[message.Item]; offset < len(message.Text) {
			deltas = append(deltas, Delta{message.Item, message.Thinking, offset, string(message.Text[offset:])})
			f.sent[message.Item] = len(message.Text)
		}
	}
	return deltas
}

func (f *Feed) forgetFinished(events []agents.Event) {
	for _, e := range events {
		if len(f.sent) > 0 && e.Kind == (*agents.Message)(nil).Kind() {
			var message struct{ Item string }
			_ = json.Unmarshal(e.Data, &message) // the owner encoded it
			delete(f.sent, message.Item)
		}
	}
}

func converted(stored []store.Event) []agents.Event {
	events := make([]agents.Event, len(stored))
	for i, e := range stored {
		events[i] = agents.Event(e)
	}
	return events
}
