package session

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"perch/agents"
	"perch/store"
)

const (
	pageBytes     = 40 << 10
	catchUpBytes  = 512 << 10
	recentInList  = 200
	recentFolders = 20
	// maxListChanges is how far a list may be behind before a new one is the shorter way.
	maxListChanges = 500
)

// Epoch names the database's history.
func (m *Manager) Epoch() string { return m.store.Epoch() }

// Get returns a session's committed state.
func (m *Manager) Get(ctx context.Context, id string) (agents.Session, error) {
	state, _, err := m.read(ctx, id)
	return state, err
}

// List returns a page of agents.Session documents, the most recently active first, and the token of the next page.
func (m *Manager) List(
	ctx context.Context, archived bool, after string, limit int,
) (sessions []json.RawMessage, next string, err error) {
	from := store.Position{Active: math.MaxInt64}
	if after != "" {
		if _, err := fmt.Sscanf(after, "%d.%s", &from.Active, &from.ID); err != nil {
			return nil, "", agents.Problemf(agents.CodeInvalid, "%q is not a place in the list.", shorten(after, 80)).
				WithRemedy("Pass the next of an earlier page.")
		}
	}
	sessions, last, err := m.store.Sessions(ctx, archived, from, limit)
	if len(sessions) == limit {
		next = fmt.Sprintf("%d.%s", last.Active, last.ID)
	}
	return sessions, next, err
}

// Prominent returns the sessions that have a process, are pinned or are not idle.
func (m *Manager) Prominent(ctx context.Context) (sessions []agents.Session, err error) {
	rows, err := m.store.ProminentSessions(ctx)
	sessions = make([]agents.Session, len(rows))
	for i, row := range rows {
		err = errors.Join(err, json.Unmarshal(row, &sessions[i]))
	}
	return sessions, err
}

// RecentFolders returns the working folders of recent sessions, the latest first.
func (m *Manager) RecentFolders(ctx context.Context) ([]string, error) {
	dirs, err := m.store.RecentDirs(ctx, recentFolders)
	// A worktree belongs to its own session.
	return slices.DeleteFunc(dirs, func(dir string) bool {
		return strings.HasPrefix(dir, m.config.Dir+"/worktrees/")
	}), err
}

// ListUpdate is what has changed in the session list.
type ListUpdate struct {
	Reset    bool
	Sessions []json.RawMessage // agents.Session documents
	Deleted  []string
	Cursor   Cursor
	// Stale is closed when there may be more changes.
	Stale <-chan struct{}
}

// ListChanges returns what has changed since a cursor, or a new list if the cursor is of no use.
func (m *Manager) ListChanges(ctx context.Context, since Cursor) (ListUpdate, error) {
	// The cursor is read first, so a change during the reads is sent twice rather than never.
	u := ListUpdate{Stale: m.store.Appended(), Cursor: Cursor{Epoch: m.store.Epoch()}}
	var err error
	if u.Cursor.After, err = m.store.LastEventID(ctx); err != nil {
		return u, err
	}
	u.Reset = since.Epoch != u.Cursor.Epoch || since.After > u.Cursor.After
	if !u.Reset {
		if u.Sessions, err = m.store.ChangedSessions(ctx, since.After, maxListChanges); err != nil {
			return u, err
		}
		u.Reset = len(u.Sessions) == maxListChanges
	}
	if u.Reset {
		u.Sessions, err = m.store.HomeSessions(ctx, recentInList)
		return u, err
	}
	deletions, err := m.store.Announced(ctx, (*agents.SessionDeleted)(nil).Kind(), since.After)
	for _, data := range deletions {
		var deleted agents.SessionDeleted
		if err := json.Unmarshal(data, &deleted); err != nil {
			return u, err
		}
		u.Deleted = append(u.Deleted, deleted.ID)
	}
	return u, err
}

// EventsAfter pages forwards from a seq. An epoch, if given, must be this database's.
func (m *Manager) EventsAfter(ctx context.Context, id, epoch string, after int64) (Page, error) {
	head, err := m.head(ctx, id, epoch)
	if err != nil {
		return Page{}, err
	}
	events, err := m.store.EventsAfter(ctx, id, after, head, catchUpBytes)
	return Page{m.store.Epoch(), converted(events), after+int64(len(events)) < head}, err
}

// EventsBefore pages backwards from a seq, or from the end if that is 0.
func (m *Manager) EventsBefore(ctx context.Context, id, epoch string, before int64) (Page, error) {
	head, err := m.head(ctx, id, epoch)
	if err != nil {
		return Page{}, err
	}
	if before == 0 {
		before = head + 1
	}
	return m.lastTurns(ctx, id, before)
}

func (m *Manager) head(ctx context.Context, id, epoch string) (int64, error) {
	if epoch != "" && epoch != m.store.Epoch() {
		return 0, errEpochChanged()
	}
	s, err := m.Get(ctx, id)
	return s.Seq, err
}

// lastTurns is a page that ends before a seq. It begins with a turn, unless that would cost it half its events.
func (m *Manager) lastTurns(ctx context.Context, id string, before int64) (Page, error) {
	events, err := m.store.EventsBefore(ctx, id, before, pageBytes)
	more := len(events) > 0 && events[0].Seq > 1
	if more {
		start := slices.IndexFunc(events[:len(events)/2], func(e store.Event) bool {
			return e.Kind == (*agents.TurnStarted)(nil).Kind()
		})
		events = events[max(start, 0):]
	}
	return Page{m.store.Epoch(), converted(events), more}, err
}
