package undo_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"perch/agents"
	"perch/agents/agenttest"
	"perch/agents/agenttest/fake"
	"perch/agents/agenttest/isolate"
	"perch/agents/git/gittest"
	"perch/agents/undo"
	"perch/node/nodetest/perchtest"
)

func TestMain(m *testing.M) { isolate.Main(m) }

type object = map[string]any

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

func says(t *testing.T, what, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%s lacks %q:\n%s", what, part, got)
		}
	}
}

func refused(t *testing.T, r perchtest.Response, code, naming string) {
	t.Helper()
	if r.Code() != code || !strings.Contains(r.Body, naming) {
		t.Errorf("got %d %s, want %s naming %q", r.Status, r.Body, code, naming)
	}
}

func command(script string) string {
	return agenttest.Prompt("Go", agenttest.Step{Call: agenttest.Call{Run: script}}, agenttest.Step{Text: "Done."})
}

func withFake(t *testing.T) *perchtest.Server {
	return perchtest.Start(t, perchtest.Options{Env: fake.New(t).Env()})
}

// plain is a folder that is no repository.
func plain(t *testing.T, script string) gittest.Folder {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	f := gittest.In(t, dir)
	f.Sh(script)
	return f
}

func awaitChanges(s perchtest.Session, n int) (events []agents.FilesChanged) {
	perchtest.Await(s.T, "the changed files", func() bool {
		events = perchtest.Payloads[agents.FilesChanged](s)
		return len(events) >= n
	})
	return events
}

// lastChange is the route and the preview of a session's last change.
func lastChange(s perchtest.Session) (path string, preview undo.UndoPreview) {
	s.T.Helper()
	var list undo.ChangeList
	s.Call("GET", s.Path+"/changes", nil, &list)
	if len(list.Changes) == 0 {
		s.T.Fatal("the session has no change")
	}
	path = fmt.Sprintf("/api/v1/changes/%d/undo", list.Changes[len(list.Changes)-1].ID)
	s.Call("GET", path, nil, &preview)
	return path, preview
}

// undoLast runs the command, which must succeed.
func undoLast(server *perchtest.Server, s perchtest.Session, args ...string) string {
	s.T.Helper()
	out, err := server.Run(append([]string{"undo", s.ID, "--yes"}, args...)...)
	if err != nil {
		s.T.Fatal(out, err)
	}
	return out
}

func remarks(root string, all []agents.FileRemark) string {
	var lines []string
	for _, r := range all {
		lines = append(lines, strings.TrimPrefix(r.Path, root+"/")+": "+r.Reason)
	}
	return strings.Join(lines, "\n")
}

// kept is the files in snapshots/, one name for each.
func kept(server *perchtest.Server) map[uint64]string {
	files := map[uint64]string{}
	_ = filepath.WalkDir(server.Data+"/snapshots", func(path string, _ fs.DirEntry, _ error) error {
		if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() {
			files[info.Sys().(*syscall.Stat_t).Ino] = path
		}
		return nil
	})
	return files
}

func holds(server *perchtest.Server, content string) bool {
	for _, path := range kept(server) {
		if data, _ := os.ReadFile(path); string(data) == content {
			return true
		}
	}
	return false
}
