package undo

import (
	"context"
	"encoding/json"
	"time"

	"perch/agents"
	"perch/agents/commands"
	"perch/agents/files"
	"perch/agents/folder"
	"perch/agents/snapshot"
	"perch/agents/undo/activity"
	"perch/store"
)

// commandKinds are the edges of a person's own command.
var commandKinds = store.Kinds(&commands.CommandStarted{}, &commands.CommandFinished{})

// othersSince is the activity of the other sessions that share a folder with these, from a time on.
func (s *Service) othersSince(
	ctx context.Context, id string, roots []string, since time.Time,
) ([]activity.Activity, error) {
	states, err := s.Store.SessionsActiveSince(ctx, since)
	if err != nil {
		return nil, err
	}
	var others []activity.Activity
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
		other, err := activity.Of(ctx, s.Store, state.ID, first.Turn, turnNumber(state)+1)
		if err != nil {
			return nil, err
		}
		other.Roots = theirs
		others = append(others, other)
	}
	return others, nil
}

// commandsSince is when the person's own commands ran, in a session or where they share a folder with it.
func (s *Service) commandsSince(
	ctx context.Context, id string, roots []string, eventID int64,
) ([]activity.Span, error) {
	all, err := commands.Since(ctx, s.Store, eventID)
	var spans []activity.Span
	for _, c := range all {
		theirs := []string{snapshot.Resolved(c.Dir)}
		if state, err := s.Sessions.Get(ctx, c.Session); err == nil { // It may have been deleted.
			theirs = append(theirs, Roots(state.Spec)...)
		}
		if c.Session != id && !folder.Overlap(theirs, roots) {
			continue
		}
		ran := activity.Span{From: c.Started}
		if c.Result != nil {
			ran.To = c.Result.Ended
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
