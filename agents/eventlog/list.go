package eventlog

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"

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
func (l *Log) Epoch() string { return l.store.Epoch() }

// List returns a page of agents.Session documents, the most recently active first, and the token of the next page.
func (l *Log) List(
	ctx context.Context, archived bool, after string, limit int,
) (sessions []json.RawMessage, next string, err error) {
	from := store.Position{Active: math.MaxInt64}
	if after != "" {
		if _, err := fmt.Sscanf(after, "%d.%s", &from.Active, &from.ID); err != nil {
			return nil, "", agents.Problemf(agents.CodeInvalid, "%q is not a place in the list.",
				agents.Shorten(after, 80)).WithRemedy("Pass the next of an earlier page.")
		}
	}
	sessions, last, err := l.store.Sessions(ctx, archived, from, limit)
	if len(sessions) == limit {
		next = fmt.Sprintf("%d.%s", last.Active, last.ID)
	}
	return sessions, next, err
}

// Prominent returns the sessions that have a process, are pinned or are not idle.
func (l *Log) Prominent(ctx context.Context) (sessions []agents.Session, err error) {
	rows, err := l.store.ProminentSessions(ctx)
	sessions = make([]agents.Session, len(rows))
	for i, row := range rows {
		err = errors.Join(err, json.Unmarshal(row, &sessions[i]))
	}
	return sessions, err
}

// RecentFolders returns the working folders of recent sessions, the latest first.
func (l *Log) RecentFolders(ctx context.Context) ([]string, error) {
	return l.store.RecentDirs(ctx, l.dir, recentFolders)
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
func (l *Log) ListChanges(ctx context.Context, since Cursor) (ListUpdate, error) {
	// The cursor is read first, so a change during the reads is sent twice rather than never.
	u := ListUpdate{Stale: l.store.Appended(), Cursor: Cursor{Epoch: l.store.Epoch()}}
	var err error
	if u.Cursor.After, err = l.store.LastEventID(ctx); err != nil {
		return u, err
	}
	u.Reset = since.Epoch != u.Cursor.Epoch || since.After > u.Cursor.After
	if !u.Reset {
		if u.Sessions, err = l.store.ChangedSessions(ctx, since.After, maxListChanges); err != nil {
			return u, err
		}
		u.Reset = len(u.Sessions) == maxListChanges
	}
	if u.Reset {
		u.Sessions, err = l.store.HomeSessions(ctx, recentInList)
		return u, err
	}
	deletions, err := l.store.Announced(ctx, (*agents.SessionDeleted)(nil).Kind(), since.After)
	for _, data := range deletions {
		var deleted agents.SessionDeleted
		if err := json.Unmarshal(data, &deleted); err != nil {
			return u, err
		}
		u.Deleted = append(u.Deleted, deleted.ID)
	}
	return u, err
}
