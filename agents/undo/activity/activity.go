// Package activity reads from a session's log which edits and commands ran, and when.
package activity

import (
	"context"
	"slices"
	"time"

	"perch/agents"
	"perch/agents/folder"
	"perch/agents/snapshot"
	"perch/store"
)

// LateReport is how long a call that asked nobody may have run before its agent announced it.
const LateReport = 250 * time.Millisecond

// Kinds are the events that tell of calls.
var Kinds = []string{
	(*agents.ToolCalled)(nil).Kind(), (*agents.ToolFinished)(nil).Kind(),
	(*agents.AskOpened)(nil).Kind(), (*agents.AskClosed)(nil).Kind(),
}

// Span is a stretch of time. It has not ended while To is zero.
type Span struct{ From, To time.Time }

// Holds reports whether a time lies in it.
func (s Span) Holds(at time.Time) bool {
	return !at.Before(s.From) && (s.To.IsZero() || at.Before(s.To))
}

// Call is an edit or a command, and when it ran.
type Call struct {
	Span
	turn    int64
	Edit    bool
	Draft   bool     // it edits the agent's own draft of a plan
	Paths   []string // an edit's, with symlinks resolved
	Diffs   []agents.Diff
	Ask     string // the one that let it run
	Refused bool   // it was denied, is waiting, or is an edit that failed
	// lingers says that it was still running when its turn was completed, as a server is.
	lingers bool
}

// Activity is what one session did.
type Activity struct {
	Roots []string
	Calls []*Call
	Waits []*Span // for a person's answer
}

// AskName is unique on a machine.
func AskName(session, ask string) string { return session + " " + ask }

// Of reads a session's calls in some turns from its log.
func Of(ctx context.Context, db *store.Store, id string, first, last int64) (Activity, error) {
	r := reader{session: id, byID: map[string]*Call{}, asked: map[string]*Call{}, open: map[string]*Span{}}
	query := store.EventQuery{Session: id, FromTurn: first, ThroughTurn: last,
		Kinds: append(store.Kinds(&agents.TurnEnded{}), Kinds...)}
	err := db.EachEvent(ctx, query, func(e store.Event) bool {
		payload, _ := agents.Event(e).Payload()
		r.read(e.Turn, e.At, payload)
		return true
	})
	return r.Activity, err
}

// reader turns a log into activity.
type reader struct {
	Activity
	session     string
	byID, asked map[string]*Call
	open        map[string]*Span
}

func (r *reader) read(turn int64, at time.Time, payload agents.Payload) {
	switch e := payload.(type) {
	case *agents.ToolCalled:
		r.note(turn, at, &e.Call)
	case *agents.AskOpened:
		if c := r.note(turn, at, e.Ask.Call); c != nil {
			r.asked[e.Ask.ID], c.Refused = c, c.Ask == ""
		}
		if !e.Auto && e.Ask.Host == "" { // A command runs on while one of its connections waits.
			r.open[e.Ask.ID] = &Span{From: at}
			r.Waits = append(r.Waits, r.open[e.Ask.ID])
		}
	case *agents.AskClosed:
		if wait := r.open[e.ID]; wait != nil {
			wait.To = at
		}
		if c := r.asked[e.ID]; c != nil && c.Ask == "" && e.Answer != nil && e.Answer.Allow {
			c.From, c.Ask, c.Refused = at, AskName(r.session, e.ID), false
		}
	case *agents.ToolFinished:
		if c := r.byID[e.ID]; c != nil {
			delete(r.byID, e.ID)
			c.To, c.lingers, c.Refused = at, false, c.Refused || c.Edit && e.Failed
			c.names(nil, e.Diffs)
		}
	case *agents.TurnEnded:
		for _, c := range r.byID {
			if c.To.IsZero() {
				c.To, c.lingers = at, e.Outcome == agents.OutcomeCompleted
			}
		}
	}
}

func (r *reader) note(turn int64, at time.Time, announced *agents.ToolCall) *Call {
	if !Writes(announced) {
		return nil
	}
	c := r.byID[announced.ID]
	if c == nil {
		c = &Call{Span: Span{From: at.Add(-LateReport)}, turn: turn, Edit: announced.Kind == agents.ToolEdit}
		r.byID[announced.ID], r.Calls = c, append(r.Calls, c)
	}
	c.Draft = c.Draft || announced.Draft
	c.names(announced.Paths, announced.Diffs)
	return c
}

func (c *Call) names(paths []string, diffs []agents.Diff) {
	if !c.Edit {
		return
	}
	for _, diff := range diffs {
		paths = append(paths, diff.Path)
	}
	c.Diffs = append(c.Diffs, diffs...)
	for _, path := range paths {
		path = snapshot.Resolved(path)
		if !slices.Contains(c.Paths, path) {
			c.Paths = append(c.Paths, path)
		}
	}
}

// Touches reports whether an edit names a path, or for a folder, something in it.
func (c *Call) Touches(path string, isDir bool) bool {
	return slices.ContainsFunc(c.Paths, func(named string) bool {
		return named == path || isDir && folder.Within(named, path)
	})
}

// Ran reports whether a command was running at a time. While a person is being asked, only one that was let go after
// that question was put is known to be: any other may be queued behind it.
func (a Activity) Ran(c *Call, at time.Time) bool {
	return c.Holds(at) && !slices.ContainsFunc(a.Waits, func(wait *Span) bool {
		return wait.Holds(at) && (c.Ask == "" || wait.From.After(c.From))
	})
}

// Claims reports which kinds of a session's calls could have made a change.
func (a Activity) Claims(step snapshot.Step, before []string) (edit, command, lingering bool) {
	isDir := step.From.Kind == snapshot.Absent && step.To.Kind == snapshot.Dir
	for _, c := range a.Calls {
		switch {
		case c.Refused || slices.Contains(before, c.Ask):
		case c.Edit:
			edit = edit || c.Holds(step.At) && c.Touches(step.Path(), isDir)
		case !a.Ran(c, step.At) || !slices.ContainsFunc(a.Roots,
			func(root string) bool { return folder.Within(step.Path(), root) }):
		case c.lingers:
			lingering = true
		default:
			command = true
		}
	}
	return edit, command, lingering
}

// Writes reports whether a call may change files.
func Writes(call *agents.ToolCall) bool {
	return call != nil && (call.Kind == agents.ToolEdit || call.Kind == agents.ToolExecute)
}
