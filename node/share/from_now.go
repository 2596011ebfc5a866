package share

import (
	"context"
	"slices"
	"time"

	"perch/agents"
	"perch/agents/eventlog"
)

// beginNow hides from a link all that the session has done, and the rest of what it is in the middle of. A message or a
// call ends in an event that holds the whole of it.
func (s *Service) beginNow(ctx context.Context, t *terms) error {
	t.Since = time.Now().UTC().Truncate(time.Millisecond)
	feed := s.Sessions.Follow(t.Session, eventlog.Cursor{}, func() {})
	defer feed.Close()
	now, err := feed.Next(ctx) // Its state and its open messages are of one moment.
	if err != nil {
		return err
	}
	t.After = now.State.Seq
	for _, open := range now.Deltas {
		t.BegunMessages = append(t.BegunMessages, open.Item)
	}
	if now.State.Running() {
		t.MidTurn = now.State.Turn.Number
		t.BegunCalls, err = s.unfinishedCalls(ctx, now.State)
	}
	return err
}

func (s *Service) unfinishedCalls(ctx context.Context, state *agents.Session) (ids []string, err error) {
	seen := map[string]bool{}
	for before := state.Seq + 1; before > state.Turn.Seq; {
		page, err := s.Sessions.EventsBefore(ctx, state.ID, "", before)
		if err != nil || len(page.Events) == 0 {
			return ids, err
		}
		for _, e := range slices.Backward(page.Events) {
			switch payload, _ := e.Payload(); p := payload.(type) {
			case *agents.ToolFinished:
				seen[p.ID] = true
			case *agents.ToolCalled:
				if !seen[p.Call.ID] && e.Seq > state.Turn.Seq {
					ids = append(ids, p.Call.ID)
				}
				seen[p.Call.ID] = true
			}
		}
		before = page.Events[0].Seq
	}
	return ids, nil
}

// hides reports whether an event tells of what came before the link. Turns from a terminal join the log late, with the
// times at which they were made.
func (t *terms) hides(e agents.Event, payload agents.Payload) bool {
	if e.Seq <= t.After || e.At.Before(t.Since) {
		return true
	}
	begun := func(call string) bool { return e.Turn == t.MidTurn && slices.Contains(t.BegunCalls, call) }
	switch p := payload.(type) {
	case *agents.Message:
		return slices.Contains(t.BegunMessages, p.Item) || begun(p.Parent)
	case *agents.ToolCalled:
		return begun(p.Call.ID) || begun(p.Call.Parent)
	case *agents.ToolFinished:
		return begun(p.ID) || begun(p.Parent)
	}
	return false
}
