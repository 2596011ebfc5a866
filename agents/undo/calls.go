package undo

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"perch/agents"
	"perch/agents/commands"
	"perch/agents/files"
	"perch/agents/folder"
	"perch/agents/snapshot"
	"perch/store"
)

// lateReport is how long a call that asked nobody may have run before its agent announced it.
const lateReport = 250 * time.Millisecond

var callKinds = []string{
	(*agents.ToolCalled)(nil).Kind(), (*agents.ToolFinished)(nil).Kind(),
	(*agents.AskOpened)(nil).Kind(), (*agents.AskClosed)(nil).Kind(),
}

// commandKinds are the edges of a person's own command.
var commandKinds = store.Kinds(&commands.CommandStarted{}, &commands.CommandFinished{})

// span is a stretch of time. It has not ended while to is zero.
type span struct{ from, to time.Time }

func (s span) holds(at time.Time) bool {
	return !at.Before(s.from) && (s.to.IsZero() || at.Before(s.to))
}

// call is an edit or a command, and when it ran.
type call struct {
	span
	turn    int64
	edit    bool
	draft   bool     // it edits the agent's own draft of a plan
	paths   []string // an edit's, with symlinks resolved
	diffs   []agents.Diff
	ask     string // the one that let it run
	refused bool   // it was denied, is waiting, or is an edit that failed
	// lingers says that it was still running when its turn was completed, as a server is.
	lingers bool
}

// activity is what one session did.
type activity struct {
	roots []string
	calls []*call
	waits []*span // for a person's answer
}

func askName(session, ask string) string { return session + " " + ask }

// activityOf reads a session's calls in some turns from its log.
func (s *Service) activityOf(ctx context.Context, id string, first, last int64) (activity, error) {
	r := reader{session: id, byID: map[string]*call{}, asked: map[string]*call{}, open: map[string]*span{}}
	query := store.EventQuery{Session: id, FromTurn: first, ThroughTurn: last,
		Kinds: append(store.Kinds(&agents.TurnEnded{}), callKinds...)}
	err := s.Store.EachEvent(ctx, query, func(e store.Event) bool {
		payload, _ := agents.Event(e).Payload()
		r.read(e.Turn, e.At, payload)
		return true
	})
	return r.activity, err
}

// othersSince is the activity of the other sessions that share a folder with these, from a time on.
func (s *Service) othersSince(ctx context.Context, id string, roots []string, since time.Time) ([]activity, error) {
	states, err := s.Store.SessionsActiveSince(ctx, since)
	if err != nil {
		return nil, err
	}
	var others []activity
	for _, data := range states {
		var state agents.Session
		if err := json.Unmarshal(data, &state); err != nil {
			return nil, err
		}
		theirs := Roots(state.Spec)
		if state.ID == id || !folder.Overlap(theirs, roots) {
			continue
		}
		first, err := s.Store.FirstEvent(ctx,
			store.EventQuery{Session: state.ID, Until: since, Backwards: true, NoData: true})
		if err != nil {
			return nil, err
		}
		other, err := s.activityOf(ctx, state.ID, first.Turn, turnNumber(state)+1)
		if err != nil {
			return nil, err
		}
		other.roots = theirs
		others = append(others, other)
	}
	return others, nil
}

// commandsSince is when the person's own commands ran, in a session or where they share a folder with it.
func (s *Service) commandsSince(ctx context.Context, id string, roots []string, eventID int64) ([]span, error) {
	all, err := commands.Since(ctx, s.Store, eventID)
	var spans []span
	for _, c := range all {
		theirs := []string{snapshot.Resolved(c.Dir)}
		if state, err := s.Sessions.Get(ctx, c.Session); err == nil { // It may have been deleted.
			theirs = append(theirs, Roots(state.Spec)...)
		}
		if c.Session != id && !folder.Overlap(theirs, roots) {
			continue
		}
		ran := span{from: c.Started}
		if c.Result != nil {
			ran.to = c.Result.Ended
		}
		spans = append(spans, ran)
	}
	return spans, err
}

// savedSince is the files that the person has written from Files, in any session.
func (s *Service) savedSince(ctx context.Context, eventID int64) (map[string]bool, error) {
	paths := map[string]bool{}
	events, err := s.Store.Events(ctx, store.EventQuery{AfterID: eventID, Kinds: store.Kinds(&files.FileSaved{})})
	for _, e := range events {
		var saved files.FileSaved
		if err := json.Unmarshal(e.Data, &saved); err != nil {
			return nil, err
		}
		paths[saved.Path] = true
	}
	return paths, err
}

// reader turns a log into activity.
type reader struct {
	activity
	session     string
	byID, asked map[string]*call
	open        map[string]*span
}

func (r *reader) read(turn int64, at time.Time, payload agents.Payload) {
	switch e := payload.(type) {
	case *agents.ToolCalled:
		r.note(turn, at, &e.Call)
	case *agents.AskOpened:
		if c := r.note(turn, at, e.Ask.Call); c != nil {
			r.asked[e.Ask.ID], c.refused = c, c.ask == ""
		}
		if !e.Auto && e.Ask.Host == "" { // A command runs on while one of its connections waits.
			r.open[e.Ask.ID] = &span{from: at}
			r.waits = append(r.waits, r.open[e.Ask.ID])
		}
	case *agents.AskClosed:
		if wait := r.open[e.ID]; wait != nil {
			wait.to = at
		}
		if c := r.asked[e.ID]; c != nil && c.ask == "" && e.Answer != nil && e.Answer.Allow {
			c.from, c.ask, c.refused = at, askName(r.session, e.ID), false
		}
	case *agents.ToolFinished:
		if c := r.byID[e.ID]; c != nil {
			delete(r.byID, e.ID)
			c.to, c.lingers, c.refused = at, false, c.refused || c.edit && e.Failed
			c.names(nil, e.Diffs)
		}
	case *agents.TurnEnded:
		for _, c := range r.byID {
			if c.to.IsZero() {
				c.to, c.lingers = at, e.Outcome == agents.OutcomeCompleted
			}
		}
	}
}

func (r *reader) note(turn int64, at time.Time, announced *agents.ToolCall) *call {
	if !writes(announced) {
		return nil
	}
	c := r.byID[announced.ID]
	if c == nil {
		c = &call{span: span{from: at.Add(-lateReport)}, turn: turn, edit: announced.Kind == agents.ToolEdit}
		r.byID[announced.ID], r.calls = c, append(r.calls, c)
	}
	c.draft = c.draft || announced.Draft
	c.names(announced.Paths, announced.Diffs)
	return c
}

func (c *call) names(paths []string, diffs []agents.Diff) {
	if !c.edit {
		return
	}
	for _, diff := range diffs {
		paths = append(paths, diff.Path)
	}
	c.diffs = append(c.diffs, diffs...)
	for _, path := range paths {
		path = snapshot.Resolved(path)
		if !slices.Contains(c.paths, path) {
			c.paths = append(c.paths, path)
		}
	}
}

// touches reports whether an edit names a path, or for a folder, something in it.
func (c *call) touches(path string, isDir bool) bool {
	return slices.ContainsFunc(c.paths, func(named string) bool {
		return named == path || isDir && folder.Within(named, path)
	})
}

// ran reports whether a command was running at a time. While a person is being asked, only one that was let go after
// that question was put is known to be: any other may be queued behind it.
func (a activity) ran(c *call, at time.Time) bool {
	return c.holds(at) && !slices.ContainsFunc(a.waits, func(wait *span) bool {
		return wait.holds(at) && (c.ask == "" || wait.from.After(c.from))
	})
}
