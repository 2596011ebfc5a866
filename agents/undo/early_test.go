package undo_test

import (
	"testing"
)

const manyFiles = "echo first > a; echo first > b; seq 3000 | sed 's/^/file-/' | xargs touch"

func TestATurnThatBeginsBeforeItsSnapshotIsUndoneExactly(t *testing.T) {
	t.Parallel()
	server, dir := withFake(t), plain(t, manyFiles)
	s := yolo(server, dir.Dir)
	s.Run("say hello")
	for turn, mine := range []string{"second", "third", "fourth"} {
		dir.Sh("echo " + mine + " > a; echo " + mine + " > b")
		s.Run("run echo agent > a")
		awaitChanges(s, turn+1)
		undoLast(server, s)
		equal(t, "the files", dir.Sh("cat a b"), mine+"\n"+mine)
	}
}

func TestWhatRacesTheSnapshotNeverTakesThePersonsWork(t *testing.T) {
	t.Parallel()
	server, dir := withFake(t), plain(t, manyFiles)
	s := yolo(server, dir.Dir)
	s.Run("say hello")
	dir.Sh("echo mine > a")
	s.Run("unasked a agent; put b agent")
	awaitChanges(s, 1)
	undoLast(server, s)
	// If the snapshot was in time it has "mine". If not, the file is set apart, and stays.
	if got := dir.Sh("cat a b"); got != "mine\nfirst" && got != "agent\nfirst" {
		t.Errorf("after the undo: %q", got)
	}
}
