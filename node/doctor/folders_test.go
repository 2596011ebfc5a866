package doctor

import (
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"

	"perch/agents/health"
)

func TestAGuardedFolderIsNamedAndHoldsNothingUp(t *testing.T) {
	home := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		var questions atomic.Int64
		answered := make(chan struct{})
		folders := &guardedFolders{home: home, limit: folderLimit, read: func(dir string) error {
			switch filepath.Base(dir) {
			case "Documents":
				questions.Add(1)
				<-answered
			case "Desktop":
				return syscall.EPERM
			}
			return readFolder(dir)
		}}
		folders.check(t.Context())
		got := folders.check(t.Context())
		if len(got) != 2 || questions.Load() != 1 || !strings.Contains(got[0].Detail, "Documents does not open") ||
			!strings.Contains(got[1].Detail, "out of "+filepath.Join(home, "Desktop")) {
			t.Errorf("after %d questions: %+v", questions.Load(), got)
		}
		close(answered)
		synctest.Wait()
		folders.read = func(string) error { return readFolder(home) }
		if got := folders.check(t.Context()); len(got) != 1 || got[0].Level != health.OK("").Level {
			t.Errorf("once allowed: %+v", got)
		}
	})
}
