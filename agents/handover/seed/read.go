package seed

import (
	"context"
	"slices"

	"perch/agents"
	"perch/agents/eventlog"
	"perch/store"
)

// turnEvents bounds what is held of one turn. Its start and its end are kept.
const turnEvents = 2000

type turn struct {
	number int64
	events []agents.Payload
}

// past is what a log says of some turns.
type past struct {
	first  turn
	latest []turn // the newest first, and no more than could be of use
	count  int
	plan   *agents.Text
	todos  []agents.Todo
	files  []string // the latest changed first
}

var kinds = store.Kinds(&agents.TurnStarted{}, &agents.PromptSteered{}, &agents.TurnEnded{}, &agents.Message{},
	&agents.ToolCalled{}, &agents.ToolFinished{}, &agents.AskOpened{}, &agents.AskClosed{}, &agents.Cleared{},
	&agents.FilesChanged{}, &agents.FilesRestored{})

// read goes back to the turn after the known one, or to where the conversation was cleared.
func (s Source) read(ctx context.Context, r Request) (p past, err error) {
	rewinds, err := eventlog.Rewinds(ctx, s.Store, r.Session.ID)
	if err != nil {
		return p, err
	}
	room, seen := r.budget, map[string]bool{}
	var t turn
	query := store.EventQuery{
		Session: r.Session.ID, Kinds: kinds, FromTurn: r.Known + 1, ThroughTurn: r.Through, Backwards: true,
	}
	err = s.Store.EachEvent(ctx, query, func(e store.Event) bool {
		payload, _ := agents.Event(e).Payload() // One that cannot be decoded has nothing to tell.
		if _, cleared := payload.(*agents.Cleared); cleared || rewinds.Cover(e.Turn) {
			return !cleared
		}
		p.note(payload, seen)
		_, starts := payload.(*agents.TurnStarted)
		if starts || len(t.events) < turnEvents {
			t.events = append(t.events, payload)
		}
		if starts {
			slices.Reverse(t.events)
			t.number = e.Turn
			if p.first, p.count = t, p.count+1; room > 0 {
				p.latest, room = append(p.latest, t), room-len(t.brief())
			}
			t = turn{}
		}
		return true
	})
	return p, err
}

// note keeps the latest plan and to-dos, and the changed files.
func (p *past) note(payload agents.Payload, seen map[string]bool) {
	var diffs []agents.Diff
	switch e := payload.(type) {
	case *agents.AskOpened:
		if p.plan == nil {
			p.plan = e.Ask.Plan
		}
	case *agents.ToolCalled:
		if p.todos == nil && e.Call.Parent == "" {
			p.todos = e.Call.Todos
		}
	case *agents.ToolFinished:
		diffs = e.Diffs
	case *agents.FilesChanged:
		diffs = e.Diffs
	}
	for _, diff := range diffs {
		if !seen[diff.Path] {
			seen[diff.Path], p.files = true, append(p.files, diff.Path)
		}
	}
}
