package store

import (
	"slices"
	"testing"
	"time"
)

func TestAFolderIsRecentAlsoThroughItsWorktreesAndArchivedSessions(t *testing.T) {
	s := openNew(t)
	for second, row := range []Session{
		{ID: "a", Dir: "/shop", State: []byte(`{}`)},
		{ID: "b", Dir: "/blog/posts", State: []byte(`{"repository":"/blog"}`)},
		{ID: "c", Dir: "/shop", State: []byte(`{}`), Archived: true},
		{ID: "d", Dir: "/data/worktrees/d", State: []byte(`{"repository":"/shipped"}`), Archived: true},
		{ID: "e", Dir: "/data/scratch", State: []byte(`{}`)},
		{ID: "f", Dir: "/data/worktrees/f", State: []byte(`{"repository":"/data/worktrees/f"}`)},
	} {
		row.Active, row.Private = time.Unix(int64(second), 0), []byte("{}")
		check(t, s.Write(t.Context(), func(tx *Tx) error { return tx.PutSession(row) }))
	}
	dirs, err := s.RecentDirs(t.Context(), "/data", 20)
	if !slices.Equal(dirs, []string{"/shipped", "/shop", "/blog/posts"}) {
		t.Errorf("got %v, %v", dirs, err)
	}
}
